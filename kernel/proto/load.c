// SPDX-License-Identifier: GPL-2.0
#include "proto/load.h"

#define KIB_NS_AT_1_MBPS	(1024 * 8 * 1000)

/* A sample this many times the expected is a stall of a host, or a sudden change of the plane. */
#define LEAP			4

/* For how long a plane that kept the others waiting is given only what its line allows. */
#define LATE_SAMPLES		200

#define PAUSE_ROUND_TRIPS	16

/* A plane is slow once so many samples in a row put it this many times behind another. */
#define SLOW_SAMPLES		16
#define SLOW_FACTOR		3

void mrc_load_set_speed(struct mrc_load *load, unsigned int plane, u32 speed_mbps)
{
	WRITE_ONCE(load->plane[plane].port_kib_ns, speed_mbps ? KIB_NS_AT_1_MBPS / speed_mbps : 0);
}

void mrc_load_forget(struct mrc_load *load)
{
	struct mrc_plane_load *plane;

	for (plane = load->plane; plane < load->plane + MRC_MAX_PLANES; plane++) {
		WRITE_ONCE(plane->rtt_ns, 0);
		WRITE_ONCE(plane->flight, 0);
		WRITE_ONCE(plane->shown_kib_ns, 0);
		WRITE_ONCE(plane->kib_ns, 0);
		WRITE_ONCE(plane->error_ns, 0);
		WRITE_ONCE(plane->slow_samples, 0);
	}
	WRITE_ONCE(load->measured_planes, 0);
	WRITE_ONCE(load->fastest_kib_ns, 0);
	WRITE_ONCE(load->error_ns, 0);
}

u16 mrc_load_busy_planes(const struct mrc_load *load, u16 planes)
{
	unsigned long rest;

	for (rest = planes; rest; rest &= rest - 1)
		if (!atomic_read(&load->plane[__ffs(rest)].bytes))
			planes &= ~BIT(__ffs(rest));
	return planes;
}

static u32 per_kib(u32 time_ns, u32 bytes)
{
	return min_t(u64, div_u64((u64)time_ns << 10, max(bytes, 1U)), MRC_MAX_RTT_NS);
}

static u32 distance(u32 one, u32 other)
{
	return max(one, other) - min(one, other);
}

static u32 towards(u32 value, u32 goal, u32 parts)
{
	return goal > value ? value + (goal - value) / parts : value - (value - goal) / parts;
}

/*
 * A packet's own length is part of any round trip, which bounds what one more can add. Without that
 * bound, a queue that all planes share would pass for the slowness of whichever carries least.
 */
static void learn_slope(struct mrc_plane_load *plane, const struct mrc_load_sample *sample,
			u32 base_ns, bool changed)
{
	u32 kib_ns = READ_ONCE(plane->kib_ns);

	if (sample->ahead > sample->size / 2) {
		u32 seen_ns = per_kib(sample->rtt_ns - base_ns, sample->ahead);
		u32 most_ns = max(kib_ns, per_kib(base_ns, sample->size));
		/* The less was ahead of it, the more its delay is noise. */
		u32 parts = 2 + 2 * min(READ_ONCE(plane->flight) / sample->ahead, 64U);

		kib_ns = changed ? seen_ns : towards(kib_ns, min(seen_ns, most_ns), parts);
	} else if (!READ_ONCE(plane->trials)) {
		/* So that in time it is tried with two packets again. */
		kib_ns -= kib_ns / 64;
	}
	WRITE_ONCE(plane->kib_ns, min(kib_ns, per_kib(sample->rtt_ns, sample->size)));
}

static u32 shown_kib_ns(const struct mrc_plane_load *plane)
{
	return READ_ONCE(plane->shown_kib_ns);
}

static void move_line(struct mrc_plane_load *plane, u32 rtt_ns, u32 flight)
{
	WRITE_ONCE(plane->rtt_ns, rtt_ns);
	WRITE_ONCE(plane->flight, flight);
	WRITE_ONCE(plane->shown_kib_ns, per_kib(rtt_ns, flight));
}

/* A plane that has gone down keeps its last figures. */
static const struct mrc_plane_load *find_fastest(const struct mrc_load *load,
						 const struct mrc_plane_load *best)
{
	unsigned long rest;

	for (rest = READ_ONCE(load->measured_planes); rest; rest &= rest - 1) {
		const struct mrc_plane_load *plane = &load->plane[__ffs(rest)];

		if (shown_kib_ns(plane) < shown_kib_ns(best) && READ_ONCE(plane->rtt_ns) &&
		    mrc_load_unused_ns(load, plane) < MRC_MAX_RTT_NS)
			best = plane;
	}
	return best;
}

