// SPDX-License-Identifier: GPL-2.0
/* The life cycle of the paths in a table: doubt, verdict, replacement and return. */
#include "proto/health.h"

#define STRIKES_TO_SUSPECT_PLANE 4
#define FLAPS_TO_CONDEMN	3
#define MAX_FLAPS		12
#define PROBES_STILL_HEEDED	8
#define LOSSES_PER_FULL_PROBE	4
#define CALM_ROUND_TRIPS	32
#define MAX_HOLD_NS		2000000000ULL

/* A tick is about a millisecond. Each two seconds of good service forgive a flap. */
#define TICK_SHIFT		20
#define FLAP_MEMORY_TICKS	2048

static void raise_rtt(struct mrc_paths *paths, u32 rtt_ns, u64 now_ns)
{
	if (rtt_ns <= paths->rtt_ns)
		return;
	paths->rtt_ns = rtt_ns;
	paths->rtt_changed_ns = now_ns;
}

/*
 * Quick paths answer far more often than slow ones, so the estimate falls with time and not with
 * samples. Were it too low, probes would be missed while still queued, and more would join them.
 */
static void sample_rtt(struct mrc_paths *paths, u32 rtt_ns, u64 now_ns)
{
	if (rtt_ns < paths->rtt_ns && now_ns - paths->rtt_changed_ns < paths->rtt_ns)
		return;
	paths->rtt_ns = mrc_track_peak(paths->rtt_ns, rtt_ns, 3);
	paths->rtt_changed_ns = now_ns;
}

static void stop_probing(struct mrc_path *path)
{
	path->unanswered = 0;
	path->under_way = false;
	path->due_ns = 0;
	path->proof = MRC_PROOF_SMALL;
	path->full_misses = 0;
	path->flap_counted = false;
	WRITE_ONCE(path->checking, false);
}

static void doubt(struct mrc_paths *paths, unsigned int index, u64 now_ns)
{
	WRITE_ONCE(paths->health[index], MRC_PATH_SUSPECT);
	stop_probing(&paths->path[index]);
	set_due(paths, &paths->path[index], now_ns);
}

/* With nothing good left, a path that flaps is better than none. */
static void end_holds(struct mrc_paths *paths, u64 now_ns)
{
	unsigned int index;

	for (index = 0; index < mrc_paths_count(paths); index++)
		if (paths->path[index].due_ns > now_ns && !paths->path[index].unanswered)
			set_due(paths, &paths->path[index], now_ns);
}

/* After a change of health: calls up or sends back the plane's spares, and updates the masks. */
static void review_plane(struct mrc_paths *paths, unsigned int plane, u64 now_ns)
{
	u16 good = paths->good_planes & ~BIT(plane), allowed = paths->allowed_planes & ~BIT(plane);
	unsigned int vacancies = paths->active_per_plane, slot;
	bool had_good = paths->good_planes;

	for (slot = 0; slot < paths->per_plane; slot++) {
		unsigned int index = mrc_path_index(paths, plane, slot);

		if (paths->health[index] == MRC_PATH_DENIED)
			continue;
		if (!vacancies) {
			WRITE_ONCE(paths->health[index], MRC_PATH_SPARE);
			stop_probing(&paths->path[index]);
			continue;
		}
		if (paths->health[index] == MRC_PATH_SPARE)
			doubt(paths, index, now_ns);
		if (paths->health[index] != MRC_PATH_BAD)
			vacancies--;
		if (mrc_path_good(paths, index))
			good |= BIT(plane);
		allowed |= BIT(plane);
	}
	WRITE_ONCE(paths->good_planes, good);
	WRITE_ONCE(paths->allowed_planes, allowed);
	if (had_good && !good)
		end_holds(paths, now_ns);
}

static void set_health(struct mrc_paths *paths, unsigned int index, enum mrc_path_health health,
		       u64 now_ns)
{
	WRITE_ONCE(paths->health[index], health);
	review_plane(paths, mrc_path_plane(paths->path[index].id), now_ns);
}

