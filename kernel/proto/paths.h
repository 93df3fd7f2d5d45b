/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The paths to one peer: their health, the choice among them, and the probes that
 * settle doubts. Every stream and datagram to the peer shares this table.
 *
 *   GOOD --- a loss, or a missed check ---> SUSPECT
 *   SUSPECT --- three missed probes while another path answers, or relapses ---> BAD
 *   SUSPECT or BAD --- an answered probe ---> GOOD
 *   SPARE --- its plane is short of a path ---> SUSPECT
 *
 * The functions above "Health" need no lock: at worst they choose from stale
 * health or miscount a skip, and never go out of bounds. The owner serialises the
 * rest, and after each has mrc_paths_poll() called at @due_ns.
 */
#ifndef MRC_PROTO_PATHS_H
#define MRC_PROTO_PATHS_H

#include "proto/load.h"
#include "proto/loss.h"
#include "proto/ports.h"
#include "proto/probe_budget.h"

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

/* Source ports lie above this and flow labels below, so an echo shows which half is which. */
#define MRC_ENTROPY_SPLIT	0xc000

static inline u16 mrc_path_source_port(u16 path)
{
	return MRC_ENTROPY_SPLIT | path;
}

enum mrc_path_health {
	MRC_PATH_GOOD,
	MRC_PATH_SUSPECT,
	MRC_PATH_BAD,
	MRC_PATH_DENIED,	/* by the operator: neither used nor probed */
	MRC_PATH_SPARE,		/* waits to stand in for a bad or denied one */
};

/* What a path in doubt must still show. A full-size probe follows an answered small one. */
enum mrc_path_proof {
	MRC_PROOF_SMALL,
	MRC_PROOF_SMALL_THEN_FULL,
	MRC_PROOF_FULL_DUE,
	MRC_PROOF_FULL_SENT,
};

struct mrc_path {
	u64 probed_ns;		/* when the latest probe left */
	u64 due_ns;		/* when to probe, or give up on a probe; 0 for never */
	u32 rtt_ns;		/* of the latest answered probe; 0 if none */
	u32 losses;
	u32 cleared_ticks;	/* when it last became good, in 2^20 ns */
	u16 id;
	u16 failure_number;	/* the table's @failures at its latest loss */
	u8 sequence;		/* of the latest probe */
	u8 unanswered;		/* probes sent in a row; saturates */
	u8 unpaid;		/* probes that no answer has paid back; saturates */
	u8 flaps;		/* recent relapses */
	u8 proof;
	u8 full_misses;		/* full-size probes lost while small ones pass; saturates */
	bool under_way;		/* the latest probe is neither answered nor missed */
	bool costly;		/* and the budget paid for it as for a full-size one */
	bool flap_counted;	/* for the present doubt */
	bool checking;		/* a good path has a probe due or under way */
};

struct mrc_paths {
	/* Read for every packet, and written only when health changes or marks come. */
	u16 planes;			/* a bit for each plane that has paths */
	u16 good_planes;		/* and for each that has a good one */
	u16 allowed_planes;		/* and for each not wholly denied */
	u16 struck_planes;		/* and for each with strikes */
	u16 per_plane;			/* spares included */
	u16 active_per_plane;		/* the slots from here on start as spares */
	u8 first[MRC_MAX_PLANES];	/* index of each plane's slot 0 */
	struct mrc_ports ports;
	u8 health[MRC_MAX_PATHS];
	u8 skips[MRC_MAX_PATHS];	/* turns that a good path still has to sit out */
	u64 skipped_ns;			/* when one was last given any */
	struct mrc_base_rtt base_rtt;

	/* Each SACK writes these. */
	struct mrc_load load;
	struct mrc_peer_rtt data_rtt;
	u8 strikes[MRC_MAX_PLANES];	/* failures since the plane last delivered */
	u32 lost_ticks[MRC_MAX_PLANES];	/* when a good path last lost data, in 2^20 ns */
	u8 control_plane;		/* of the latest witness or Port Status Update */
	u16 out_planes;			/* down at either end, as last acted on */
	u16 answered_planes;		/* those on which a probe has ever been */
	u16 failures;			/* losses on good paths; wraps */
	u32 rtt_ns;			/* recent peak; 0 until measured */
	u64 rtt_changed_ns;
	u64 answered_ns;		/* when any probe was last answered */
	u64 starved_ns;			/* since when the budget has refused it; or 0 */
	struct mrc_probe_budget *budget;	/* the owner sets it */
	u64 due_ns;			/* when to call mrc_paths_poll(); 0 for never */
	struct mrc_path path[MRC_MAX_PATHS];
};

static inline unsigned int mrc_path_index(const struct mrc_paths *paths, unsigned int plane,
					  unsigned int slot)
{
	return (READ_ONCE(paths->first[plane]) + slot) % MRC_MAX_PATHS;
}

/* An id can outlive the layout that it came from. */
static inline bool mrc_paths_find(const struct mrc_paths *paths, u16 id, unsigned int *index)
{
	*index = mrc_path_index(paths, mrc_path_plane(id), mrc_path_slot(id));
	return (READ_ONCE(paths->planes) & BIT(mrc_path_plane(id))) &&
	       mrc_path_slot(id) < READ_ONCE(paths->per_plane);
}

static inline bool mrc_path_good(const struct mrc_paths *paths, unsigned int index)
{
	return READ_ONCE(paths->health[index]) == MRC_PATH_GOOD;
}

/* Whether data may take it when no path is good. */
static inline bool mrc_path_allowed(const struct mrc_paths *paths, unsigned int index)
{
	return READ_ONCE(paths->health[index]) <= MRC_PATH_BAD;
}

