// SPDX-License-Identifier: GPL-2.0
#include "proto/paths.h"

#define PROBES_TO_CONDEMN	3
#define STRIKES_TO_SUSPECT_PLANE 4
#define CHECK_INTERVAL_NS	100000000ULL
#define MAX_PROBE_INTERVAL_NS	250000000ULL
#define PIN_ATTEMPTS		8

unsigned int mrc_paths_count(const struct mrc_paths *paths)
{
	return paths->per_plane * hweight16(paths->planes);
}

static unsigned int index_of(const struct mrc_paths *paths, unsigned int plane, unsigned int slot)
{
	return (READ_ONCE(paths->first[plane]) + slot) % MRC_MAX_PATHS;
}

/* An id can outlive the layout that it came from. */
static bool find(const struct mrc_paths *paths, u16 id, unsigned int *index)
{
	*index = index_of(paths, mrc_path_plane(id), mrc_path_slot(id));
	return (READ_ONCE(paths->planes) & BIT(mrc_path_plane(id))) &&
	       mrc_path_slot(id) < READ_ONCE(paths->per_plane);
}

static bool is_good(const struct mrc_paths *paths, unsigned int plane, unsigned int slot)
{
	return READ_ONCE(paths->health[index_of(paths, plane, slot)]) == MRC_PATH_GOOD;
}

static unsigned int plane_after(unsigned int plane, u16 planes)
{
	unsigned long later = planes & ~(2 * BIT(plane % MRC_MAX_PLANES) - 1);

	return __ffs(later ? later : planes);
}

u16 mrc_paths_spray(const struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 usable)
{
	unsigned int per_plane = READ_ONCE(paths->per_plane);
	u16 good = usable & READ_ONCE(paths->good_planes);
	unsigned int plane, slot, tries;

	usable &= READ_ONCE(paths->planes);
	if (!usable || !per_plane)
		return MRC_NO_PATH;

	plane = plane_after(cursor->plane, good ? good : usable);
	slot = cursor->slot[plane];
	for (tries = good ? per_plane : 1; tries; tries--) {
		slot = (slot + 1) % per_plane;
		if (is_good(paths, plane, slot))
			break;
	}
	cursor->plane = plane;
	cursor->slot[plane] = slot;
	return mrc_path_id(plane, slot);
}

static u32 rehash(u32 hash)
{
	hash = (hash ^ hash >> 15) * 0x9e3779b1U + 1;
	return hash ^ hash >> 13;
}

u16 mrc_paths_pin(const struct mrc_paths *paths, u32 hash, u16 usable)
{
	unsigned int per_plane = READ_ONCE(paths->per_plane);
	u16 planes = READ_ONCE(paths->planes);
	struct mrc_path_cursor cursor;
	unsigned int tries;

	if (!planes || !per_plane)
		return MRC_NO_PATH;

	/* Hash over every path, good or not, so that one's failure moves only its own flows. */
	for (tries = 0; tries < PIN_ATTEMPTS; tries++) {
		unsigned int rank, plane, slot;

		hash = rehash(hash);
		slot = (hash >> 16) % per_plane;
		plane = __ffs(planes);
		for (rank = (hash & 0xffff) % hweight16(planes); rank; rank--)
			plane = plane_after(plane, planes);
		if ((usable & BIT(plane)) && is_good(paths, plane, slot))
			return mrc_path_id(plane, slot);
	}
	memset(&cursor, hash & 0xff, sizeof(cursor));
	return mrc_paths_spray(paths, &cursor, usable);
}

u16 mrc_paths_mirror(const struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 id,
		     u16 usable)
{
	unsigned int index;

	if ((usable & BIT(mrc_path_plane(id))) && find(paths, id, &index) &&
	    READ_ONCE(paths->health[index]) == MRC_PATH_GOOD)
		return id;
	return mrc_paths_spray(paths, cursor, usable);
}

static void set_due(struct mrc_paths *paths, struct mrc_path *path, u64 due_ns)
{
	path->due_ns = max_t(u64, due_ns, 1);
	if (!paths->due_ns || path->due_ns < paths->due_ns)
		paths->due_ns = path->due_ns;
}

static void set_health(struct mrc_paths *paths, unsigned int index, enum mrc_path_health health)
{
	unsigned int plane = mrc_path_plane(paths->path[index].id);
	u16 good_planes = paths->good_planes & ~BIT(plane);
	unsigned int slot;

	WRITE_ONCE(paths->health[index], health);
	for (slot = 0; slot < paths->per_plane; slot++) {
		if (is_good(paths, plane, slot)) {
			good_planes |= BIT(plane);
			break;
		}
	}
	WRITE_ONCE(paths->good_planes, good_planes);
}

