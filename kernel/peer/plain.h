/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Choosing a plane to a plain RoCE peer. That answers no probe, so a plane is taken to reach it if
 * its next hop there is known, and no connection has lately left it. Under RCU, with bottom halves
 * disabled; nothing here takes a lock.
 */
#ifndef MRC_PEER_PLAIN_H
#define MRC_PEER_PLAIN_H

#include "peer/peer.h"

/* Those that are up, not denied, and may lead there. */
static inline u16 mrc_plain_usable_planes(const struct mrc_peer *peer, const struct mrc_view *view,
					  unsigned int mtu_class)
{
	return mrc_view_planes(view, mtu_class) & view->leading_planes &
	       READ_ONCE(peer->paths.allowed_planes);
}

/* Narrows @planes to those that reach it, as far as that leaves any. */
u16 mrc_plain_best_planes(const struct mrc_peer *peer, const struct mrc_view *view, u16 planes);

/* One of @planes, which has some: each in turn. */
unsigned int mrc_plain_next_plane(struct mrc_peer *peer, u16 planes);

/* The path for a datagram of the flow @hash, or MRC_NO_PATH. */
u16 mrc_plain_pin(const struct mrc_peer *peer, const struct mrc_view *view, u32 hash,
		  unsigned int mtu_class);

void mrc_plain_avoid(struct mrc_peer *peer, u16 planes);

#endif
