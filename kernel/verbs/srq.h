/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues. */
#ifndef MRC_VERBS_SRQ_H
#define MRC_VERBS_SRQ_H

#include "queue/recv_queue.h"

struct mrc_srq {
	struct ib_srq ib;
	struct mrc_recv_queue queue;
};

static inline struct mrc_recv_queue *mrc_srq_queue(struct ib_srq *srq)
{
	return &container_of(srq, struct mrc_srq, ib)->queue;
}

#endif
