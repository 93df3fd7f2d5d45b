// SPDX-License-Identifier: GPL-2.0
#include "proto/turns.h"

bool mrc_turn_ends(struct mrc_turns *turns, unsigned int plane, u32 bytes, bool is_full)
{
	int frame = DIV_ROUND_UP(bytes, 1024);
	int full = is_full ? frame : max(frame, turns->full - 1);
	int had = clamp_t(int, turns->carried[plane], -full / 2, full / 2) + frame;
	bool ends = 2 * had >= full;

	turns->full = full;
	turns->carried[plane] = ends ? had - full : had;
	return ends;
}
