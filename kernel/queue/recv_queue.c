// SPDX-License-Identifier: GPL-2.0
#include "queue/abi.h"
#include "queue/recv_queue.h"

int mrc_recv_queue_init(struct mrc_recv_queue *queue, const struct ib_pd *pd, u32 depth,
			u32 max_sges, struct ib_ucontext *context)
{
	spin_lock_init(&queue->lock);
	queue->pd = pd;
	queue->max_sges = max(max_sges, 1U);
	return mrc_ring_init(&queue->ring, depth, mrc_abi_recv_size(queue->max_sges), context);
}

static int post_one(struct mrc_recv_queue *queue, const struct ib_recv_wr *request)
{
	void *entry;

	if (queue->ring.mapping || (u32)request->num_sge > queue->max_sges)
		return -EINVAL;
	entry = mrc_ring_reserve(&queue->ring);
	if (!entry)
		return -ENOMEM;
	mrc_abi_write_recv(entry, request);
	mrc_ring_publish(&queue->ring);
	return 0;
}

int mrc_recv_queue_post(struct mrc_recv_queue *queue, const struct ib_recv_wr *request,
			const struct ib_recv_wr **refused)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&queue->lock, flags);
	for (; request && !err; request = request->next) {
		err = post_one(queue, request);
		if (err)
			*refused = request;
	}
	spin_unlock_irqrestore(&queue->lock, flags);
	return err;
}

static void report_limit(struct ib_srq *srq)
{
	struct ib_event event = {
		.device = srq->device,
		.element.srq = srq,
		.event = IB_EVENT_SRQ_LIMIT_REACHED,
	};

	if (srq->event_handler)
		srq->event_handler(&event, srq->srq_context);
}

bool mrc_recv_queue_take(struct mrc_recv_queue *queue, struct mrc_recv_wqe *wqe)
{
	struct mrc_ring *ring = &queue->ring;
	bool below_limit = false;
	unsigned long flags;
	u32 count;

	spin_lock_irqsave(&queue->lock, flags);
	count = mrc_ring_count(ring);
	if (count) {
		mrc_abi_read_recv(wqe, mrc_ring_entry(ring, ring->consumed), queue->max_sges);
		mrc_ring_consume(ring, 1);
		below_limit = count - 1 < queue->limit;
	}
	if (below_limit)
		queue->limit = 0;
	spin_unlock_irqrestore(&queue->lock, flags);

	if (below_limit)
		report_limit(queue->srq);
	return count;
}

void mrc_recv_queue_discard(struct mrc_recv_queue *queue)
{
	unsigned long flags;

	spin_lock_irqsave(&queue->lock, flags);
	mrc_ring_consume(&queue->ring, mrc_ring_count(&queue->ring));
	spin_unlock_irqrestore(&queue->lock, flags);
}
