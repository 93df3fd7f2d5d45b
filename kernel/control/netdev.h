/* SPDX-License-Identifier: GPL-2.0 */
/* What a device's netdev shows of itself to the network stack. */
#ifndef MRC_CONTROL_NETDEV_H
#define MRC_CONTROL_NETDEV_H

#include <linux/netdevice.h>

/* For alloc_netdev(). It sets all but the netdev's operations. */
void mrc_netdev_setup(struct net_device *netdev);

#endif
