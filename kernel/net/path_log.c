// SPDX-License-Identifier: GPL-2.0
#include "net/ev_set.h"
#include "net/peer.h"
#include "net/trace.h"

#define MS_PER_TENTH	100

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

void mrc_path_log_reset(struct mrc_peer *peer)
{
	struct mrc_path_log *log = &peer->log;
	unsigned int index;

	memcpy(log->health, peer->paths.health, sizeof(log->health));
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

static void describe(struct mrc_peer *peer, unsigned int index, struct mrc_path_event *event)
{
	const struct mrc_view *view = rcu_dereference(peer->view);
	struct mrc_envelope envelope;

	event->peer = peer->key.remote;
	event->id = peer->paths.path[index].id;
	event->state = mrc_path_state_of(peer->paths.health[index]);
	event->uplink = MRC_NO_UPLINK;
	/* The route of an outdated view may be gone. */
	if (!view || view->generation != READ_ONCE(peer->net->generation))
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

static void note_change(struct mrc_peer *peer, unsigned int index)
{
	struct mrc_event event = { .kind = MRC_EVENT_PATH };
	bool bad = peer->paths.health[index] == MRC_PATH_BAD, news;

	peer->log.health[index] = peer->paths.health[index];
	peer->log.since[index] = tenths_now();
	describe(peer, index, &event.path);
	trace_mrc_path_state(peer->net, &event.path);
	news = is_news(&peer->log, index);
	if (news)
		mrc_history_record(peer->net, &event);
	if (peer->profile && (news || bad))
		mrc_ev_set_judge(peer->net, peer->profile, peer->profile_revision, event.path.id,
				 bad ? MRC_EV_BAD : MRC_EV_GOOD);
}

/* A plane that goes down at either end, or returns, changes the state of all its paths. */
static void note_planes(struct mrc_peer *peer)
{
	u16 changed = peer->log.out_planes ^ peer->paths.out_planes;
	unsigned int index;

	peer->log.out_planes = peer->paths.out_planes;
	for (index = 0; index < mrc_paths_count(&peer->paths); index++)
		if (changed & BIT(mrc_path_plane(peer->paths.path[index].id)))
			peer->log.since[index] = tenths_now();
}

void mrc_path_log_update(struct mrc_peer *peer)
{
	unsigned int count = mrc_paths_count(&peer->paths), index;

	if (peer->log.out_planes != peer->paths.out_planes)
		note_planes(peer);
	if (likely(!memcmp(peer->log.health, peer->paths.health, count)))
		return;
	for (index = 0; index < count; index++)
		if (peer->log.health[index] != peer->paths.health[index])
			note_change(peer, index);
}
