/* SPDX-License-Identifier: GPL-2.0 */
/* A whole device: its parts, put together in its netdev's private area. */
#ifndef MRC_CONTROL_DEVICE_H
#define MRC_CONTROL_DEVICE_H

#include "control/ip_order.h"
#include "peer/table.h"
#include "verbs/device.h"

struct mrc_device {
	struct mrc_net net;		/* first: see mrc_net_of() */
	struct mrc_peer_table peers;
	struct mrc_transport transport;
	struct mrc_ip_order *ip_order;
	struct work_struct port_review;	/* takes RTNL */

	struct list_head node;		/* in mrc_devices; empty unless registered */
	bool leaving;			/* set under RTNL: it is to have no RDMA device any more */
	netdevice_tracker tracker;	/* holds the netdev until @release has run */
	struct delayed_work reconcile;	/* brings the RDMA device into line with the netdev */
	struct work_struct remove;	/* has the RDMA device go, and then the netdev */
	struct work_struct release;

	/* Written by @reconcile. */
	struct mrc_rdma *rdma;		/* changed under RTNL; NULL while there is none */
	int rdma_error;			/* of the latest attempt to register one */
};

/* Those of all namespaces. Under RTNL. */
extern struct list_head mrc_devices;

/* It is not ordered, so one device's clients hold up no other. */
extern struct workqueue_struct *mrc_reconcile_queue;

/* Under RTNL. A removal flushes the work, which would escape that if it were queued anew. */
static inline void mrc_device_reconcile(struct mrc_device *device)
{
	if (!device->leaving)
		mod_delayed_work(mrc_reconcile_queue, &device->reconcile, 0);
}

/* Of its first four members, less the settings. They are released once nothing can use them. */
int mrc_device_init(struct mrc_device *device, struct net_device *netdev, mrc_announce announce);
void mrc_device_release(struct mrc_device *device);

/* Under RTNL. Returns an ERR_PTR, and gives the reason, unless that is one of ours. */
struct mrc_device *mrc_device_find(struct net *namespace, const struct nlattr *name,
				   struct netlink_ext_ack *extack);

static inline struct mrc_device *mrc_device_of(struct mrc_net *net)
{
	return container_of(net, struct mrc_device, net);
}

#endif