static void suspect(struct mrc_paths *paths, unsigned int index, u64 now_ns)
{
	struct mrc_path *path = &paths->path[index];

	if (paths->health[index] != MRC_PATH_GOOD)
		return;
	set_health(paths, index, MRC_PATH_SUSPECT);
	WRITE_ONCE(path->checking, false);
	path->unanswered = 0;
	set_due(paths, path, now_ns);
}

/* Finding a dead plane out path by path would cost a packet on each. */
static void strike(struct mrc_paths *paths, unsigned int plane, u64 now_ns)
{
	unsigned int slot;

	WRITE_ONCE(paths->struck_planes, paths->struck_planes | BIT(plane));
	if (++paths->strikes[plane] < STRIKES_TO_SUSPECT_PLANE)
		return;
	paths->strikes[plane] = 0;
	for (slot = 0; slot < paths->per_plane; slot++)
		suspect(paths, index_of(paths, plane, slot), now_ns);
}

void mrc_paths_lost(struct mrc_paths *paths, u16 id, u32 rtt_ns, u64 now_ns)
{
	unsigned int index;

	if (!find(paths, id, &index))
		return;
	/* Probes will queue behind the same data as the sender's packets did. */
	paths->rtt_ns = max(paths->rtt_ns, rtt_ns);
	paths->path[index].losses++;
	suspect(paths, index, now_ns);
	strike(paths, mrc_path_plane(id), now_ns);
}

void mrc_paths_delivered(struct mrc_paths *paths, u16 planes)
{
	unsigned long cleared;

	for (cleared = planes & paths->struck_planes; cleared; cleared &= cleared - 1)
		paths->strikes[__ffs(cleared)] = 0;
	WRITE_ONCE(paths->struck_planes, paths->struck_planes & ~planes);
}

bool mrc_paths_needs_check(const struct mrc_paths *paths, u16 id)
{
	unsigned int index;

	return find(paths, id, &index) && READ_ONCE(paths->health[index]) == MRC_PATH_GOOD &&
	       !READ_ONCE(paths->path[index].checking);
}

