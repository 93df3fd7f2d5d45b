/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Evens out the planes' turns. A message often ends in a short frame, and if its number of frames
 * fits the number of planes, that one falls to the same plane every time. So a turn lasts until the
 * plane has had about a full frame, and what is over or under counts towards its next turn.
 * A turn keeps to one path, or the short frames would fall to every other spine instead.
 */
#ifndef MRC_PROTO_TURNS_H
#define MRC_PROTO_TURNS_H

#include "proto/base.h"

/* In KiB, of which a frame has about 64 at most. Start it zeroed. */
struct mrc_turns {
	s8 full;			/* the latest full frame, or the largest recent one */
	s8 carried[MRC_MAX_PLANES];
};

/* Counts a frame, and returns whether it ends the plane's turn. */
bool mrc_turn_ends(struct mrc_turns *turns, unsigned int plane, u32 bytes, bool is_full);

#endif
