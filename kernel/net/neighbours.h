/* SPDX-License-Identifier: GPL-2.0 */
/* A plane's neighbours: finding the next hop, reaching it, and answering it. All under RCU. */
#ifndef MRC_NET_NEIGHBOURS_H
#define MRC_NET_NEIGHBOURS_H

#include "net/plane.h"

/* Sets @hop to the gateway towards @dest on this plane, and leaves it alone if there is none. */
void mrc_neighbour_find_gateway(const struct mrc_plane *plane, const union mrc_address *dest,
				union mrc_address *hop);

/* Consumes @skb, which begins at its IP header. Returns false if the port refused it. */
bool mrc_neighbour_transmit(const struct mrc_plane *plane, const union mrc_address *hop,
			    struct sk_buff *skb);

/*
 * Answers @skb if it is an IPv6 solicitation for one of the device's addresses.
 * Linux does that only for the port's own, though it answers ARP for any.
 */
void mrc_neighbour_answer(const struct mrc_plane *plane, const struct sk_buff *skb);

#endif
