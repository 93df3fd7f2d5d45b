/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues. */
#ifndef MRC_QUEUE_CQ_H
#define MRC_QUEUE_CQ_H

#include "queue/ring.h"

struct mrc_cq {
	struct ib_cq ib;
	spinlock_t lock;	/* guards all below; taken with interrupts disabled */
	struct mrc_ring ring;
	u8 armed;		/* IB_CQ_SOLICITED, IB_CQ_NEXT_COMP, both or neither */
	bool overflowed;
};

static inline struct mrc_cq *mrc_cq_of(struct ib_cq *cq)
{
	return container_of(cq, struct mrc_cq, ib);
}

/* A ring for @depth completions, in the form that its consumer reads. */
int mrc_cq_make_ring(struct mrc_ring *ring, u32 depth, struct ib_ucontext *context);

/* Returns false if the queue is full, which its owner is told by an event. */
bool mrc_cq_post(struct mrc_cq *cq, const struct ib_wc *completion, bool solicited);

int mrc_cq_poll(struct ib_cq *ibcq, int room, struct ib_wc *completions);
int mrc_cq_arm(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);

#endif