u32 mrc_load_longest_ns(const struct mrc_load *load, unsigned int index, u32 flight)
{
	const struct mrc_plane_load *plane = &load->plane[index];

	return min_t(u64, (u64)shown_kib_ns(plane) * flight >> 10,
		     min(LEAP * READ_ONCE(plane->rtt_ns), MRC_MAX_RTT_NS));
}

/* One that is only long, or has little to carry, delivers little too. But its line is flat. */
static bool is_slow(const struct mrc_plane_load *plane, const struct mrc_plane_load *fastest,
		    u32 fastest_kib_ns)
{
	u64 own_port_ns = READ_ONCE(plane->port_kib_ns), port_ns = READ_ONCE(fastest->port_kib_ns);
	u64 due_ns = SLOW_FACTOR * (u64)fastest_kib_ns;

	if (!own_port_ns || !port_ns) {
		own_port_ns = 1;
		port_ns = 1;
	}
	return READ_ONCE(plane->kib_ns) * port_ns > due_ns * own_port_ns / 2 &&
	       shown_kib_ns(plane) * port_ns > due_ns * own_port_ns;
}

static void compare_planes(struct mrc_load *load, struct mrc_plane_load *plane)
{
	const struct mrc_plane_load *fastest = find_fastest(load, plane);
	u32 kib_ns = shown_kib_ns(fastest);
	u8 slow_samples = READ_ONCE(plane->slow_samples);

	WRITE_ONCE(load->fastest_kib_ns, kib_ns);
	WRITE_ONCE(load->error_ns, READ_ONCE(fastest->error_ns));
	slow_samples = is_slow(plane, fastest, kib_ns) ? min(slow_samples + 1, SLOW_SAMPLES) : 0;
	WRITE_ONCE(plane->slow_samples, slow_samples);
}

u32 mrc_load_slow_mbps(const struct mrc_load *load, unsigned int plane)
{
	if (READ_ONCE(load->plane[plane].slow_samples) < SLOW_SAMPLES)
		return 0;
	return DIV_ROUND_UP(KIB_NS_AT_1_MBPS, shown_kib_ns(&load->plane[plane]) + 1);
}

static void run_busy_clock(struct mrc_load *load, u32 rtt_ns, u64 now_ns)
{
	/* Another stream's clock may be ahead. */
	u32 busy_ns = min(mrc_rtt_sample(READ_ONCE(load->sampled_ns), now_ns), rtt_ns);

	WRITE_ONCE(load->busy_us, READ_ONCE(load->busy_us) + busy_ns / 1024);
	WRITE_ONCE(load->sampled_ns, now_ns - busy_ns % 1024);
}

/* Whether the other planes had delivered all that they had, well before this round trip ended. */
static bool came_last(const struct mrc_load *load, const struct mrc_load_sample *sample, u64 now_ns)
{
	u16 others = READ_ONCE(load->measured_planes) & ~BIT(sample->plane);
	u64 done_ns = 0;
	unsigned long rest;

	for (rest = others; rest; rest &= rest - 1) {
		const struct mrc_plane_load *plane = &load->plane[__ffs(rest)];

		if (atomic_read(&plane->bytes))
			return false;
		done_ns = max(done_ns, READ_ONCE(plane->sampled_ns));
	}
	return done_ns > sample->sent_ns && done_ns + sample->rtt_ns / 8 < now_ns;
}

/*
 * Notes whether the packet kept other planes waiting. Returns whether it took twice as long as one
 * that left no earlier, which a host's stall cannot explain.
 */
static bool note_order(struct mrc_load *load, const struct mrc_load_sample *sample, u64 now_ns)
{
	struct mrc_plane_load *plane = &load->plane[sample->plane];
	u64 newest_sent_ns = READ_ONCE(load->newest_sent_ns);
	u32 newest_rtt_ns = READ_ONCE(load->newest_rtt_ns);
	u8 late_samples = READ_ONCE(plane->late_samples);

	if ((sample->sent_ns < newest_sent_ns && sample->rtt_ns > newest_rtt_ns + newest_rtt_ns / 8) ||
	    came_last(load, sample, now_ns))
		late_samples = LATE_SAMPLES + 1;
	WRITE_ONCE(plane->late_samples, late_samples - !!late_samples);
	if (sample->sent_ns <= newest_sent_ns)
		return sample->rtt_ns / 2 > newest_rtt_ns;
	WRITE_ONCE(load->newest_sent_ns, sample->sent_ns);
	WRITE_ONCE(load->newest_rtt_ns, sample->rtt_ns);
	return false;
}

