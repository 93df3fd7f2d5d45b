/* SPDX-License-Identifier: GPL-2.0 */
/*
 * NSCC, the congestion control of Ultra Ethernet 1.0 and MRC: one window for all
 * of a stream's paths, moved by queueing delay, ECN marks and trims.
 * Documentation/congestion.md has the rules, and where ours go beyond them.
 */
#ifndef MRC_PROTO_NSCC_H
#define MRC_PROTO_NSCC_H

#include "proto/base_rtt.h"
#include "proto/nscc_scale.h"

/* About one base round trip of feedback. */
struct mrc_nscc_period {
	u64 start_ns;		/* 0 before the first */
	u32 bytes;		/* delivered, trimmed or lost */
	u32 congested_bytes;	/* of those: marked, trimmed or, with more weight, lost */
	u32 peer_bytes;		/* the peer's count of deliveries at the start */
};

/* Delay above the target, as first seen on one plane. */
struct mrc_nscc_queue {
	u64 since_ns;		/* 0 if there is none */
	u32 delay_ns;		/* its level */
	u32 left;		/* what the cuts at that level have left, as a fraction */
	u8 plane;
};

struct mrc_nscc {
	u32 bytes;		/* the window */
	u32 delay_ns;		/* average time spent in queues */
	u32 congested_share;	/* average over recent periods; a fraction */
	u32 saved_bytes;	/* the window before the receiver's penalty; 0 if none */
	struct mrc_base_rtt *base;
	struct mrc_nscc_params params;
	struct mrc_nscc_fabric fabric;
	struct mrc_nscc_scale scale;
	struct mrc_nscc_period period;
	struct mrc_nscc_queue queue;

	u64 yields_until_ns;	/* while it holds back at the receiver's call; else 0 */
	u32 yield_bytes;	/* the window until then */

	u64 owed;		/* growth not yet applied, in bytes squared */
	u64 decreased_ns;
	u32 unadjusted_bytes;	/* delivered since growth was applied */
	u32 calm_bytes;		/* delivered in the present run of near-zero delay; saturates */

	u64 adapt_due_ns;	/* the end of quick adapt's interval; 0 before the first */
	u32 adapt_bytes;	/* delivered in that interval */
	u32 adapt_in_flight;	/* when it began */
	u32 stale_bytes;	/* in flight when it last fired, and not yet accounted for */

	bool starting;		/* doubles each round trip */
	bool fast;		/* fast increase is under way */
	bool adapt_armed;	/* a trim has come in that interval */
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

/* The most bytes to send between two requests for a SACK. */
u32 mrc_nscc_sack_interval(const struct mrc_nscc *nscc);

void mrc_nscc_feedback(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback, u64 now_ns);

/* The receiver calls on all its senders to let its queues drain: see newcomers.h. */
void mrc_nscc_yield(struct mrc_nscc *nscc, u64 now_ns);

void mrc_nscc_trimmed(struct mrc_nscc *nscc, u32 size, u32 in_flight, u64 now_ns);
void mrc_nscc_lost(struct mrc_nscc *nscc, u32 size);

#endif
