/* SPDX-License-Identifier: GPL-2.0 */
/*
 * NSCC, the congestion control of Ultra Ethernet 1.0 and MRC: one window for all
 * of a stream's paths, moved by queueing delay, ECN marks and trims.
 * Documentation/congestion.md has the rules, and where ours go beyond them.
 */
#ifndef MRC_PROTO_NSCC_H
#define MRC_PROTO_NSCC_H

#include "proto/base_rtt.h"

/* Fractions have 16 binary places. */
#define MRC_NSCC_ONE		65536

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
	bool no_quick_adapt;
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
};

struct mrc_nscc {
	u32 bytes;		/* the window */
	u32 packet_size;	/* of a full packet */
	u32 jitter_ns;
	u32 delay_ns;		/* average time spent in queues */
	struct mrc_base_rtt *base;
	struct mrc_nscc_params params;
	struct mrc_nscc_scale scale;

	u64 owed;		/* growth not yet applied, in bytes squared */
	u64 adjusted_ns;	/* when the period began */
	u64 decreased_ns;
	u32 unadjusted_bytes;	/* delivered since growth was applied */
	u32 calm_bytes;		/* delivered in the present run of near-zero delay; saturates */

	u64 adapt_due_ns;	/* the end of quick adapt's interval; 0 before the first */
	u32 adapt_bytes;	/* delivered in that interval */
	u32 stale_bytes;	/* in flight when it last fired, and not yet accounted for */

	u64 high_since_ns;	/* when @high_plane went over the target; 0 if it is not */
	u32 saved_bytes;	/* the window before the receiver's penalty; 0 if none */
	u32 loss_share;		/* of recent packets; a fraction */
	u8 high_plane;
	u8 futile_decreases;	/* in a row, with the window already at its floor */
	bool starting;		/* doubles each round trip */
	bool fast;		/* fast increase is under way */
	bool adapt_armed;	/* a trim has come since quick adapt last fired */
	bool trimming;		/* the fabric has been seen to trim */
	bool limiting;		/* the window has held the sender back since the last SACK */
};

/* What one SACK says. */
struct mrc_nscc_feedback {
	u64 sent_ns;		/* when its trigger left */
	u32 rtt_ns;		/* less the service time; 0 if it gives no sample */
	u32 delivered;		/* bytes newly known to have arrived */
	u32 in_flight;		/* bytes, those excluded */
	u16 size;		/* of the trigger */
	u8 plane;		/* of the trigger */
	u8 penalty;
	bool restore;
	bool marked;
};

void mrc_nscc_init(struct mrc_nscc *nscc, struct mrc_base_rtt *base, u32 packet_size,
		   u32 jitter_ns);

/* At any time. Before the first feedback it also sets the first window. */
void mrc_nscc_tune(struct mrc_nscc *nscc, const struct mrc_nscc_params *params);

/* Returns whether the trigger met a standing queue that nothing marked. */
bool mrc_nscc_feedback(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback, u64 now_ns);

void mrc_nscc_trimmed(struct mrc_nscc *nscc, u32 size, u32 in_flight, u64 now_ns);
void mrc_nscc_lost(struct mrc_nscc *nscc, u32 size);

#endif
