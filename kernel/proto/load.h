/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How soon each plane would deliver more data to a peer. A plane's round trip is taken to rise in a
 * straight line with the bytes in flight on it, and each sample moves that line. So it does not
 * matter where the plane is slow: at either port, in the fabric, or behind others' traffic.
 * plane_choice.h puts this to use.
 *
 * A peer's streams share it. It needs no lock: a race loses one sample.
 */
#ifndef MRC_PROTO_LOAD_H
#define MRC_PROTO_LOAD_H

#include "proto/base_rtt.h"

struct mrc_plane_load {
	u64 sampled_ns;
	atomic_t bytes;		/* in flight now */
	u32 rtt_ns;		/* recent average; 0 until measured */
	u32 flight;		/* the bytes that were in flight for that round trip */
	u32 kib_ns;		/* what each further KiB adds to it */
	u32 shown_kib_ns;	/* that round trip, for each KiB of that flight */
	u32 error_ns;		/* by how much samples miss the line, on average */
	u32 port_kib_ns;	/* what a KiB takes at the local port's speed; 0 if unknown */
	u32 used_us;		/* the peer's @busy_us at its latest frame */
	u8 trials;		/* frames in a row that it was given only to be measured */
	u8 late_samples;	/* until it is forgotten that other planes waited for it */
	u8 slow_samples;	/* in a row; saturates */
};

struct mrc_load {
	u64 sampled_ns;
	u64 newest_sent_ns;	/* of all packets sampled, when the newest left */
	u64 resumed_ns;		/* when the first packet to arrive after a pause left */
	u32 resumed_delay_ns;	/* by how much that exceeded its base */
	u32 newest_rtt_ns;
	u32 busy_us;		/* a clock that runs only while there is traffic, in 1024 ns */
	u32 fastest_kib_ns;	/* the round trip for each KiB in flight, on the best plane */
	u32 error_ns;		/* that plane's */
	u16 measured_planes;
	struct mrc_plane_load plane[MRC_MAX_PLANES];
};

struct mrc_load_sample {
	u64 sent_ns;
	u32 rtt_ns;
	u32 ahead;		/* bytes in flight on the plane when the packet left */
	u16 size;
	u8 plane;
};

/* 0 means unknown. */
void mrc_load_set_speed(struct mrc_load *load, unsigned int plane, u32 speed_mbps);

/* Keeps only the speeds and the bytes in flight. */
void mrc_load_forget(struct mrc_load *load);

void mrc_load_sample(struct mrc_load *load, struct mrc_base_rtt *base,
		     struct mrc_load_sample sample, u64 now_ns);

/* A frame has been given up. On a plane that has become very slow, no sample ever comes in time. */
void mrc_load_lost(struct mrc_load *load, unsigned int plane, u64 sent_ns, u64 now_ns);

/* The round trip for @flight bytes, were the plane no faster than it has shown; 0 if unknown. */
u32 mrc_load_longest_ns(const struct mrc_load *load, unsigned int plane, u32 flight);

/* Those of @planes on which anything is in flight. */
u16 mrc_load_busy_planes(const struct mrc_load *load, u16 planes);

/* What @plane delivers in Mb/s, if for its speed that is far less than another does; else 0. */
u32 mrc_load_slow_mbps(const struct mrc_load *load, unsigned int plane);

/* For how long the peer has had traffic since @plane was last given any. */
static inline u64 mrc_load_unused_ns(const struct mrc_load *load,
				     const struct mrc_plane_load *plane)
{
	return (u64)(READ_ONCE(load->busy_us) - READ_ONCE(plane->used_us)) * 1024;
}

/*
 * The line's slope. A plane that shows no queue could be of any speed, and might even be dead. So
 * none is taken for more than twice as fast as the fastest has been; or as it has been itself, once
 * it has kept the others waiting.
 */
static inline u32 mrc_load_slope(const struct mrc_load *load, const struct mrc_plane_load *plane)
{
	u32 shown_ns = READ_ONCE(plane->late_samples) ? READ_ONCE(plane->shown_kib_ns) :
							READ_ONCE(load->fastest_kib_ns);
	u32 port_ns = READ_ONCE(plane->port_kib_ns), kib_ns = READ_ONCE(plane->kib_ns);
	u32 least_ns = port_ns > shown_ns / 2 ? port_ns : shown_ns / 2;

	return (kib_ns > least_ns ? kib_ns : least_ns) + 1;
}

/* The round trip of a packet that makes @flight bytes. It may come out below the plane's base. */
static inline s64 mrc_load_line_ns(const struct mrc_plane_load *plane, u32 kib_ns, u32 flight)
{
	return READ_ONCE(plane->rtt_ns) + (((s64)flight - READ_ONCE(plane->flight)) * kib_ns >> 10);
}

#endif