static u32 memories_since_cleared(const struct mrc_path *path, u64 now_ns)
{
	return ((u32)(now_ns >> TICK_SHIFT) - path->cleared_ticks) / FLAP_MEMORY_TICKS;
}

/* The caller reviews the plane. */
static void suspect(struct mrc_paths *paths, unsigned int index, u64 now_ns)
{
	struct mrc_path *path = &paths->path[index];

	path->flaps -= min_t(u32, path->flaps, memories_since_cleared(path, now_ns));
	doubt(paths, index, now_ns);
}

static void suspect_plane(struct mrc_paths *paths, unsigned int plane, u64 now_ns)
{
	unsigned int slot;

	for (slot = 0; slot < paths->per_plane; slot++)
		if (mrc_path_good(paths, mrc_path_index(paths, plane, slot)))
			suspect(paths, mrc_path_index(paths, plane, slot), now_ns);
	review_plane(paths, plane, now_ns);
}

/* Finding a dead plane out path by path would cost a packet on each. */
void mrc_health_strike(struct mrc_paths *paths, unsigned int plane, u64 now_ns)
{
	WRITE_ONCE(paths->struck_planes, paths->struck_planes | BIT(plane));
	if (++paths->strikes[plane] < STRIKES_TO_SUSPECT_PLANE)
		return;
	paths->strikes[plane] = 0;
	suspect_plane(paths, plane, now_ns);
}

/* From its second flap on a path waits to be probed, four times as long for each. */
static void count_flap(struct mrc_paths *paths, struct mrc_path *path, u64 now_ns)
{
	path->proof = MRC_PROOF_SMALL_THEN_FULL;
	if (path->flap_counted)
		return;
	path->flap_counted = true;
	if (path->flaps < MAX_FLAPS)
		path->flaps++;
	if (path->flaps < 2 || !paths->good_planes)
		return;
	path->unanswered = 0;
	set_due(paths, path,
		now_ns + min((u64)paths->rtt_ns << 2 * (path->flaps - 1), MAX_HOLD_NS));
}

/*
 * Loss that strikes everywhere says nothing against a path. It has relapsed if it
 * fails again soon, and after far fewer failures elsewhere than chance would give.
 */
static bool has_relapsed(const struct mrc_paths *paths, const struct mrc_path *path, u64 now_ns)
{
	unsigned int active = paths->active_per_plane * hweight16(paths->planes);

	return path->losses && !memories_since_cleared(path, now_ns) && active > 1 &&
	       (u16)(paths->failures - path->failure_number) <= DIV_ROUND_UP(active, 8);
}

static void good_path_lost(struct mrc_paths *paths, unsigned int index, u64 now_ns)
{
	struct mrc_path *path = &paths->path[index];

	paths->failures++;
	suspect(paths, index, now_ns);
	if (has_relapsed(paths, path, now_ns))
		count_flap(paths, path, now_ns);
	else if (path->flaps)
		path->flaps--;
	path->failure_number = paths->failures;

	/* A hole that swallows many paths' full packets looks like random loss. */
	if (path->losses % LOSSES_PER_FULL_PROBE == LOSSES_PER_FULL_PROBE - 1)
		path->proof = MRC_PROOF_SMALL_THEN_FULL;
	set_health(paths, index,
		   path->flap_counted && path->flaps >= FLAPS_TO_CONDEMN ? MRC_PATH_BAD :
									   MRC_PATH_SUSPECT,
		   now_ns);
}

/*
 * Faults come in groups, and finding each dead path out by its data would cost a burst. So after a
 * calm, one loss puts its whole plane in doubt, if the others can stand in and the probes leave at
 * once. Losses that go on all the time are congestion or noise, and no news.
 */
