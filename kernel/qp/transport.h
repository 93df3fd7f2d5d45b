/* SPDX-License-Identifier: GPL-2.0 */
/* A device's transport: what all its QPs share. */
#ifndef MRC_QP_TRANSPORT_H
#define MRC_QP_TRANSPORT_H

#include "peer/table.h"
#include "queue/groups.h"
#include "queue/key.h"
#include "stream/channel.h"

#define MRC_GSI_QPN		1
#define MRC_FIRST_QPN		16
#define MRC_LAST_QPN		0xfffffe

struct mrc_transport {
	struct mrc_net *net;
	struct mrc_peer_table *peers;
	struct xarray qps;		/* by number; read under RCU */
	u32 next_qpn;
	struct mrc_keys keys;
	struct xarray handles;
	struct mrc_held_memory held;
	struct mrc_groups groups;
};

int mrc_transport_init(struct mrc_transport *transport, struct mrc_peer_table *peers);
void mrc_transport_release(struct mrc_transport *transport);

#endif
