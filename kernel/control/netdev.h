/* SPDX-License-Identifier: GPL-2.0 */
/* What the mrc netdev looks like to Linux. */
#ifndef MRC_CONTROL_NETDEV_H
#define MRC_CONTROL_NETDEV_H

#include "fabric/plane.h"

/* All but its operations. */
void mrc_netdev_setup(struct net_device *netdev);

/* The rest are under RTNL. The MAC address gives the link-local GID, and also the GUID. */
void mrc_netdev_follow_mac(struct mrc_net *net);

/*
 * So that those are the same after a restart, a device that is down and has not been given a MAC
 * address works one out from that of its first plane.
 */
void mrc_netdev_derive_mac(struct mrc_plane *plane);
bool mrc_netdev_mac_is_derived(const struct mrc_net *net);

#endif
