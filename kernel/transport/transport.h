/* SPDX-License-Identifier: GPL-2.0 */
/* A device's transport: its tables of QPs, keys and handles, and the way in for packets. */
#ifndef MRC_TRANSPORT_TRANSPORT_H
#define MRC_TRANSPORT_TRANSPORT_H

#include <linux/percpu_counter.h>

#include "net/netdev.h"
#include "queue/key.h"

struct mrc_transport {
	struct mrc_net *net;
	struct xarray qps;		/* by number; read under RCU */
	u32 next_qpn;
	struct mrc_keys keys;
	struct xarray handles;
	struct percpu_counter held_bytes;	/* by packets that wait for their turn */
	s64 held_limit;
};

int mrc_transport_init(struct mrc_transport *transport, struct mrc_net *net);
void mrc_transport_release(struct mrc_transport *transport);

/* See struct mrc_net_ops. */
struct mrc_qp *mrc_transport_receive(struct mrc_transport *transport,
				     const struct mrc_packet *packet, struct mrc_qp *turn);

/* Moves every QP that is in use to the error state, and flushes it. May sleep. */
void mrc_transport_fail_all(struct mrc_transport *transport);

#endif
