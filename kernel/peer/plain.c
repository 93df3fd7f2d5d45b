// SPDX-License-Identifier: GPL-2.0
#include "peer/plain.h"

#define AVOID_TIME	(5 * HZ)

static u16 avoided_planes(const struct mrc_peer *peer)
{
	bool lately = jiffies - READ_ONCE(peer->plain.avoided_at) < AVOID_TIME;

	return lately ? READ_ONCE(peer->plain.avoided) : 0;
}

void mrc_plain_avoid(struct mrc_peer *peer, u16 planes)
{
	WRITE_ONCE(peer->plain.avoided, avoided_planes(peer) | planes);
	WRITE_ONCE(peer->plain.avoided_at, jiffies);
}

u16 mrc_plain_best_planes(const struct mrc_peer *peer, const struct mrc_view *view, u16 planes)
{
	planes = mrc_view_resolved_planes(view, planes) ?: planes;
	return planes & ~avoided_planes(peer) ?: planes;
}

static unsigned int nth_plane(unsigned long planes, u32 number)
{
	return find_nth_bit(&planes, MRC_MAX_PLANES, number % hweight16(planes));
}

/* The address comes in, or every peer's first connection would take the same plane. */
unsigned int mrc_plain_next_plane(struct mrc_peer *peer, u16 planes)
{
	return nth_plane(planes, atomic_inc_return(&peer->plain.turn) + peer->key.remote.bytes[15]);
}

u16 mrc_plain_pin(const struct mrc_peer *peer, const struct mrc_view *view, u32 hash,
		  unsigned int mtu_class)
{
	u16 planes = mrc_plain_usable_planes(peer, view, mtu_class);

	if (!planes)
		return MRC_NO_PATH;
	return mrc_path_id(nth_plane(mrc_plain_best_planes(peer, view, planes), hash >> 8), hash & 0xff);
}
