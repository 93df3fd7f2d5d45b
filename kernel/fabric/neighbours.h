/* SPDX-License-Identifier: GPL-2.0 */
/* A plane's neighbours: finding the next hop, and reaching it. All under RCU. */
#ifndef MRC_FABRIC_NEIGHBOURS_H
#define MRC_FABRIC_NEIGHBOURS_H

#include "fabric/plane.h"

/* Sets @hop to the gateway towards @dest on this plane, and leaves it alone if there is none. */
void mrc_neighbour_find_gateway(const struct mrc_plane *plane, const union mrc_address *source,
				const union mrc_address *dest, union mrc_address *hop);

/* Whether its link address is. */
bool mrc_neighbour_is_known(const struct mrc_plane *plane, const union mrc_address *hop);

/* Whether it lies in a subnet of the port's own addresses, so that the host may use it. */
bool mrc_neighbour_is_hosts_too(const struct neighbour *entry);

/* Both ask for it once; the second only if the kernel has no entry. */
void mrc_neighbour_ask(const struct mrc_plane *plane, const union mrc_address *hop);
void mrc_neighbour_prepare(const struct mrc_plane *plane, const union mrc_address *hop);

/* What is sent to it goes unanswered, so asks everybody whether it has another link address. */
void mrc_neighbour_doubt(struct mrc_plane *plane, const union mrc_address *hop);

/*
 * Consumes @skb, which begins at its IP header. Returns false if the port refused it. If @counted,
 * it takes up the plane's room. A frame whose neighbour is unknown does neither: it waits or is
 * lost by itself, since the plane may work for other peers.
 */
bool mrc_neighbour_transmit(struct mrc_plane *plane, const union mrc_address *hop,
			    struct sk_buff *skb, bool counted);

#endif