static void question_plane(struct mrc_paths *paths, unsigned int plane, u64 now_ns)
{
	u32 ticks = now_ns >> TICK_SHIFT;
	u64 calm_ns = (u64)(ticks - paths->lost_ticks[plane]) << TICK_SHIFT;

	paths->lost_ticks[plane] = ticks;
	if (calm_ns >= max_t(u64, CHECK_INTERVAL_NS, CALM_ROUND_TRIPS * (u64)paths->rtt_ns) &&
	    (paths->good_planes & ~paths->out_planes & ~BIT(plane)) &&
	    mrc_probe_budget_covers(paths->budget, paths->active_per_plane, now_ns))
		suspect_plane(paths, plane, now_ns);
}

void mrc_paths_lost(struct mrc_paths *paths, u16 id, u32 rtt_ns, u64 now_ns)
{
	unsigned int index;

	if (!mrc_paths_find(paths, id, &index) || (paths->out_planes & BIT(mrc_path_plane(id))))
		return;
	/* Probes will queue behind the same data as the sender's packets did. */
	raise_rtt(paths, rtt_ns, now_ns);
	/* The rest of a burst is no further evidence against the plane. */
	if (mrc_path_good(paths, index)) {
		good_path_lost(paths, index, now_ns);
		mrc_health_strike(paths, mrc_path_plane(id), now_ns);
		question_plane(paths, mrc_path_plane(id), now_ns);
	}
	paths->path[index].losses++;
}

void mrc_paths_suspect(struct mrc_paths *paths, u16 planes, u64 now_ns)
{
	unsigned long rest;

	for (rest = planes & paths->planes; rest; rest &= rest - 1)
		suspect_plane(paths, __ffs(rest), now_ns);
}

void mrc_paths_delivered(struct mrc_paths *paths, u16 planes)
{
	unsigned long cleared;

	for (cleared = planes & paths->struck_planes; cleared; cleared &= cleared - 1)
		paths->strikes[__ffs(cleared)] = 0;
	WRITE_ONCE(paths->struck_planes, paths->struck_planes & ~planes);
}

static struct mrc_path *path_of(struct mrc_paths *paths, u16 id)
{
	return &paths->path[mrc_path_index(paths, mrc_path_plane(id), mrc_path_slot(id))];
}

void mrc_paths_check(struct mrc_paths *paths, u16 id, u64 now_ns)
{
	struct mrc_path *path = path_of(paths, id);

	if (!mrc_paths_needs_check(paths, id))
		return;
	WRITE_ONCE(path->checking, true);
	set_due(paths, path,
		path->probed_ns ? max_t(u64, now_ns, path->probed_ns + CHECK_INTERVAL_NS) : now_ns);
}

void mrc_paths_check_silence(struct mrc_paths *paths, u16 id, u64 since_ns, u64 now_ns)
{
	/* If the whole peer is silent, that may be a queue, and probes will wait in it as long. */
	if (last_heard_ns(paths) <= since_ns)
		raise_rtt(paths, min_t(u64, now_ns - since_ns, CHECK_INTERVAL_NS), now_ns);
	mrc_paths_check(paths, id, now_ns);
}

bool mrc_paths_deny(struct mrc_paths *paths, u16 id, bool denied, u64 now_ns)
{
	unsigned int index;

	if (!mrc_paths_find(paths, id, &index))
		return false;
	if (denied != (paths->health[index] == MRC_PATH_DENIED)) {
		stop_probing(&paths->path[index]);
		set_health(paths, index, denied ? MRC_PATH_DENIED : MRC_PATH_SPARE, now_ns);
	}
	return true;
}

void mrc_paths_restart(struct mrc_paths *paths, u16 id, bool bad, u64 now_ns)
{
	unsigned int index;

	if (!mrc_paths_find(paths, id, &index) || !mrc_path_allowed(paths, index))
		return;
	paths->path[index].flaps = 0;
	doubt(paths, index, now_ns);
	set_health(paths, index, bad ? MRC_PATH_BAD : MRC_PATH_SUSPECT, now_ns);
}

