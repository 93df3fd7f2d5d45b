// SPDX-License-Identifier: GPL-2.0
/*
 * Which paths to probe, and when.
 *
 * Overload loses packets, and each loss asks for a probe, so without a bound the probes would feed
 * the overload that caused them. Each plane therefore has a few places, and a probe holds one until
 * it is answered or times out. Each kind has its own, so that paths which are long dead cannot keep
 * a fresh doubt or a verdict waiting. Where even those few, from many peers, are too much for the
 * way, the round trip shows it, and all kinds share one place.
 */
#include "proto/health.h"

#define MAX_PROBE_INTERVAL_NS	250000000ULL

/* Far beyond any distance in a cluster. */
#define OVERLOAD_RTT_NS		250000000U

static const u8 places[] = {
	[MRC_PROBE_FRESH] = 4,
	[MRC_PROBE_VERDICT] = 1,
	[MRC_PROBE_REPEAT] = 1,
};

/* One call of mrc_paths_poll(). */
struct probe_round {
	const struct mrc_timing *timing;
	u64 timeout_ns;
	u64 now_ns;
	struct mrc_path_probe *probes;
	unsigned int room;
	unsigned int started;
	bool verdict_near;
};

static u64 probe_timeout_ns(const struct mrc_paths *paths, const struct mrc_timing *timing)
{
	u64 rtt_ns = paths->rtt_ns ? paths->rtt_ns : timing->assumed_rtt_ns;

	return 2 * (rtt_ns + timing->jitter_ns);
}

/* Once the verdict is in, or the whole peer is silent, probing slows down. */
static u64 probe_interval_ns(const struct mrc_paths *paths, const struct mrc_timing *timing,
			     const struct mrc_path *path)
{
	/* The estimate may come from small probes alone. */
	u64 timeout_ns = probe_timeout_ns(paths, timing) << (path->proof == MRC_PROOF_FULL_SENT);
	unsigned int doublings = clamp_t(int, path->unanswered - PROBES_TO_CONDEMN, 0, 24);

	return max_t(u64, timeout_ns, min_t(u64, timeout_ns << doublings, MAX_PROBE_INTERVAL_NS));
}

/* A good path if there is one, on another plane each time. */
static u16 next_control_path(struct mrc_paths *paths, u16 usable)
{
	struct mrc_path_cursor cursor;
	u16 id;

	memset(&cursor, (u8)paths->ports.id, sizeof(cursor));
	cursor.plane = paths->control_plane;
	id = mrc_paths_spray(paths, &cursor, usable);
	paths->control_plane = cursor.plane;
	return id;
}

/* Probes a good path, to tell a dead path from a dead peer. */
static void call_witness(struct mrc_paths *paths, u16 usable, u64 now_ns)
{
	u16 id = next_control_path(paths, usable);
	unsigned int index;

	if (id == MRC_NO_PATH || !mrc_paths_find(paths, id, &index) ||
	    !mrc_path_good(paths, index) || paths->path[index].unanswered)
		return;
	WRITE_ONCE(paths->path[index].checking, true);
	set_due(paths, &paths->path[index], now_ns);
}

static enum mrc_probe_kind kind_of_next(const struct mrc_paths *paths, unsigned int index)
{
	const struct mrc_path *path = &paths->path[index];

	if (!path->unanswered || path->proof == MRC_PROOF_FULL_DUE)
		return MRC_PROBE_FRESH;
	return paths->health[index] == MRC_PATH_SUSPECT && path->unanswered <= PROBES_TO_CONDEMN ?
	       MRC_PROBE_VERDICT : MRC_PROBE_REPEAT;
}

