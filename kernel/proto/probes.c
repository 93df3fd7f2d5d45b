// SPDX-License-Identifier: GPL-2.0
/* Which paths to probe, and when. */
#include "proto/health.h"

#define MAX_PROBE_INTERVAL_NS	250000000ULL

/* One call of mrc_paths_poll(). */
struct probe_round {
	const struct mrc_timing *timing;
	u64 timeout_ns;
	u64 now_ns;
	struct mrc_path_probe *probes;
	unsigned int room;
	unsigned int started;
	bool starved;		/* the budget refused a probe */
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
	unsigned int doublings = clamp_t(int, path->unanswered - PROBES_TO_CONDEMN, 0, 20);
	u64 interval_ns = timeout_ns << doublings;

	/* A dead plane's paths fall out of step, so that one of them soon finds it mended. */
	if (doublings)
		interval_ns += div_u64(interval_ns * mrc_path_slot(path->id), paths->per_plane);
	return max_t(u64, timeout_ns, min_t(u64, interval_ns, MAX_PROBE_INTERVAL_NS));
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

/* Timeouts are long while the whole peer is silent, and a second miss would come too late. */
static bool follows_silence(const struct mrc_paths *paths, unsigned int index, u64 now_ns)
{
	const struct mrc_path *path = &paths->path[index];

	if (paths->health[index] == MRC_PATH_BAD)
		return !(paths->good_planes & BIT(mrc_path_plane(path->id)));
	return path->unanswered > 1 ||
	       (!mrc_path_good(paths, index) && now_ns > last_heard_ns(paths) + CHECK_INTERVAL_NS);
}

/*
 * Silence alone raises the round trip only to CHECK_INTERVAL_NS. A longer one is spent in queues,
 * which even small probes can fill if a host is far slower than its ports.
 */
static bool is_costly(const struct mrc_paths *paths, const struct mrc_path *path)
{
	return path->proof == MRC_PROOF_FULL_DUE || paths->rtt_ns > CHECK_INTERVAL_NS;
}

static struct mrc_path_probe start_probe(struct mrc_paths *paths, const struct mrc_timing *timing,
					 unsigned int index, u64 now_ns)
{
	struct mrc_path *path = &paths->path[index];

	if (path->proof == MRC_PROOF_FULL_DUE)
		path->proof = MRC_PROOF_FULL_SENT;
	if (path->unanswered < U8_MAX)
		path->unanswered++;
	if (path->unpaid < U8_MAX)
		path->unpaid++;
	path->sequence++;
	path->under_way = true;
	path->probed_ns = now_ns;
	path->due_ns = now_ns + probe_interval_ns(paths, timing, path);
	return (struct mrc_path_probe){
		.path = path->id,
		.id = index << 8 | path->sequence,
		.repeats = follows_silence(paths, index, now_ns),
		.full_size = path->proof == MRC_PROOF_FULL_SENT,
	};
}

static bool is_due(const struct mrc_paths *paths, const struct mrc_path *path, u64 now_ns)
{
	return path->due_ns && path->due_ns <= now_ns &&
	       !(paths->out_planes & BIT(mrc_path_plane(path->id)));
}

/* Paths that are long dead, and peers that never answered, must not keep a new doubt waiting. */
static bool is_urgent(const struct mrc_paths *paths, const struct mrc_path *path)
{
	return paths->answered_ns && (!path->unanswered || path->proof == MRC_PROOF_FULL_DUE);
}

static void end_misses(struct mrc_paths *paths, struct probe_round *round)
{
	unsigned long missed = 0;
	unsigned int index;

	for (index = 0; index < mrc_paths_count(paths); index++) {
		struct mrc_path *path = &paths->path[index];

		if (!path->under_way || !is_due(paths, path, round->now_ns))
			continue;
		path->under_way = false;
		if (mrc_health_probe_missed(paths, index, round->now_ns))
			missed |= BIT(mrc_path_plane(path->id));
	}
	/* Probes that left together are missed together, with no chance of a delivery between. */
	for (; missed; missed &= missed - 1)
		mrc_health_strike(paths, __ffs(missed), round->now_ns);
}

/* The path that has waited longest, of the urgent ones if there are any. */
static struct mrc_path *next_to_probe(struct mrc_paths *paths, u64 now_ns)
{
	struct mrc_path *next = NULL, *path;

	for (path = paths->path; path < paths->path + mrc_paths_count(paths); path++) {
		if (!is_due(paths, path, now_ns))
			continue;
		if (!next || is_urgent(paths, path) > is_urgent(paths, next) ||
		    (is_urgent(paths, path) == is_urgent(paths, next) && path->due_ns < next->due_ns))
			next = path;
	}
	return next;
}

static void start_probes(struct mrc_paths *paths, struct probe_round *round)
{
	struct mrc_path *path;

	while (round->started < round->room && (path = next_to_probe(paths, round->now_ns))) {
		unsigned int index = path - paths->path;
		bool costly = is_costly(paths, path);

		round->starved = !mrc_probe_budget_spend(paths->budget, costly,
							 is_urgent(paths, path), round->now_ns);
		if (round->starved)
			return;
		path->costly = costly;
		round->probes[round->started++] = start_probe(paths, round->timing, index,
							      round->now_ns);
		round->verdict_near |= paths->health[index] == MRC_PATH_SUSPECT &&
				       path->unanswered >= PROBES_TO_CONDEMN;
	}
}

/* Nothing tells a peer that the budget has recovered, so it asks again, ever less often. */
static void plan_next_round(struct mrc_paths *paths, const struct probe_round *round)
{
	u64 now_ns = round->now_ns, retry_ns = 0;
	struct mrc_path *path;

	if (round->started || !paths->starved_ns)
		paths->starved_ns = now_ns;
	if (round->starved)
		retry_ns = now_ns + clamp_t(u64, now_ns - paths->starved_ns, round->timeout_ns,
					    MAX_PROBE_INTERVAL_NS);
	else
		paths->starved_ns = 0;
	paths->due_ns = mrc_ports_due_ns(&paths->ports);
	for (path = paths->path; path < paths->path + mrc_paths_count(paths); path++)
		if (is_due(paths, path, U64_MAX))
			wake_at(paths, path->due_ns <= now_ns ? max(path->due_ns, retry_ns) :
								path->due_ns);
}

void mrc_paths_wake(struct mrc_paths *paths, u64 now_ns)
{
	wake_at(paths, now_ns);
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

	mrc_ports_set_local(ports, paths->planes & ~usable, now_ns);
	/* Nothing could carry an update, and a plane's return is a change that brings one. */
	if (!(paths->planes & usable))
		ports->announce_ns = 0;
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
	end_misses(paths, &round);
	start_probes(paths, &round);
	if (round.verdict_near)
		call_witness(paths, usable, now_ns);
	plan_next_round(paths, &round);
	return round.started;
}
