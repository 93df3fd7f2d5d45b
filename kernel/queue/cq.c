// SPDX-License-Identifier: GPL-2.0
#include "queue/abi.h"
#include "queue/cq.h"

int mrc_cq_make_ring(struct mrc_ring *ring, u32 depth, struct ib_ucontext *context)
{
	return mrc_ring_init(ring, depth,
			     context ? sizeof(struct ib_uverbs_wc) : sizeof(struct ib_wc), context);
}

static void report_overflow(struct mrc_cq *cq)
{
	struct ib_event event = {
		.device = cq->ib.device,
		.element.cq = &cq->ib,
		.event = IB_EVENT_CQ_ERR,
	};

	if (cq->ib.event_handler)
		cq->ib.event_handler(&event, cq->ib.cq_context);
}

/* Returns whether the completion calls for an event. */
static bool store(struct mrc_cq *cq, void *entry, const struct ib_wc *completion, bool solicited)
{
	if (cq->ring.mapping)
		mrc_abi_write_completion(entry, completion);
	else
		*(struct ib_wc *)entry = *completion;
	mrc_ring_publish(&cq->ring);

	if (!(cq->armed & IB_CQ_NEXT_COMP) && !(cq->armed && (solicited || completion->status)))
		return false;
	cq->armed = 0;
	return true;
}

bool mrc_cq_post(struct mrc_cq *cq, const struct ib_wc *completion, bool solicited)
{
	unsigned long flags;
	void *entry;
	bool tell;

	spin_lock_irqsave(&cq->lock, flags);
	entry = mrc_ring_reserve(&cq->ring);
	if (likely(entry)) {
		tell = store(cq, entry, completion, solicited);
	} else {
		tell = !cq->overflowed;
		cq->overflowed = true;
	}
	spin_unlock_irqrestore(&cq->lock, flags);

	if (tell && !entry)
		report_overflow(cq);
	else if (tell && cq->ib.comp_handler)
		cq->ib.comp_handler(&cq->ib, cq->ib.cq_context);
	return entry;
}

int mrc_cq_poll(struct ib_cq *ibcq, int room, struct ib_wc *completions)
{
	struct mrc_cq *cq = mrc_cq_of(ibcq);
	unsigned long flags;
	int count, i;

	spin_lock_irqsave(&cq->lock, flags);
	/* mrc_ring_reserve() keeps @consumed level with the shared index, so both can use it. */
	count = cq->ring.mapping ? 0 : min_t(int, room, mrc_ring_count(&cq->ring));
	for (i = 0; i < count; i++) {
		completions[i] = *(struct ib_wc *)mrc_ring_entry(&cq->ring, cq->ring.consumed);
		mrc_ring_consume(&cq->ring, 1);
	}
	spin_unlock_irqrestore(&cq->lock, flags);
	return count;
}

int mrc_cq_arm(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct mrc_cq *cq = mrc_cq_of(ibcq);
	unsigned long irq_flags;
	bool missed;

	spin_lock_irqsave(&cq->lock, irq_flags);
	cq->armed |= flags & IB_CQ_SOLICITED_MASK;
	missed = (flags & IB_CQ_REPORT_MISSED_EVENTS) && mrc_ring_count(&cq->ring);
	spin_unlock_irqrestore(&cq->lock, irq_flags);
	return missed;
}
