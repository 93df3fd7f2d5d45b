/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The paths to one peer: their health, the choice among them, and the probes that
 * settle doubts. Every stream and datagram to the peer shares this table.
 *
 *   GOOD --- a loss, or a missed check ---> SUSPECT
 *   SUSPECT --- three missed probes while another path answers ---> BAD
 *   SUSPECT or BAD --- an answered probe ---> GOOD
 *
 * The owner serialises the functions that take a non-const table. Those that take
 * a const one may run alongside: they then choose from stale health, never out of
 * bounds.
 */
#ifndef MRC_PROTO_PATHS_H
#define MRC_PROTO_PATHS_H

#include "proto/timing.h"

#define MRC_MAX_PATHS		256
#define MRC_NO_PATH		0xffff

/* A path's id is its plane and its slot in that plane. It fixes the entropy. */
static inline u16 mrc_path_id(unsigned int plane, unsigned int slot)
{
	return (u16)(plane << 8 | slot);
}

static inline unsigned int mrc_path_plane(u16 id)
{
	return id >> 8 & (MRC_MAX_PLANES - 1);
}

static inline unsigned int mrc_path_slot(u16 id)
{
	return id & 0xff;
}

enum mrc_path_health {
	MRC_PATH_GOOD,
	MRC_PATH_SUSPECT,
	MRC_PATH_BAD,
};

struct mrc_path {
	u64 probed_ns;		/* when the latest probe left */
	u64 due_ns;		/* when to probe, or give up on a probe; 0 for never */
	u32 rtt_ns;		/* of the latest answered probe; 0 if none */
	u32 losses;
	u16 id;
	u8 sequence;		/* of the latest probe */
	u8 unanswered;		/* probes sent in a row; saturates */
	bool checking;		/* a good path has a probe due or under way */
};

struct mrc_paths {
	/* Read for every packet, and written only when health changes. */
	u16 planes;			/* a bit for each plane that has paths */
	u16 good_planes;		/* and for each that has a good one */
	u16 struck_planes;		/* and for each with strikes */
	u16 per_plane;
	u8 first[MRC_MAX_PLANES];	/* index of each plane's slot 0 */
	u8 health[MRC_MAX_PATHS];

	u8 strikes[MRC_MAX_PLANES];	/* failures since the plane last delivered */
	u8 witness_plane;
	u32 rtt_ns;			/* recent peak; 0 until measured */
	u64 answered_ns;		/* when any probe was last answered */
	u64 due_ns;			/* when to call mrc_paths_poll(); 0 for never */
	struct mrc_path path[MRC_MAX_PATHS];
};

/* A sender's place in the rotation. Any content is valid; start it at random. */
struct mrc_path_cursor {
	u8 plane;
	u8 slot[MRC_MAX_PLANES];
};

struct mrc_path_probe {
	u16 path;
	u16 id;			/* for the endpoint request */
};

/*
 * Spreads about @wanted paths evenly over @planes. If that changes the layout,
 * all health is forgotten and one path of each plane is checked.
 */
void mrc_paths_shape(struct mrc_paths *paths, u16 planes, unsigned int wanted, u64 now_ns);

unsigned int mrc_paths_count(const struct mrc_paths *paths);

/*
 * The three ways to choose, among the planes in @usable. Each prefers good paths,
 * falls back on the others, and returns MRC_NO_PATH only for lack of a plane.
 */

/* The next in rotation: each plane in turn, and within it each slot. */
u16 mrc_paths_spray(const struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 usable);

/* The same path for the same @hash, for as long as that path is good. */
u16 mrc_paths_pin(const struct mrc_paths *paths, u32 hash, u16 usable);

/* The way back for a packet that came on path @id: its mirror image, if that is good. */
u16 mrc_paths_mirror(const struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 id,
		     u16 usable);

/* A data packet was lost on @id, by a sender whose round trip is @rtt_ns (0: unknown). */
void mrc_paths_lost(struct mrc_paths *paths, u16 id, u32 rtt_ns, u64 now_ns);

/* Packets arrived on these planes. Needed only for those in @struck_planes. */
void mrc_paths_delivered(struct mrc_paths *paths, u16 planes);

/* For traffic that nobody acknowledges: has path @id probed, at a modest rate. */
bool mrc_paths_needs_check(const struct mrc_paths *paths, u16 id);
void mrc_paths_check(struct mrc_paths *paths, u16 id, u64 now_ns);

/* Returns how many probes, up to @room, to send now. */
unsigned int mrc_paths_poll(struct mrc_paths *paths, const struct mrc_timing *timing, u16 usable,
			    u64 now_ns, struct mrc_path_probe *probes, unsigned int room);

void mrc_paths_answered(struct mrc_paths *paths, u16 probe_id, u64 now_ns);

/*
 * Every other probe is answered on another plane, so that a dead way back does
 * not condemn the way there.
 */
static inline bool mrc_probe_wants_detour(u16 probe_id)
{
	return probe_id & 1;
}

#endif
