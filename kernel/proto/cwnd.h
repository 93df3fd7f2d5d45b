/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The congestion window, one for all of a stream's paths. It grows until packets
 * queue for about one idle round trip. Delay is measured against each plane's own
 * minimum, so a plane that is merely longer does not look congested.
 */
#ifndef MRC_PROTO_CWND_H
#define MRC_PROTO_CWND_H

#include "proto/timing.h"

struct mrc_cwnd {
	u32 bytes;		/* nominal, as are all sizes here */
	u32 packet_size;	/* of a full packet */
	u32 delay_ns;		/* average time spent in queues */
	u32 idle_rtt_ns;	/* average of the sampled planes' minima */
	u64 decreased_ns;
	u32 plane_min_rtt_ns[MRC_MAX_PLANES];	/* 0 until measured */
	u16 timed_size;		/* the packet size that those minima are for */
	u8 futile_decreases;	/* in a row, with the window already at its floor */
	bool starting;		/* doubles each round trip */
	bool limiting;		/* it has held the sender back since it last grew */
};

void mrc_cwnd_init(struct mrc_cwnd *cwnd, u32 packet_size);
void mrc_cwnd_sample(struct mrc_cwnd *cwnd, unsigned int plane, u32 rtt_ns, u16 size);
void mrc_cwnd_delivered(struct mrc_cwnd *cwnd, const struct mrc_timing *timing, u32 bytes,
			bool marked, u64 now_ns);
void mrc_cwnd_lost(struct mrc_cwnd *cwnd, u32 bytes);

#endif