static struct mrc_path *path_of(struct mrc_paths *paths, u16 id)
{
	return &paths->path[index_of(paths, mrc_path_plane(id), mrc_path_slot(id))];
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

void mrc_paths_shape(struct mrc_paths *paths, u16 planes, unsigned int wanted, u64 now_ns)
{
	unsigned int count = hweight16(planes), per_plane = 0, index = 0;
	unsigned long rest;

	if (count)
		per_plane = min(DIV_ROUND_UP(wanted, count), MRC_MAX_PATHS / count);
	if (planes == paths->planes && per_plane == paths->per_plane)
		return;

	WRITE_ONCE(paths->planes, planes);
	WRITE_ONCE(paths->good_planes, planes);
	WRITE_ONCE(paths->per_plane, per_plane);
	mrc_paths_delivered(paths, 0xffff);
	paths->due_ns = 0;
	for (rest = planes; rest; rest &= rest - 1) {
		unsigned int plane = __ffs(rest), slot;

		WRITE_ONCE(paths->first[plane], index);
		for (slot = 0; slot < per_plane; slot++, index++) {
			WRITE_ONCE(paths->health[index], MRC_PATH_GOOD);
			paths->path[index] = (struct mrc_path){ .id = mrc_path_id(plane, slot) };
		}
		mrc_paths_check(paths, mrc_path_id(plane, 0), now_ns);
	}
}

/* Once the verdict is in, or the whole peer is silent, probing slows down. */
static u64 probe_interval_ns(const struct mrc_paths *paths, const struct mrc_timing *timing,
			     const struct mrc_path *path)
{
	u64 rtt_ns = paths->rtt_ns ? paths->rtt_ns : timing->assumed_rtt_ns;
	u64 timeout_ns = 2 * (rtt_ns + timing->jitter_ns);
	unsigned int doublings = clamp_t(int, path->unanswered - PROBES_TO_CONDEMN, 0, 24);

	return max_t(u64, timeout_ns, min_t(u64, timeout_ns << doublings, MAX_PROBE_INTERVAL_NS));
}

/* Probes a good path, to tell a dead path from a dead peer. */
static void call_witness(struct mrc_paths *paths, u16 usable, u64 now_ns)
{
	struct mrc_path_cursor cursor = { .plane = paths->witness_plane };
	struct mrc_path *path;

	if (!(usable & paths->good_planes))
		return;
	path = path_of(paths, mrc_paths_spray(paths, &cursor, usable));
	paths->witness_plane = cursor.plane;
	if (!path->unanswered) {
		WRITE_ONCE(path->checking, true);
		set_due(paths, path, now_ns);
	}
}

static void probe_missed(struct mrc_paths *paths, unsigned int index, u64 now_ns)
{
	struct mrc_path *path = &paths->path[index];

	if (paths->health[index] == MRC_PATH_BAD)
		return;
	if (path->unanswered <= PROBES_TO_CONDEMN)
		strike(paths, mrc_path_plane(path->id), now_ns);
	if (paths->health[index] == MRC_PATH_GOOD)
		suspect(paths, index, now_ns);
	else if (path->unanswered >= PROBES_TO_CONDEMN && paths->answered_ns > path->probed_ns)
		set_health(paths, index, MRC_PATH_BAD);
}

static struct mrc_path_probe start_probe(struct mrc_paths *paths, const struct mrc_timing *timing,
					 unsigned int index, u64 now_ns)
{
	struct mrc_path *path = &paths->path[index];

	if (path->unanswered < U8_MAX)
		path->unanswered++;
	path->sequence++;
	path->probed_ns = now_ns;
	path->due_ns = now_ns + probe_interval_ns(paths, timing, path);
	return (struct mrc_path_probe){ .path = path->id, .id = index << 8 | path->sequence };
}

unsigned int mrc_paths_poll(struct mrc_paths *paths, const struct mrc_timing *timing, u16 usable,
			    u64 now_ns, struct mrc_path_probe *probes, unsigned int room)
{
	unsigned int count = mrc_paths_count(paths), started = 0, index;
	bool verdict_near = false;

	for (index = 0; index < count && started < room; index++) {
		struct mrc_path *path = &paths->path[index];

		if (!path->due_ns || path->due_ns > now_ns)
			continue;
		if (!(usable & BIT(mrc_path_plane(path->id)))) {
			path->unanswered = 0;
			path->due_ns = now_ns + MAX_PROBE_INTERVAL_NS;
			continue;
		}
		if (path->unanswered)
			probe_missed(paths, index, now_ns);
		probes[started++] = start_probe(paths, timing, index, now_ns);
		verdict_near |= paths->health[index] == MRC_PATH_SUSPECT &&
				path->unanswered >= PROBES_TO_CONDEMN;
	}
	if (verdict_near)
		call_witness(paths, usable, now_ns);

	paths->due_ns = 0;
	for (index = 0; index < count; index++)
		if (paths->path[index].due_ns)
			set_due(paths, &paths->path[index], paths->path[index].due_ns);
	return started;
}

/* One path's return suggests a repair, which its neighbours should not be slow to notice. */
static void hurry_plane(struct mrc_paths *paths, unsigned int plane, u64 now_ns)
{
	unsigned int slot;

	for (slot = 0; slot < paths->per_plane; slot++) {
		struct mrc_path *path = path_of(paths, mrc_path_id(plane, slot));

		if (path->unanswered > PROBES_TO_CONDEMN &&
		    now_ns - path->probed_ns > 2 * (u64)paths->rtt_ns)
			set_due(paths, path, now_ns);
	}
}

void mrc_paths_answered(struct mrc_paths *paths, u16 probe_id, u64 now_ns)
{
	unsigned int index = probe_id >> 8;
	struct mrc_path *path = &paths->path[index];
	u8 age = path->sequence - (u8)probe_id;
	bool was_given_up = path->unanswered > PROBES_TO_CONDEMN;

	/* Only a probe sent since the doubt arose can dispel it. */
	if (index >= mrc_paths_count(paths) || age >= min_t(u8, path->unanswered, 8))
		return;

	if (age) {
		/* The answer outlasted its timeout, so the estimate is too low. */
		paths->rtt_ns = min(paths->rtt_ns + paths->rtt_ns / 4, MRC_MAX_RTT_NS);
	} else {
		path->rtt_ns = mrc_rtt_sample(path->probed_ns, now_ns);
		paths->rtt_ns = mrc_track_peak(paths->rtt_ns, path->rtt_ns, 4);
	}
	paths->answered_ns = now_ns;
	path->unanswered = 0;
	path->due_ns = 0;
	WRITE_ONCE(path->checking, false);
	if (paths->health[index] != MRC_PATH_GOOD)
		set_health(paths, index, MRC_PATH_GOOD);
	mrc_paths_delivered(paths, BIT(mrc_path_plane(path->id)));
	if (was_given_up)
		hurry_plane(paths, mrc_path_plane(path->id), now_ns);
}
