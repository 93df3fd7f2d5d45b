/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A whole device, and its lifetime. It lives in its netdev's private area, and goes
 * when that is unregistered, however that comes about. The RDMA device cannot be
 * registered or unregistered under RTNL, so one ordered work queue does both.
 */
#ifndef MRC_CONTROL_DEVICE_H
#define MRC_CONTROL_DEVICE_H

#include "verbs/device.h"

struct mrc_device {
	struct mrc_net net;
	struct mrc_transport transport;
	netdevice_tracker tracker;	/* holds the netdev until @release has run */
	struct delayed_work reconcile;	/* brings the RDMA device into line with the netdev */
	struct work_struct release;

	/* Written by those two. */
	struct mrc_rdma *rdma;		/* changed under RTNL; NULL while there is none */
	int rdma_error;			/* of the latest attempt to register one */
	bool had_rdma;
};

int mrc_devices_init(void);

/* Removes every device. */
void mrc_devices_exit(void);

/* Takes RTNL, and returns once the RDMA device exists too. */
int mrc_device_create(struct net *namespace, const char *name, const struct mrc_settings *settings,
		      struct netlink_ext_ack *extack);

/* Under RTNL. Returns an ERR_PTR, and gives the reason, unless that is one of ours. */
struct mrc_device *mrc_device_find(struct net *namespace, const struct nlattr *name,
				   struct netlink_ext_ack *extack);

static inline struct mrc_device *mrc_device_of(struct mrc_net *net)
{
	return container_of(net, struct mrc_device, net);
}

#endif
