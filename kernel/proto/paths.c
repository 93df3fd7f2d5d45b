// SPDX-License-Identifier: GPL-2.0
#include "proto/paths.h"

#define MAX_SKIPS		15
#define MAX_PASSES		8
#define PIN_ATTEMPTS		8

unsigned int mrc_paths_count(const struct mrc_paths *paths)
{
	return paths->per_plane * hweight16(paths->planes);
}

static unsigned int plane_after(unsigned int plane, u16 planes)
{
	unsigned long later = planes & ~(2 * BIT(plane % MRC_MAX_PLANES) - 1);

	return __ffs(later ? later : planes);
}

u16 mrc_paths_spray(const struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 usable)
{
	unsigned int per_plane = READ_ONCE(paths->per_plane);
	unsigned int plane, slot, tries;
	u16 good;

	usable = mrc_planes_in_common(paths, usable);
	good = usable & READ_ONCE(paths->good_planes);
	if (!usable || !per_plane)
		return MRC_NO_PATH;

	plane = plane_after(cursor->plane, good ? good : usable);
	slot = cursor->slot[plane] % per_plane;
	for (tries = per_plane; tries; tries--) {
		unsigned int index;

		slot = slot + 1 < per_plane ? slot + 1 : 0;
		index = mrc_path_index(paths, plane, slot);
		if (good ? mrc_path_good(paths, index) : mrc_path_allowed(paths, index))
			break;
	}
	cursor->plane = plane;
	cursor->slot[plane] = slot;
	return mrc_path_id(plane, slot);
}

void mrc_paths_stay(const struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 id)
{
	cursor->plane = mrc_path_plane(id) - 1;
	cursor->slot[mrc_path_plane(id)] = (mrc_path_slot(id) ?: READ_ONCE(paths->per_plane)) - 1;
}

/* A skipped path costs its plane the turn, so that marks balance the planes as well. */
u16 mrc_paths_balance(struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 usable)
{
	unsigned int passes, index;

	for (passes = 0;; passes++) {
		u16 id = mrc_paths_spray(paths, cursor, usable);
		u8 skips;

		if (id == MRC_NO_PATH || passes == MAX_PASSES || !mrc_paths_find(paths, id, &index))
			return id;
		skips = READ_ONCE(paths->skips[index]);
		if (!skips)
			return id;
		WRITE_ONCE(paths->skips[index], skips - 1);
	}
}

void mrc_paths_skip(struct mrc_paths *paths, u16 id, unsigned int turns, u64 now_ns)
{
	unsigned int index;

	if (!mrc_paths_find(paths, id, &index))
		return;
	WRITE_ONCE(paths->skips[index],
		   min_t(unsigned int, READ_ONCE(paths->skips[index]) + turns, MAX_SKIPS));
	WRITE_ONCE(paths->skipped_ns, now_ns);
}

static u32 rehash(u32 hash)
{
	hash = (hash ^ hash >> 15) * 0x9e3779b1U + 1;
	return hash ^ hash >> 13;
}

u16 mrc_paths_pin(const struct mrc_paths *paths, u32 hash, u16 usable)
{
	unsigned int per_plane = READ_ONCE(paths->active_per_plane);
	u16 planes = READ_ONCE(paths->planes);
	struct mrc_path_cursor cursor;
	unsigned int tries;

	if (!planes || !per_plane)
		return MRC_NO_PATH;

	usable = mrc_planes_in_common(paths, usable);

	/* Hash over every path, good or not, so that one's failure moves only its own flows. */
	for (tries = 0; tries < PIN_ATTEMPTS; tries++) {
		unsigned int rank, plane, slot;

		hash = rehash(hash);
		slot = (hash >> 16) % per_plane;
		plane = __ffs(planes);
		for (rank = (hash & 0xffff) % hweight16(planes); rank; rank--)
			plane = plane_after(plane, planes);
		if ((usable & BIT(plane)) &&
		    mrc_path_good(paths, mrc_path_index(paths, plane, slot)))
			return mrc_path_id(plane, slot);
	}
	memset(&cursor, hash & 0xff, sizeof(cursor));
	return mrc_paths_spray(paths, &cursor, usable);
}

static bool is_good(const struct mrc_paths *paths, u16 id)
{
	unsigned int index;

	return mrc_paths_find(paths, id, &index) && mrc_path_good(paths, index);
}

u16 mrc_paths_mirror(const struct mrc_paths *paths, struct mrc_path_cursor *cursor, u16 id,
		     u16 usable)
{
	unsigned int active = READ_ONCE(paths->active_per_plane), plane = mrc_path_plane(id);

	if (!active || !(mrc_planes_in_common(paths, usable) & BIT(plane)))
		return mrc_paths_spray(paths, cursor, usable);
	if (is_good(paths, id))
		return id;
	id = mrc_path_id(plane, mrc_path_slot(id) % active);
	return is_good(paths, id) ? id : mrc_paths_spray(paths, cursor, usable);
}

bool mrc_paths_needs_check(const struct mrc_paths *paths, u16 id)
{
	unsigned int index;

	return mrc_paths_find(paths, id, &index) && mrc_path_good(paths, index) &&
	       !READ_ONCE(paths->path[index].checking);
}
