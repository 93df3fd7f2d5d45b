/* SPDX-License-Identifier: GPL-2.0 */
/* NSCC's parameters, and the values that those left automatic take from what is measured. */
#ifndef MRC_PROTO_NSCC_SCALE_H
#define MRC_PROTO_NSCC_SCALE_H

#include "proto/timing.h"

/* Fractions have 16 binary places. */
#define MRC_NSCC_ONE		65536

#define MRC_NSCC_PIVOT_BYTES	(128 * 1024)	/* the window that grows as the standard says */
#define MRC_NSCC_FIRST_PACKETS	16

/* 0 means automatic in every field. Any value is safe. Sizes are nominal bytes. */
struct mrc_nscc_params {
	u32 line_rate_mbps;	/* the planes' summed speed; only ever an upper bound */
	u32 base_rtt_ns;	/* of a full packet on the longest idle path */
	u32 target_delay_ns;	/* in queues, on top of that */
	u32 max_window;
	u32 fair_increase;	/* bytes a round trip while a queue drains */
	u32 fast_scale;		/* growth for each byte delivered with no queue; a fraction */
	u32 eta;		/* bytes added each period, whatever the feedback */
	u32 gamma;		/* the gain of a decrease; a fraction */
	u32 min_decrease_factor; /* the least that one decrease leaves; a fraction */
	u32 adapt_gate;		/* quick adapt needs deliveries below max_window >> this */
	u32 adapt_delay_ns;	/* a delay that calls for quick adapt */
	u32 adjust_bytes;	/* growth is applied after this many bytes, */
	u32 adjust_period_ns;	/* or this long */
	bool in_software;	/* each frame and each SACK costs processor time */
	bool no_quick_adapt;
};

/* What a stream has found out about its way through the fabric. */
struct mrc_nscc_fabric {
	u32 packet_size;	/* of a full packet */
	u32 jitter_ns;
	u32 backlog_ns;		/* how long the peer takes for a few packets; 0 until known */
	bool marks;		/* it has been seen to, as with the next */
	bool trims;
};

/* The values in force, worked out again each period. */
struct mrc_nscc_scale {
	u32 base_rtt_ns;	/* 0 until known; then only max_window is valid */
	u32 target_ns;
	u32 max_window;
	u32 proportional;	/* bytes a round trip with empty queues: alpha times the target */
	u32 fair_increase;
	u32 fast_scale;
	u32 eta;
	u32 sacks;		/* to ask for in each window */
};

static inline u32 mrc_nscc_setting(u32 setting, u64 automatic)
{
	if (setting)
		return setting;
	return automatic > U32_MAX ? U32_MAX : (u32)automatic;
}

void mrc_nscc_rescale(struct mrc_nscc_scale *scale, const struct mrc_nscc_params *params,
		      const struct mrc_nscc_fabric *fabric, u32 measured_rtt_ns, u32 window);

#endif
