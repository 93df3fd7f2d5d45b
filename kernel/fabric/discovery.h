/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ARP and IPv6 neighbour discovery for the device's addresses. Those are not the port's own, so
 * whether Linux would speak for them depends on the port's IP settings. A plane speaks itself, and
 * keeps what it learns in the kernel's neighbour tables. All under RCU.
 */
#ifndef MRC_FABRIC_DISCOVERY_H
#define MRC_FABRIC_DISCOVERY_H

#include "fabric/plane.h"

/* Returns whether @skb was such a message for this device, and has been dealt with. */
bool mrc_discovery_receive(const struct mrc_plane *plane, const struct sk_buff *skb);

/* Asks for an IPv6 neighbour, which Linux does only from a port that has a link-local address. */
void mrc_discovery_solicit(const struct mrc_plane *plane, struct neighbour *neighbour);

#endif