static struct mrc_path_probe start_probe(struct mrc_paths *paths, const struct mrc_timing *timing,
					 unsigned int index, u64 now_ns)
{
	struct mrc_path *path = &paths->path[index];

	if (path->proof == MRC_PROOF_FULL_DUE)
		path->proof = MRC_PROOF_FULL_SENT;
	if (path->unanswered < U8_MAX)
		path->unanswered++;
	path->sequence++;
	path->probed_ns = now_ns;
	path->due_ns = now_ns + probe_interval_ns(paths, timing, path);
	return (struct mrc_path_probe){
		.path = path->id,
		.id = index << 8 | path->sequence,
		.full_size = path->proof == MRC_PROOF_FULL_SENT,
	};
}

static bool is_due(const struct mrc_path *path, u64 now_ns)
{
	return path->due_ns && path->due_ns <= now_ns;
}

static bool is_under_check(const struct mrc_paths *paths, unsigned int index)
{
	return mrc_path_good(paths, index) && paths->path[index].unanswered;
}

static bool is_overloaded(const struct mrc_paths *paths)
{
	return paths->rtt_ns > OVERLOAD_RTT_NS;
}

static bool share_places(const struct mrc_paths *paths, enum mrc_probe_kind kind,
			 enum mrc_probe_kind other)
{
	return kind == other || (other != MRC_PROBE_NONE && is_overloaded(paths));
}

/* When a place will be free even if nothing is answered; 0 if one is free now. */
static u64 place_free_ns(const struct mrc_paths *paths, unsigned int plane,
			 enum mrc_probe_kind kind, const struct probe_round *round)
{
	unsigned int taken = 0, slot;
	u64 free_ns = 0;

	for (slot = 0; slot < paths->per_plane; slot++) {
		const struct mrc_path *path = &paths->path[mrc_path_index(paths, plane, slot)];
		u64 ends_ns = path->probed_ns + round->timeout_ns;

		if (!share_places(paths, kind, path->under_way) || ends_ns <= round->now_ns)
			continue;
		if (!taken++ || ends_ns < free_ns)
			free_ns = ends_ns;
	}
	return taken < (is_overloaded(paths) ? 1 : places[kind]) ? 0 : free_ns;
}

/* The path that has waited longest for such a place, if one is free and the path's kind fits. */
static struct mrc_path *next_to_probe(struct mrc_paths *paths, unsigned int plane,
				      enum mrc_probe_kind kind, const struct probe_round *round)
{
	struct mrc_path *next = NULL;
	unsigned int slot;

	for (slot = 0; slot < paths->per_plane; slot++) {
		unsigned int index = mrc_path_index(paths, plane, slot);
		struct mrc_path *path = &paths->path[index];

		if (is_due(path, round->now_ns) && (!next || path->due_ns < next->due_ns) &&
		    share_places(paths, kind, kind_of_next(paths, index)))
			next = path;
	}
	if (!next || kind_of_next(paths, next - paths->path) != kind)
		return NULL;
	return place_free_ns(paths, plane, kind, round) ? NULL : next;
}

/* Each of these two returns whether a miss counts against the plane. */
static bool end_missed_checks(struct mrc_paths *paths, unsigned int plane, u64 now_ns)
{
	bool missed = false;
	unsigned int slot;

	for (slot = 0; slot < paths->per_plane; slot++) {
		unsigned int index = mrc_path_index(paths, plane, slot);

		if (is_due(&paths->path[index], now_ns) && is_under_check(paths, index))
			missed |= mrc_health_probe_missed(paths, index, now_ns);
	}
	return missed;
}

static bool start_probes(struct mrc_paths *paths, unsigned int plane, enum mrc_probe_kind kind,
			 struct probe_round *round)
{
	u64 now_ns = round->now_ns;
	bool missed = false;

	while (round->started < round->room) {
		struct mrc_path *path = next_to_probe(paths, plane, kind, round);
		unsigned int index;

		if (!path)
			break;
		index = path - paths->path;
		if (kind != MRC_PROBE_FRESH)
			missed |= mrc_health_probe_missed(paths, index, now_ns);
		if (!is_due(path, now_ns))
			continue;
		path->under_way = kind;
		round->probes[round->started++] = start_probe(paths, round->timing, index, now_ns);
		round->verdict_near |= paths->health[index] == MRC_PATH_SUSPECT &&
				       path->unanswered >= PROBES_TO_CONDEMN;
	}
	return missed;
}

