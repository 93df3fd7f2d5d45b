/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A send queue. A process posts into a shared ring, from which each request is
 * copied once. Kernel clients post straight into the copies. Indices run freely.
 *
 * Except for mrc_send_queue_post(), the caller must own the QP.
 */
#ifndef MRC_QUEUE_SEND_QUEUE_H
#define MRC_QUEUE_SEND_QUEUE_H

#include "queue/ring.h"
#include "queue/wqe.h"

struct mrc_send_queue {
	void *wqes;
	u32 stride;
	u32 mask;		/* also the capacity */
	u32 data_size;		/* room for SGEs or inline payload */
	u32 completed;
	u32 fetched;		/* those before this can be read */
	struct mrc_ring ring;	/* all zero for a kernel client */
	const struct ib_pd *pd;
	struct xarray *handles;	/* NULL unless the QP sends datagrams */

	spinlock_t post_lock;	/* serialises kernel clients; taken with interrupts disabled */
	u32 posted;
};

int mrc_send_queue_init(struct mrc_send_queue *queue, const struct ib_pd *pd,
			const struct ib_qp_cap *capacity, struct xarray *handles,
			struct ib_ucontext *context);
void mrc_send_queue_release(struct mrc_send_queue *queue);

int mrc_send_queue_post(struct mrc_send_queue *queue, const struct ib_send_wr *request,
			const struct ib_send_wr **refused);

/* Under RCU. Returns whether it advanced @fetched. */
bool mrc_send_queue_fetch(struct mrc_send_queue *queue);

/* Gives the oldest request's slot back. */
void mrc_send_queue_retire(struct mrc_send_queue *queue);

void mrc_send_queue_discard(struct mrc_send_queue *queue);

static inline struct mrc_send_wqe *mrc_send_wqe(const struct mrc_send_queue *queue, u32 index)
{
	return queue->wqes + (size_t)(index & queue->mask) * queue->stride;
}

/* How many requests have been posted from @index on, which is at most @fetched. */
static inline u32 mrc_send_queue_count_from(const struct mrc_send_queue *queue, u32 index)
{
	return queue->ring.mapping ? mrc_ring_count_from(&queue->ring, index) :
				     READ_ONCE(queue->posted) - index;
}

/* The request at @index, which is at most @fetched, or NULL if it has not been posted. */
static inline struct mrc_send_wqe *mrc_send_queue_peek(struct mrc_send_queue *queue, u32 index)
{
	if (index == queue->fetched && !mrc_send_queue_fetch(queue))
		return NULL;
	return mrc_send_wqe(queue, index);
}

#endif
