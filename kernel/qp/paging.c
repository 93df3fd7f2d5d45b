// SPDX-License-Identifier: GPL-2.0
#include "compat/compat.h"
#include "qp/engine.h"
#include "qp/paging.h"
#include "queue/pager.h"

/* Nobody changes the miss while the channel is paging. */
static void fetch(struct work_struct *work)
{
	struct mrc_qp *qp = container_of(work, struct mrc_qp, paging.work);
	int err = mrc_pager_fault(&qp->paging.miss);

	mrc_qp_lock(qp);
	qp->paging.failed = err && err != -EBUSY && mrc_qp_can_receive(qp);
	qp->channel.paging = false;
	qp->responder.requests.stalled = false;
	qp->requester.replies.stalled = false;
	/* That wait was not the peer's silence. */
	mrc_sender_excuse(&qp->requester.requests.sender, qp->paging.since_ns, ktime_get_ns());
	mrc_qp_unlock(qp);
}

bool mrc_qp_awaits_page(struct mrc_qp *qp, u32 ahead)
{
	struct mrc_miss miss = mrc_key_take_miss();
	struct mrc_paging *paging = &qp->paging;

	if (miss.who != &qp->accessor && miss.who != &qp->recv_accessor)
		return false;
	if (qp->channel.paging)
		return true;
	if (paging->failed && paging->miss.key == miss.key && paging->miss.iova == miss.iova) {
		paging->failed = false;
		return false;
	}
	paging->miss = miss;
	paging->miss.ahead = max(miss.ahead, ahead);
	paging->since_ns = qp->channel.now_ns;
	qp->channel.paging = true;
	mrc_count(qp->net, MRC_COUNT_PAGE_FAULTS);
	queue_work(system_dfl_wq, &paging->work);
	return true;
}

void mrc_paging_init(struct mrc_qp *qp)
{
	INIT_WORK(&qp->paging.work, fetch);
}

void mrc_paging_stop(struct mrc_qp *qp)
{
	cancel_work_sync(&qp->paging.work);
}
