/* SPDX-License-Identifier: GPL-2.0 */
/* Receive queues, whether one QP's own or shared. */
#ifndef MRC_QUEUE_RECV_QUEUE_H
#define MRC_QUEUE_RECV_QUEUE_H

#include "queue/ring.h"
#include "queue/wqe.h"

struct mrc_recv_queue {
	spinlock_t lock;	/* guards @ring and @limit; taken with interrupts disabled */
	struct mrc_ring ring;
	u32 limit;		/* an SRQ's; 0 if it is not armed */
	u32 max_sges;
	const struct ib_pd *pd;
	struct ib_srq *srq;	/* NULL for a QP's own */
};

int mrc_recv_queue_init(struct mrc_recv_queue *queue, const struct ib_pd *pd, u32 depth,
			u32 max_sges, struct ib_ucontext *context);

/* For kernel clients. A process writes to the ring, and does not tell us. */
int mrc_recv_queue_post(struct mrc_recv_queue *queue, const struct ib_recv_wr *request,
			const struct ib_recv_wr **refused);

/* Returns false if the queue is empty. */
bool mrc_recv_queue_take(struct mrc_recv_queue *queue, struct mrc_recv_wqe *wqe);

void mrc_recv_queue_discard(struct mrc_recv_queue *queue);

#endif
