// SPDX-License-Identifier: GPL-2.0
#include <rdma/uverbs_ioctl.h>

#include "queue/abi.h"
#include "queue/cq.h"
#include "verbs/device.h"
#include "verbs/operations.h"

/* Makes a ring and tells the process, if there is one, where to map it. */
static int offer_ring(struct mrc_ring *ring, u32 depth, struct ib_udata *udata)
{
	int err;

	if (!depth || depth > MRC_MAX_CQES)
		return -EINVAL;
	err = mrc_cq_make_ring(ring, depth, mrc_context_of(udata));
	if (err)
		return err;
	err = mrc_abi_respond_cq(udata, ring);
	if (err)
		mrc_ring_release(ring);
	return err;
}

static int mrc_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *init,
			 struct mrc_create_cq_context *context)
{
	struct mrc_cq *cq = mrc_cq_of(ibcq);
	int err;

	if (init->flags)
		return -EOPNOTSUPP;
	if (!mrc_quota_take(ibcq->device, MRC_QUOTA_CQS))
		return -ENOMEM;
	spin_lock_init(&cq->lock);
	err = offer_ring(&cq->ring, init->cqe, mrc_create_cq_udata(context));
	if (err)
		mrc_quota_return(ibcq->device, MRC_QUOTA_CQS);
	else
		ibcq->cqe = cq->ring.mask;
	return err;
}

static int mrc_resize_cq(struct ib_cq *ibcq, mrc_cq_depth depth, struct ib_udata *udata)
{
	struct mrc_cq *cq = mrc_cq_of(ibcq);
	struct mrc_ring spare;
	int err;

	err = offer_ring(&spare, depth, udata);
	if (err)
		return err;
	err = mrc_ring_replace(&cq->ring, &cq->lock, &spare, depth);
	spin_lock_irq(&cq->lock);
	ibcq->cqe = cq->ring.mask;
	spin_unlock_irq(&cq->lock);
	mrc_ring_release(&spare);
	return err;
}

static int mrc_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	mrc_ring_release(&mrc_cq_of(ibcq)->ring);
	mrc_quota_return(ibcq->device, MRC_QUOTA_CQS);
	return 0;
}

const struct ib_device_ops mrc_cq_ops = {
	.create_cq = mrc_create_cq,
	.destroy_cq = mrc_destroy_cq,
	.poll_cq = mrc_cq_poll,
	.req_notify_cq = mrc_cq_arm,
	.resize_user_cq = mrc_resize_cq,

	INIT_RDMA_OBJ_SIZE(ib_cq, mrc_cq, ib),
};
