/* SPDX-License-Identifier: GPL-2.0 */
/*
 * ARP and IPv6 neighbour discovery for the device's addresses. Those are not the port's own, so
 * whether Linux would speak for them depends on the port's IP settings. A plane speaks itself, and
 * keeps what it learns in the kernel's neighbour tables. All under RCU, with bottom halves disabled.
 */
#ifndef MRC_FABRIC_DISCOVERY_H
#define MRC_FABRIC_DISCOVERY_H

#include "fabric/plane.h"

/* Returns whether @skb was such a message for this device, and has been dealt with. */
bool mrc_discovery_receive(struct mrc_plane *plane, const struct sk_buff *skb);

/* The same for what is sent through the netdev. Pods' links, unlike it, ask for their neighbours. */
bool mrc_discovery_answer_pod(const struct mrc_net *net, const struct sk_buff *skb);

/* Asks the port with @mac for @address, or everybody if that is NULL. */
void mrc_discovery_solicit(const struct mrc_plane *plane, const union mrc_address *address,
			   const u8 *mac);

/* Tells the same of each of the device's addresses. */
void mrc_discovery_announce(const struct mrc_plane *plane, const u8 *mac);

/* The kernel's entry for @address on the plane's port, or NULL. */
struct neighbour *mrc_discovery_entry(const struct mrc_plane *plane,
				      const union mrc_address *address);

/* Whether it has a link address that was confirmed within @time jiffies. */
static inline bool mrc_entry_confirmed_within(const struct neighbour *entry, unsigned long time)
{
	return (READ_ONCE(entry->nud_state) & NUD_VALID) &&
	       time_is_after_jiffies(READ_ONCE(entry->confirmed) + time);
}

#endif
