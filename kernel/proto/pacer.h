/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rate of a plain RoCE connection, after DCQCN (Zhu and others, SIGCOMM 2015). Each congestion
 * notification cuts it. It then returns towards what it was, and at last creeps beyond that.
 */
#ifndef MRC_PROTO_PACER_H
#define MRC_PROTO_PACER_H

#include "proto/base.h"

/* Neither end acts on congestion more often than this. */
#define MRC_NOTIFY_INTERVAL_NS	50000

/* It starts zeroed. */
struct mrc_pacer {
	u64 ready_ns;		/* when the next frame may leave */
	u64 changed_ns;		/* the rate, last */
	u32 rate_kbps;		/* 0 while it holds nothing back */
	u32 target_kbps;
	u32 line_kbps;
	u32 bytes;		/* since @changed_ns */
	u16 alpha;		/* how common notifications are, in 1024ths */
	u8 steps;		/* since the latest cut; saturates */
};

/* @line_mbps is 0 if it is unknown. */
void mrc_pacer_notify(struct mrc_pacer *pacer, u32 line_mbps, u64 now_ns);

void mrc_pacer_sent(struct mrc_pacer *pacer, u32 bytes, u64 now_ns);

#endif