/*
 * A plane can become longer or slower, and its base is only ever the least seen. A trial meets no
 * queue of ours, so it shows the new base if it takes as long as the last, which another's queue
 * would not. So do the first packets after a pause, less any delay that all planes have.
 * Returns the base, at most the sample.
 */
static u32 raise_base(struct mrc_load *load, struct mrc_base_rtt *base,
		      const struct mrc_load_sample *sample)
{
	u32 base_ns = min(READ_ONCE(base->plane_ns[sample->plane]) ?: U32_MAX, sample->rtt_ns);
	const struct mrc_plane_load *plane = &load->plane[sample->plane];
	u32 rtt_ns = READ_ONCE(plane->rtt_ns), delay_ns = sample->rtt_ns - base_ns;
	/* Too high a base is soon put right, and too low a one is not. */
	u64 queue_ns = (u64)sample->ahead * (READ_ONCE(load->fastest_kib_ns) / 4) >> 10;

	if (sample->sent_ns > READ_ONCE(load->sampled_ns) + PAUSE_ROUND_TRIPS * (u64)rtt_ns) {
		WRITE_ONCE(load->resumed_ns, sample->sent_ns);
		WRITE_ONCE(load->resumed_delay_ns, delay_ns);
	}
	if (READ_ONCE(plane->sampled_ns) < READ_ONCE(load->resumed_ns))
		queue_ns += READ_ONCE(load->resumed_delay_ns);
	else if (!READ_ONCE(plane->trials) || distance(rtt_ns, sample->rtt_ns) > rtt_ns / 16)
		return base_ns;
	if (delay_ns <= queue_ns || 2 * sample->size < READ_ONCE(base->size))
		return base_ns;
	WRITE_ONCE(base->plane_ns[sample->plane], sample->rtt_ns - queue_ns);
	return sample->rtt_ns - queue_ns;
}

void mrc_load_sample(struct mrc_load *load, struct mrc_base_rtt *base,
		     struct mrc_load_sample sample, u64 now_ns)
{
	struct mrc_plane_load *plane = &load->plane[sample.plane];
	u32 base_ns = raise_base(load, base, &sample);
	u32 flight = sample.ahead + sample.size, parts = 4;
	u32 expected_ns = clamp_t(s64, mrc_load_line_ns(plane, mrc_load_slope(load, plane), flight),
				  base_ns, MRC_MAX_RTT_NS);
	bool changed = note_order(load, &sample, now_ns) && sample.rtt_ns / LEAP > expected_ns;

	if (changed || !READ_ONCE(plane->rtt_ns)) {
		parts = 1;
	} else {
		u32 error_ns;

		sample.rtt_ns = min(sample.rtt_ns, LEAP * expected_ns);
		error_ns = distance(sample.rtt_ns, expected_ns);
		WRITE_ONCE(plane->error_ns, towards(READ_ONCE(plane->error_ns), error_ns, 8));
		/* Trials are too rare to be averaged. */
		if (READ_ONCE(plane->trials) && sample.rtt_ns < expected_ns)
			parts = 1;
	}
	learn_slope(plane, &sample, base_ns, changed);
	move_line(plane, towards(READ_ONCE(plane->rtt_ns), sample.rtt_ns, parts),
		  towards(READ_ONCE(plane->flight), flight, parts));
	WRITE_ONCE(plane->sampled_ns, now_ns);
	WRITE_ONCE(load->measured_planes, READ_ONCE(load->measured_planes) | BIT(sample.plane));
	run_busy_clock(load, sample.rtt_ns, now_ns);
	compare_planes(load, plane);
}

void mrc_load_lost(struct mrc_load *load, unsigned int index, u64 sent_ns, u64 now_ns)
{
	struct mrc_plane_load *plane = &load->plane[index];
	u32 rtt_ns = READ_ONCE(plane->rtt_ns), age_ns = mrc_rtt_sample(sent_ns, now_ns);

	/* While samples come, a loss speaks only against its path. */
	if (rtt_ns >= age_ns || READ_ONCE(plane->sampled_ns) + 8ULL * age_ns >= now_ns)
		return;
	move_line(plane, towards(rtt_ns, min(age_ns, LEAP * rtt_ns), 8), READ_ONCE(plane->flight));
	WRITE_ONCE(plane->late_samples, LATE_SAMPLES);
}