static void lay_out_plane(struct mrc_paths *paths, unsigned int plane, unsigned int index,
			  u64 now_ns)
{
	unsigned int slot;

	WRITE_ONCE(paths->first[plane], index);
	for (slot = 0; slot < paths->per_plane; slot++, index++) {
		WRITE_ONCE(paths->health[index],
			   slot < paths->active_per_plane ? MRC_PATH_GOOD : MRC_PATH_SPARE);
		WRITE_ONCE(paths->skips[index], 0);
		paths->path[index] = (struct mrc_path){ .id = mrc_path_id(plane, slot) };
	}
	mrc_paths_check(paths, mrc_path_id(plane, 0), now_ns);
}

static bool lay_out(struct mrc_paths *paths, u16 planes, unsigned int active,
		    unsigned int per_plane, u64 now_ns)
{
	unsigned int index = 0;
	unsigned long rest;

	if (planes == paths->planes && active == paths->active_per_plane)
		return false;

	WRITE_ONCE(paths->planes, planes);
	WRITE_ONCE(paths->good_planes, planes);
	WRITE_ONCE(paths->allowed_planes, planes);
	WRITE_ONCE(paths->per_plane, per_plane);
	WRITE_ONCE(paths->active_per_plane, active);
	mrc_paths_delivered(paths, 0xffff);
	mrc_base_rtt_forget(&paths->base_rtt);
	mrc_load_forget(&paths->load);
	paths->out_planes = 0;
	paths->due_ns = 0;
	for (rest = planes; rest; rest &= rest - 1, index += per_plane)
		lay_out_plane(paths, __ffs(rest), index, now_ns);
	return true;
}

bool mrc_paths_shape(struct mrc_paths *paths, u16 planes, unsigned int wanted, u64 now_ns)
{
	unsigned int count = hweight16(planes), active = 0, per_plane = 0;

	if (count) {
		active = clamp_t(unsigned int, DIV_ROUND_UP(wanted, count), 1,
				 MRC_MAX_PATHS / count);
		per_plane = min(2 * active, MRC_MAX_PATHS / count);
	}
	return lay_out(paths, planes, active, per_plane, now_ns);
}

bool mrc_paths_shape_exactly(struct mrc_paths *paths, u16 planes, unsigned int per_plane,
			     u64 now_ns)
{
	return lay_out(paths, planes, per_plane, per_plane, now_ns);
}

bool mrc_health_probe_missed(struct mrc_paths *paths, unsigned int index, u64 now_ns)
{
	struct mrc_path *path = &paths->path[index];
	bool was_full = path->proof == MRC_PROOF_FULL_SENT;
	/* Until a round trip is known, the timeout is a guess. */
	bool counts = !was_full && path->unanswered <= PROBES_TO_CONDEMN && paths->rtt_ns;

	path->full_misses = was_full ? min(path->full_misses + 1, (int)U8_MAX) : 0;
	if (was_full)
		path->proof = MRC_PROOF_SMALL_THEN_FULL;
	if (paths->health[index] == MRC_PATH_BAD)
		return false;
	if (mrc_path_good(paths, index)) {
		suspect(paths, index, now_ns);
		review_plane(paths, mrc_path_plane(path->id), now_ns);
	} else if (path->unanswered >= PROBES_TO_CONDEMN && paths->answered_ns > path->probed_ns) {
		/* A plane that fails as a whole says nothing against the path. */
		if (paths->good_planes & BIT(mrc_path_plane(path->id)))
			count_flap(paths, path, now_ns);
		set_health(paths, index, MRC_PATH_BAD, now_ns);
	}
	return counts;
}

/* A port has its carrier before the switch behind it forwards, so a plane returns by probes. */
void mrc_health_follow_ports(struct mrc_paths *paths, u64 now_ns)
{
	u16 out = paths->planes & ~mrc_planes_in_common(paths, ~paths->ports.local_down);
	unsigned long returned;
	unsigned int slot;

	for (returned = paths->out_planes & ~out; returned; returned &= returned - 1) {
		unsigned int plane = __ffs(returned);

		for (slot = 0; slot < paths->per_plane; slot++)
			if (mrc_path_allowed(paths, mrc_path_index(paths, plane, slot)))
				doubt(paths, mrc_path_index(paths, plane, slot), now_ns);
		review_plane(paths, plane, now_ns);
	}
	paths->out_planes = out;
}