static void probe_plane(struct mrc_paths *paths, unsigned int plane, struct probe_round *round)
{
	bool missed = end_missed_checks(paths, plane, round->now_ns);

	missed |= start_probes(paths, plane, MRC_PROBE_VERDICT, round);
	missed |= start_probes(paths, plane, MRC_PROBE_REPEAT, round);
	/* Probes that left together are missed together, with no chance of a delivery between. */
	if (missed)
		mrc_health_strike(paths, plane, round->now_ns);
	start_probes(paths, plane, MRC_PROBE_FRESH, round);
}

static void plan_next_round(struct mrc_paths *paths, unsigned int plane,
			    const struct probe_round *round)
{
	u64 free_ns[MRC_PROBE_REPEAT + 1];
	unsigned int kind, slot;

	for (kind = MRC_PROBE_FRESH; kind <= MRC_PROBE_REPEAT; kind++)
		free_ns[kind] = place_free_ns(paths, plane, kind, round);
	for (slot = 0; slot < paths->per_plane; slot++) {
		unsigned int index = mrc_path_index(paths, plane, slot);
		u64 due_ns = paths->path[index].due_ns;

		kind = kind_of_next(paths, index);
		/* Giving up on the check of a good path takes no place. */
		if (due_ns && due_ns < free_ns[kind] && !is_under_check(paths, index)) {
			due_ns = free_ns[kind];
			paths->crowded_planes |= BIT(plane);
		}
		wake_at(paths, due_ns);
	}
}

void mrc_paths_wake(struct mrc_paths *paths, u64 now_ns)
{
	wake_at(paths, now_ns);
}

/* The planes in use on which any path has something planned. Mostly that is one or none. */
static u16 planes_with_plans(const struct mrc_paths *paths)
{
	unsigned long rest;
	u16 planes = 0;

	for (rest = paths->planes & ~paths->out_planes; rest; rest &= rest - 1) {
		const struct mrc_path *path = &paths->path[mrc_path_index(paths, __ffs(rest), 0)];
		const struct mrc_path *end = path + paths->per_plane;

		while (path < end && !path->due_ns)
			path++;
		if (path < end)
			planes |= BIT(__ffs(rest));
	}
	return planes;
}

unsigned int mrc_paths_poll(struct mrc_paths *paths, const struct mrc_timing *timing, u16 usable,
			    u64 now_ns, struct mrc_path_probe *probes, unsigned int room)
{
	struct probe_round round = {
		.timing = timing,
		.timeout_ns = probe_timeout_ns(paths, timing),
		.now_ns = now_ns,
		.probes = probes,
		.room = room,
	};
	struct mrc_ports *ports = &paths->ports;
	unsigned long rest;

	mrc_ports_set_local(ports, paths->planes & ~usable, now_ns);
	mrc_ports_expire(ports, now_ns);
	mrc_health_follow_ports(paths, now_ns);
	if (room && mrc_ports_announce(ports, round.timeout_ns, now_ns)) {
		probes[0] = (struct mrc_path_probe){
			.path = next_control_path(paths, usable),
			.id = ports->id,
			.port_status = true,
		};
		round.started = probes[0].path != MRC_NO_PATH;
	}
	for (rest = planes_with_plans(paths); rest; rest &= rest - 1)
		probe_plane(paths, __ffs(rest), &round);
	if (round.verdict_near)
		call_witness(paths, usable, now_ns);

	paths->due_ns = mrc_ports_due_ns(ports);
	paths->crowded_planes = 0;
	for (rest = planes_with_plans(paths); rest; rest &= rest - 1)
		plan_next_round(paths, __ffs(rest), &round);
	return round.started;
}
