/* SPDX-License-Identifier: GPL-2.0 */
/* The few times that are assumed and not measured. */
#ifndef MRC_PROTO_TIMING_H
#define MRC_PROTO_TIMING_H

#include "proto/base.h"

/* Longer samples are clamped, so that small multiples fit in 32 bits. */
#define MRC_MAX_RTT_NS		1000000000U

struct mrc_timing {
	u32 assumed_rtt_ns;	/* stands in until a round trip has been measured */
	u32 jitter_ns;		/* how late the hosts themselves may be */
};

/* Follows a rising round trip at once, and a falling one by 1/2^@shift a sample. */
static inline u32 mrc_track_peak(u32 peak_ns, u32 sample_ns, unsigned int shift)
{
	return sample_ns >= peak_ns ? sample_ns : peak_ns - ((peak_ns - sample_ns) >> shift);
}

/* Never 0, which means "not measured". */
static inline u32 mrc_rtt_sample(u64 sent_ns, u64 now_ns)
{
	if (now_ns <= sent_ns)
		return 1;
	return now_ns - sent_ns < MRC_MAX_RTT_NS ? (u32)(now_ns - sent_ns) : MRC_MAX_RTT_NS;
}

#endif