/* One path's return suggests a repair, which its neighbours should not be slow to notice. */
static void hurry_plane(struct mrc_paths *paths, unsigned int plane, u64 now_ns)
{
	unsigned int slot;

	for (slot = 0; slot < paths->per_plane; slot++) {
		struct mrc_path *path = path_of(paths, mrc_path_id(plane, slot));

		if (path->unanswered > PROBES_TO_CONDEMN && path->due_ns > now_ns &&
		    now_ns - path->probed_ns > 2 * (u64)paths->rtt_ns)
			set_due(paths, path, now_ns);
	}
}

static void clear(struct mrc_paths *paths, unsigned int index, u64 now_ns)
{
	struct mrc_path *path = &paths->path[index];
	bool was_given_up = path->unanswered > PROBES_TO_CONDEMN;

	stop_probing(path);
	if (mrc_path_good(paths, index))
		return;
	path->cleared_ticks = now_ns >> TICK_SHIFT;
	set_health(paths, index, MRC_PATH_GOOD, now_ns);
	if (was_given_up)
		hurry_plane(paths, mrc_path_plane(path->id), now_ns);
}

bool mrc_paths_awaits(const struct mrc_paths *paths, u16 probe_id)
{
	const struct mrc_path *path = &paths->path[probe_id >> 8];

	return probe_id >> 8 < mrc_paths_count(paths) &&
	       (u8)(path->sequence - probe_id) < min_t(u8, path->unanswered, PROBES_STILL_HEEDED);
}

void mrc_paths_answered(struct mrc_paths *paths, u16 probe_id, u64 now_ns)
{
	unsigned int index = probe_id >> 8;
	struct mrc_path *path = &paths->path[index];
	u8 age = path->sequence - (u8)probe_id;

	if (index >= mrc_paths_count(paths) || !path->unpaid)
		return;
	path->unpaid--;
	mrc_probe_budget_refund(paths->budget, path->costly && !age);
	if (paths->starved_ns)
		wake_at(paths, now_ns);

	if (age) {
		/* The answer outlasted its timeout, so the estimate is too low, or there is none. */
		raise_rtt(paths, min(paths->rtt_ns + paths->rtt_ns / 4, MRC_MAX_RTT_NS), now_ns);
		raise_rtt(paths, mrc_rtt_sample(path->probed_ns, now_ns), now_ns);
	} else {
		path->rtt_ns = mrc_rtt_sample(path->probed_ns, now_ns);
		sample_rtt(paths, path->rtt_ns, now_ns);
	}
	/* Only a probe sent since the doubt arose can dispel it. */
	if (age >= min_t(u8, path->unanswered, PROBES_STILL_HEEDED))
		return;
	paths->answered_ns = now_ns;
	paths->answered_planes |= BIT(mrc_path_plane(path->id));
	mrc_paths_delivered(paths, BIT(mrc_path_plane(path->id)));

	if (path->proof == MRC_PROOF_SMALL_THEN_FULL) {
		/* The next id asks for the same way back as the one that worked. */
		path->sequence += !(age & 1);
		path->proof = MRC_PROOF_FULL_DUE;
		path->under_way = false;
		set_due(paths, path, now_ns);
	} else if (path->proof == MRC_PROOF_SMALL || (path->proof == MRC_PROOF_FULL_SENT && !age)) {
		clear(paths, index, now_ns);
	}
}

void mrc_paths_status_answered(struct mrc_paths *paths, u16 id, u64 now_ns)
{
	mrc_ports_answered(&paths->ports, id, now_ns);
	wake_at(paths, mrc_ports_due_ns(&paths->ports));
}

void mrc_paths_port_status(struct mrc_paths *paths, u32 port_mask, u16 id, u64 now_ns)
{
	mrc_ports_heard(&paths->ports, paths->planes & ~port_mask, id, now_ns);
	mrc_health_follow_ports(paths, now_ns);
	wake_at(paths, mrc_ports_due_ns(&paths->ports));
}
