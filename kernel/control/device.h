/* SPDX-License-Identifier: GPL-2.0 */
/* A whole device: its parts, put together in its netdev's private area. */
#ifndef MRC_CONTROL_DEVICE_H
#define MRC_CONTROL_DEVICE_H

#include "peer/table.h"
#include "verbs/device.h"

struct mrc_device {
	struct mrc_net net;		/* first: see mrc_net_of() */
	struct mrc_peer_table peers;
	struct mrc_transport transport;
	struct work_struct speed_reader;	/* takes RTNL */

	bool registered;		/* a registration that fails is undone by its caller */
	netdevice_tracker tracker;	/* holds the netdev until @release has run */
	struct delayed_work reconcile;	/* brings the RDMA device into line with the netdev */
	struct work_struct release;

	/* Written by those two. */
	struct mrc_rdma *rdma;		/* changed under RTNL; NULL while there is none */
	int rdma_error;			/* of the latest attempt to register one */
	bool had_rdma;
};

/* Of its first three members. They are released once no packet and no QP can use them. */
int mrc_device_init(struct mrc_device *device, struct net_device *netdev,
		    const struct mrc_settings *settings, mrc_announce *announce);
void mrc_device_release(struct mrc_device *device);

/* Under RTNL. Returns an ERR_PTR, and gives the reason, unless that is one of ours. */
struct mrc_device *mrc_device_find(struct net *namespace, const struct nlattr *name,
				   struct netlink_ext_ack *extack);

static inline struct mrc_device *mrc_device_of(struct mrc_net *net)
{
	return container_of(net, struct mrc_device, net);
}

#endif
