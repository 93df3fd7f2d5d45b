// SPDX-License-Identifier: GPL-2.0
#include "proto/plane_choice.h"

/* Taking turns among near equals may cost 1/64 of a transfer's time, and trials as much again. */
#define WASTE_SHIFT	6

u32 mrc_plane_predict(const struct mrc_load *load, const struct mrc_base_rtt *base,
		      unsigned int index, u32 bytes)
{
	const struct mrc_plane_load *plane = &load->plane[index];
	s64 rtt_ns = mrc_load_line_ns(plane, mrc_load_slope(load, plane),
				      atomic_read(&plane->bytes) + bytes);

	return clamp_t(s64, rtt_ns, READ_ONCE(base->plane_ns[index]), MRC_MAX_RTT_NS);
}

/*
 * A long plane delays nothing if it delivers before the backlog could have been sent on the others.
 * Half of that time is forgiven it. Returns the soonest of @frame_ns, each less its allowance.
 */
static u32 allow_for_backlog(const struct mrc_base_rtt *base, u16 planes, const u32 *frame_ns,
			     u32 soonest_ns, struct mrc_plane_choice *choice)
{
	u64 spare_ns = div_u64((u64)soonest_ns * choice->backlog, choice->window) / 2;
	u32 nearest_ns = U32_MAX;
	unsigned long rest;

	for (rest = planes; rest; rest &= rest - 1) {
		choice->limit_ns[__ffs(rest)] = READ_ONCE(base->plane_ns[__ffs(rest)]);
		nearest_ns = min(nearest_ns, choice->limit_ns[__ffs(rest)]);
	}
	for (rest = planes; rest; rest &= rest - 1) {
		unsigned int index = __ffs(rest);
		u32 farther_ns = min(choice->limit_ns[index] - nearest_ns, frame_ns[index]);

		choice->limit_ns[index] = min_t(u64, farther_ns, spare_ns);
		soonest_ns = min(soonest_ns, frame_ns[index] - choice->limit_ns[index]);
	}
	return soonest_ns;
}

/* What is in flight, weighed by the port's speed. */
static u64 port_load(const struct mrc_plane_load *plane)
{
	return (u64)(u32)atomic_read(&plane->bytes) * (READ_ONCE(plane->port_kib_ns) ?: 1);
}

/*
 * Where all planes share one queue, as when a processor is the limit, each line takes in the others'
 * load, and the plane that has least would get ever less. So those of @planes that have kept nobody
 * waiting may always catch up with the fullest.
 */
static u16 find_neglected(const struct mrc_load *load, u16 planes)
{
	u64 most = 0;
	unsigned long rest;

	for (rest = planes; rest; rest &= rest - 1)
		most = max(most, port_load(&load->plane[__ffs(rest)]));
	for (rest = planes; rest; rest &= rest - 1) {
		const struct mrc_plane_load *plane = &load->plane[__ffs(rest)];

		if (READ_ONCE(plane->late_samples) || port_load(plane) >= most)
			planes &= ~BIT(__ffs(rest));
	}
	return planes;
}

/* The first trials come soon, since it may have been a host that was late. */
static void add_trials(const struct mrc_load *load, const struct mrc_base_rtt *base, u16 late,
		       u16 measured, struct mrc_plane_choice *choice)
{
	unsigned long rest;

	for (rest = late; rest; rest &= rest - 1) {
		unsigned int index = __ffs(rest);
		const struct mrc_plane_load *plane = &load->plane[index];
		u64 idle_ns = mrc_load_unused_ns(load, plane);
		u64 cost_ns = 0;

		/* A stream whose other end has gone may hold on to its bytes. */
		if (atomic_read(&plane->bytes) && idle_ns < MRC_MAX_RTT_NS)
			continue;
		if (measured & BIT(index))
			cost_ns = mrc_plane_predict(load, base, index, choice->packet_size);
		if (idle_ns >= cost_ns * hweight16(late) << READ_ONCE(plane->trials))
			choice->trials |= BIT(index);
	}
	choice->planes |= choice->trials;
}

void mrc_plane_choose(const struct mrc_load *load, const struct mrc_base_rtt *base, u16 planes,
		      struct mrc_plane_choice *choice)
{
	u16 measured = planes & READ_ONCE(load->measured_planes), known = measured ?: planes;
	u32 frame_ns[MRC_MAX_PLANES], soonest_ns = U32_MAX;
	unsigned long rest;

	for (rest = known; rest; rest &= rest - 1) {
		unsigned int index = __ffs(rest);

		frame_ns[index] = mrc_plane_predict(load, base, index,
						    choice->packets * choice->packet_size);
		soonest_ns = min(soonest_ns, frame_ns[index]);
		choice->limit_ns[index] = 0;
	}
	if (choice->backlog)
		soonest_ns = allow_for_backlog(base, known, frame_ns, soonest_ns, choice);
	soonest_ns += soonest_ns >> WASTE_SHIFT;

	choice->planes = 0;
	choice->whole = 0;
	choice->trials = 0;
	for (rest = known; rest; rest &= rest - 1) {
		unsigned int index = __ffs(rest);

		choice->limit_ns[index] += soonest_ns;
		/* Planes that differ by less than the predictions' mean error cannot be told apart. */
		if (choice->backlog || !READ_ONCE(load->plane[index].late_samples))
			choice->limit_ns[index] += READ_ONCE(load->error_ns);
		if (frame_ns[index] <= choice->limit_ns[index])
			choice->whole |= BIT(index);
		else if (choice->packets > 1 &&
			 mrc_plane_predict(load, base, index, choice->packet_size) <=
			 choice->limit_ns[index])
			choice->planes |= BIT(index);
	}
	if (choice->whole != known)
		choice->whole |= find_neglected(load, known);
	choice->planes |= choice->whole;
	add_trials(load, base, planes & ~choice->planes, measured, choice);
}

u32 mrc_plane_take(struct mrc_load *load, const struct mrc_plane_choice *choice, unsigned int index)
{
	struct mrc_plane_load *plane = &load->plane[index];
	u32 kib_ns = mrc_load_slope(load, plane);
	s64 room_ns;

	WRITE_ONCE(plane->used_us, READ_ONCE(load->busy_us));
	if (!(choice->planes & ~choice->trials & BIT(index))) {
		WRITE_ONCE(plane->trials, min(READ_ONCE(plane->trials) + 1, WASTE_SHIFT));
		return 1;
	}
	WRITE_ONCE(plane->trials, 0);
	if (choice->whole & BIT(index))
		return choice->packets;
	room_ns = choice->limit_ns[index] -
		  mrc_load_line_ns(plane, kib_ns, atomic_read(&plane->bytes));
	return clamp_t(u64, div64_u64(max_t(s64, room_ns, 0) << 10, (u64)kib_ns * choice->packet_size),
		       1, choice->packets);
}
