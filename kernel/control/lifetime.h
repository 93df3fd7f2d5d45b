/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lifetimes of devices. One goes when its netdev is unregistered, however that comes about.
 * The RDMA device cannot be registered or unregistered under RTNL, so a work item does both.
 */
#ifndef MRC_CONTROL_LIFETIME_H
#define MRC_CONTROL_LIFETIME_H

#include "control/device.h"

int mrc_devices_init(void);

/* Removes every device. */
void mrc_devices_exit(void);

/* These take RTNL. The first returns once the RDMA device exists too. */
int mrc_device_create(struct net *namespace, const char *name, const struct mrc_settings *settings,
		      struct netlink_ext_ack *extack);
int mrc_device_delete(struct net *namespace, const struct nlattr *name,
		      struct netlink_ext_ack *extack);

#endif
