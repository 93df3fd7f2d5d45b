/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sender that joins an incast takes the others' queue for distance, and so more than its share.
 * It can measure the way only if all of them hold back at once, and only their receiver can tell
 * them when. Time is cut into spells, and a newcomer brings that call in each of the next two.
 *
 * A device's streams share this. It needs no lock: a race loses one call.
 */
#ifndef MRC_PROTO_NEWCOMERS_H
#define MRC_PROTO_NEWCOMERS_H

#include "proto/base.h"

/* A spell is 134 ms: many round trips of any cluster. */
#define MRC_SPELL_SHIFT		27

struct mrc_newcomers {
	u32 joined_spell;	/* the latest in which one came */
	u32 heard_spell;	/* the latest in which any peer sent data */
};

/*
 * A stream is about to send a SACK for data, and sent its last at @reported_ns. *@known is its
 * peer's, and starts false. Returns whether this SACK carries the call.
 */
static inline bool mrc_newcomers_note(struct mrc_newcomers *newcomers, bool *known, u64 reported_ns,
				      u64 now_ns)
{
	u32 spell = now_ns >> MRC_SPELL_SHIFT, since;

	if (spell == (u32)(reported_ns >> MRC_SPELL_SHIFT))
		return false;
	if (!READ_ONCE(*known) && spell - READ_ONCE(newcomers->heard_spell) <= 1)
		WRITE_ONCE(newcomers->joined_spell, spell);
	WRITE_ONCE(*known, true);
	WRITE_ONCE(newcomers->heard_spell, spell);
	since = spell - READ_ONCE(newcomers->joined_spell);
	return since == 1 || since == 2;
}

#endif
