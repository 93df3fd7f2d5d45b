// SPDX-License-Identifier: GPL-2.0
#include "fabric/plane.h"
#include "fabric/trace.h"
#include "peer/path_log.h"

#define MS_PER_TENTH	100

static_assert(MRC_MAX_RTT_NS <= MRC_RTT_FIRST_BOUND_NS << (MRC_RTT_BUCKETS - 1));

static u32 tenths_now(void)
{
	return div_u64(ktime_get_ns(), MS_PER_TENTH * NSEC_PER_MSEC);
}

u64 mrc_path_log_age_ms(const struct mrc_path_log *log, unsigned int index)
{
	return (u64)(tenths_now() - log->since[index]) * MS_PER_TENTH;
}

enum mrc_path_state mrc_path_state_of(enum mrc_path_health health)
{
	static const u8 states[] = {
		[MRC_PATH_GOOD]		= MRC_PATH_STATE_GOOD,
		[MRC_PATH_SUSPECT]	= MRC_PATH_STATE_SUSPECT,
		[MRC_PATH_BAD]		= MRC_PATH_STATE_BAD,
		[MRC_PATH_DENIED]	= MRC_PATH_STATE_DENIED,
		[MRC_PATH_SPARE]	= MRC_PATH_STATE_SPARE,
	};

	return states[health];
}

void mrc_path_log_reset(struct mrc_path_log *log)
{
	unsigned int index;

	memcpy(log->health, log->paths->health, sizeof(log->health));
	bitmap_zero(log->told_bad, MRC_MAX_PATHS);
	memset32(log->since, tenths_now(), MRC_MAX_PATHS);
	for (index = 0; index < MRC_MAX_PATHS; index++) {
		atomic_long_set(&log->sent[index], 0);
		WRITE_ONCE(log->rtt_ns[index], 0);
	}
}

void mrc_path_counts_flush(struct mrc_path_counts *counts, struct mrc_path_log *log, u64 now_ns)
{
	counts->flushed_ns = now_ns;
	for (; counts->groups; counts->groups &= counts->groups - 1) {
		unsigned int first = __ffs64(counts->groups) * MRC_PATHS_IN_GROUP, index;

		for (index = first; index < first + MRC_PATHS_IN_GROUP; index++) {
			if (counts->sent[index])
				atomic_long_add(counts->sent[index], &log->sent[index]);
			counts->sent[index] = 0;
		}
	}
}

static void describe_route(const struct mrc_view *view, struct mrc_path_event *event)
{
	struct mrc_envelope envelope;

	/* The route of an outdated view may be gone. */
	if (!view || view->generation != READ_ONCE(view->net->generation))
		return;
	mrc_view_envelope(view, event->id, &envelope);
	event->encapsulated = envelope.encapsulated;
	event->srv6 = envelope.outer_dest;
	event->uplink = mrc_view_uplink(view, event->id);
}

/* Any stray loss makes a path suspect for a round trip, so only verdicts go into the history. */
static bool is_news(struct mrc_path_log *log, unsigned int index)
{
	if (log->health[index] == MRC_PATH_BAD)
		return !__test_and_set_bit(index, log->told_bad);
	return log->health[index] != MRC_PATH_SUSPECT && __test_and_clear_bit(index, log->told_bad);
}

bool mrc_path_log_note(struct mrc_path_log *log, unsigned int index,
		       const union mrc_address *remote, const struct mrc_view *view)
{
	struct mrc_event event = {
		.kind = MRC_EVENT_PATH,
		.path = {
			.peer = *remote,
			.id = log->paths->path[index].id,
			.state = mrc_path_state_of(log->paths->health[index]),
			.uplink = MRC_NO_UPLINK,
		},
	};

	log->health[index] = log->paths->health[index];
	log->since[index] = tenths_now();
	describe_route(view, &event.path);
	trace_mrc_path_state(log->net, &event.path);
	if (!is_news(log, index))
		return false;
	mrc_history_record(&log->net->history, &event);
	return true;
}

/* A plane that goes down at either end, or returns, changes the state of all its paths. */
static void note_planes(struct mrc_path_log *log)
{
	u16 changed = log->out_planes ^ log->paths->out_planes;
	unsigned int index;

	log->out_planes = log->paths->out_planes;
	for (index = 0; index < mrc_paths_count(log->paths); index++)
		if (changed & BIT(mrc_path_plane(log->paths->path[index].id)))
			log->since[index] = tenths_now();
}

bool mrc_path_log_find_change(struct mrc_path_log *log, unsigned int *index)
{
	const u8 *health = log->paths->health;

	if (log->out_planes != log->paths->out_planes)
		note_planes(log);
	if (likely(!memcmp(log->health + *index, health + *index,
			   mrc_paths_count(log->paths) - *index)))
		return false;
	while (log->health[*index] == health[*index])
		(*index)++;
	return true;
}

static void count_round_trip(struct mrc_path_log *log, u16 path, u32 rtt_ns)
{
	const struct mrc_plane *plane = rcu_dereference(log->net->planes[mrc_path_plane(path)]);
	unsigned int bucket = fls((rtt_ns - 1) / MRC_RTT_FIRST_BOUND_NS), index;

	if (!plane)
		return;
	if (mrc_paths_find(log->paths, path, &index))
		WRITE_ONCE(log->rtt_ns[index], rtt_ns);
	this_cpu_inc(plane->counters[MRC_PLANE_RTT_BUCKET(bucket)]);
	this_cpu_add(plane->counters[MRC_PLANE_RTT_SUM], rtt_ns);
}

void mrc_path_log_tally(struct mrc_path_log *log, const struct mrc_findings *findings)
{
	unsigned int index;

	if (findings->rtt_ns)
		count_round_trip(log, findings->timed_path, findings->rtt_ns);
	if (likely(!findings->blamed_count))
		return;
	for (index = 0; index < MRC_MAX_PLANES; index++) {
		const struct mrc_plane *plane = rcu_dereference(log->net->planes[index]);

		if (plane)
			this_cpu_add(plane->counters[MRC_PLANE_LOST], findings->lost[index]);
	}
}
