/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which planes a frame may take: those on which it would arrive about as soon as on any. They then
 * take turns. Another plane gets a single packet now and then, a trial, to keep it measured.
 *
 * It needs no lock: at worst it chooses from stale measurements.
 */
#ifndef MRC_PROTO_PLANE_CHOICE_H
#define MRC_PROTO_PLANE_CHOICE_H

#include "proto/load.h"

struct mrc_plane_choice {
	/* What the stream could send. Sizes are nominal bytes, and only @backlog may be 0. */
	u32 packet_size;
	u32 packets;		/* that could share the frame */
	u32 window;		/* the congestion window */
	u32 backlog;		/* what waits behind that */
	bool more;		/* than @packets are ready */

	/* Where it may go. */
	u16 planes;
	u16 whole;		/* those of them that can take all the packets */
	u16 trials;
	u32 limit_ns[MRC_MAX_PLANES];	/* for the others: the round trip that is soon enough */
};

/* The round trip of @bytes more on a plane that has been measured. */
u32 mrc_plane_predict(const struct mrc_load *load, const struct mrc_base_rtt *base,
		      unsigned int plane, u32 bytes);

/* Fills in the second half of @choice, with at least one of @planes if there is any. */
void mrc_plane_choose(const struct mrc_load *load, const struct mrc_base_rtt *base, u16 planes,
		      struct mrc_plane_choice *choice);

static inline void mrc_plane_choose_all(u16 planes, struct mrc_plane_choice *choice)
{
	choice->planes = planes;
	choice->whole = planes;
	choice->trials = 0;
}

/* The frame goes on @plane, chosen or not. Returns how many packets it may have, at least one. */
u32 mrc_plane_take(struct mrc_load *load, const struct mrc_plane_choice *choice,
		   unsigned int plane);

#endif