/* Less the planes that the peer says are down, unless that would leave none. */
static inline u16 mrc_planes_in_common(const struct mrc_paths *paths, u16 usable)
{
	u16 both = usable & READ_ONCE(paths->allowed_planes) & ~READ_ONCE(paths->ports.remote_down);

	return both ? both : usable & READ_ONCE(paths->allowed_planes);
}

/* A sender's place in the rotation. Any content is valid; start it at random. */
struct mrc_path_cursor {
	u8 plane;
	u8 slot[MRC_MAX_PLANES];
};

/* An endpoint request to send. */
struct mrc_path_probe {
	u16 path;
	u16 id;
	bool repeats;		/* the path has missed one, and its plane may be at fault */
	bool full_size;		/* pad it to the size of a full data packet */
	bool port_status;	/* not a probe: an update, whose mask is the poll's @usable */
};

/* Spares included. */
unsigned int mrc_paths_count(const struct mrc_paths *paths);

/* Those of @usable that have a good path, and are up at the peer too. */
static inline u16 mrc_paths_good_planes(const struct mrc_paths *paths, u16 usable)
{
	return usable & READ_ONCE(paths->good_planes) & ~READ_ONCE(paths->ports.remote_down);
}

static inline bool mrc_path_has_mtu_hole(const struct mrc_path *path)
{
	return path->full_misses >= 2;
}

/*
 * The three ways to choose, among the planes in @usable. Each prefers good paths,
 * falls back on the others, and returns MRC_NO_PATH only for lack of a plane
 * with a path that is not denied.
 */

/* The next in rotation: each plane in turn, and within it each slot. */
u16 mrc_paths_spray(const struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 usable);

/* The same path for the same @hash, for as long as that path is good. */
u16 mrc_paths_pin(const struct mrc_paths *paths, u32 hash, u16 usable);

/*
 * The way back for a packet that came on path @id: its mirror image, if that is good. A peer with
 * more paths, or EVs of its own, uses any slot, and is answered on one of ours in the same plane.
 */
u16 mrc_paths_mirror(const struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 id,
		     u16 usable);

/* For data: mrc_paths_spray(), passing over the paths that have turns to sit out. */
u16 mrc_paths_balance(struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 usable);

/* Makes path @id the next in rotation again. */
void mrc_paths_stay(const struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 id);

/* Path @id met congestion. */
void mrc_paths_skip(struct mrc_paths *paths, u16 id, unsigned int turns, u64 now_ns);

/* Whether mrc_paths_check() would do anything. */
bool mrc_paths_needs_check(const struct mrc_paths *paths, u16 id);

/* Health */

/*
 * Spreads about @wanted paths evenly over @planes, with as many spares as there is
 * room for. Returns true if that changes the layout: all health and denials are
 * then forgotten, and one path of each plane is checked.
 */
bool mrc_paths_shape(struct mrc_paths *paths, u16 planes, unsigned int wanted, u64 now_ns);

/* The same with @per_plane slots on each plane, at most MRC_MAX_PATHS in all, and no spare. */
bool mrc_paths_shape_exactly(struct mrc_paths *paths, u16 planes, unsigned int per_plane,
			     u64 now_ns);

/* A data packet was lost on @id, by a sender whose round trip is @rtt_ns (0: unknown). */
void mrc_paths_lost(struct mrc_paths *paths, u16 id, u32 rtt_ns, u64 now_ns);

/* These planes may not lead to the peer at all. */
void mrc_paths_suspect(struct mrc_paths *paths, u16 planes, u64 now_ns);

/* Packets arrived on these planes. Needed only for those in @struck_planes. */
void mrc_paths_delivered(struct mrc_paths *paths, u16 planes);

/* For traffic that nobody acknowledges: has path @id probed, at a modest rate. */
void mrc_paths_check(struct mrc_paths *paths, u16 id, u64 now_ns);

/* The same for a stream that has heard nothing since @since_ns, though it has asked on every plane. */
void mrc_paths_check_silence(struct mrc_paths *paths, u16 id, u64 since_ns, u64 now_ns);

/* Returns false if there is no such path. One that is allowed again is probed first. */
bool mrc_paths_deny(struct mrc_paths *paths, u16 id, bool denied, u64 now_ns);

/* Path @id now leads elsewhere, or is said to be @bad: forgets its record, and probes it. */
void mrc_paths_restart(struct mrc_paths *paths, u16 id, bool bad, u64 now_ns);

/* The planes that are up and not drained have changed: asks for a poll at once. */
void mrc_paths_wake(struct mrc_paths *paths, u64 now_ns);

/* Returns how many requests, up to @room, to send now. @usable are those planes. */
unsigned int mrc_paths_poll(struct mrc_paths *paths, const struct mrc_timing *timing, u16 usable,
			    u64 now_ns, struct mrc_path_probe *probes, unsigned int room);

/* Whether that is the id of a recent probe, on a path that still lacks an answer. */
bool mrc_paths_awaits(const struct mrc_paths *paths, u16 probe_id);

/* The responses to a probe and to a Port Status Update. */
void mrc_paths_answered(struct mrc_paths *paths, u16 probe_id, u64 now_ns);
void mrc_paths_status_answered(struct mrc_paths *paths, u16 id, u64 now_ns);

/* The peer's own Port Status Update. */
void mrc_paths_port_status(struct mrc_paths *paths, u32 port_mask, u16 id, u64 now_ns);

/*
 * Every other probe is answered on another plane, so that a dead way back does
 * not condemn the way there.
 */
static inline bool mrc_probe_wants_detour(u16 probe_id)
{
	return probe_id & 1;
}

#endif
