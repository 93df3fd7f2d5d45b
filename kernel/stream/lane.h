/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lanes: where payloads are copied, outside the lock of whoever owns their stream. Each CPU has
 * one, a list of jobs that a NAPI instance runs. A job decides nothing, and stays its owner's to
 * free. All but the first two functions run under RCU with bottom halves disabled.
 */
#ifndef MRC_STREAM_LANE_H
#define MRC_STREAM_LANE_H

#include "fabric/line.h"

/* A stream that moves less than this at a time does so itself. */
#define MRC_LANE_MIN_BYTES	SZ_16K

struct mrc_job {
	/* Returns whether the owner is to hear of it. */
	bool (*run)(struct mrc_job *job);
	struct mrc_bell *bell;
	u32 bytes;

	/* The lane's. */
	bool pending;		/* added, and neither done nor withdrawn */
	unsigned int cpu;
	struct list_head node;
};

int mrc_lanes_init(void);
void mrc_lanes_exit(void);

/* A CPU for the next frame of a plane. */
unsigned int mrc_lane_choose(struct mrc_net *net, unsigned int plane_index);

void mrc_lane_add(unsigned int cpu, struct mrc_job *job);

/* Runs this CPU's jobs if they are many, before their bytes leave the cache. Hold no lock. */
void mrc_lane_catch_up(void);

/* Once it is not, what it did can be seen, and the lane has let go of it. */
static inline bool mrc_job_is_pending(const struct mrc_job *job)
{
	/* Pairs with the lane's release. */
	return smp_load_acquire(&job->pending);
}

/* Takes it back and returns true if it has not begun. Otherwise waits for its end. */
bool mrc_job_withdraw(struct mrc_job *job);

#endif
