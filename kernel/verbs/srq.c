// SPDX-License-Identifier: GPL-2.0
#include "queue/abi.h"
#include "verbs/device.h"
#include "verbs/operations.h"
#include "verbs/srq.h"

static bool depth_is_valid(u32 depth)
{
	return depth && depth <= MRC_MAX_WRS;
}

static int mrc_query_srq(struct ib_srq *srq, struct ib_srq_attr *attr)
{
	struct mrc_recv_queue *queue = mrc_srq_queue(srq);
	unsigned long flags;

	spin_lock_irqsave(&queue->lock, flags);
	attr->max_wr = queue->ring.mask;
	attr->max_sge = queue->max_sges;
	attr->srq_limit = queue->limit;
	spin_unlock_irqrestore(&queue->lock, flags);
	return 0;
}

static int mrc_destroy_srq(struct ib_srq *srq, struct ib_udata *udata)
{
	mrc_ring_release(&mrc_srq_queue(srq)->ring);
	mrc_quota_return(srq->device, MRC_QUOTA_SRQS);
	return 0;
}

static int mrc_create_srq(struct ib_srq *srq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct mrc_recv_queue *queue = mrc_srq_queue(srq);
	int err;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	if (!depth_is_valid(init->attr.max_wr) || init->attr.max_sge > MRC_MAX_SGES)
		return -EINVAL;
	if (!mrc_quota_take(srq->device, MRC_QUOTA_SRQS))
		return -ENOMEM;
	queue->srq = srq;
	err = mrc_recv_queue_init(queue, srq->pd, init->attr.max_wr, init->attr.max_sge,
				  mrc_context_of(udata));
	if (!err)
		err = mrc_abi_respond_srq(udata, &queue->ring);
	if (!err)
		return mrc_query_srq(srq, &init->attr);
	mrc_destroy_srq(srq, udata);
	return err;
}

static int resize(struct mrc_recv_queue *queue, u32 depth, struct ib_udata *udata)
{
	struct mrc_ring spare;
	int err;

	if (!depth_is_valid(depth))
		return -EINVAL;
	err = mrc_ring_init(&spare, depth, mrc_abi_recv_size(queue->max_sges),
			    mrc_context_of(udata));
	if (err)
		return err;
	err = mrc_abi_respond_srq_resize(udata, &spare) ?:
	      mrc_ring_replace(&queue->ring, &queue->lock, &spare, depth);
	mrc_ring_release(&spare);
	return err;
}

static int mrc_modify_srq(struct ib_srq *srq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
			  struct ib_udata *udata)
{
	struct mrc_recv_queue *queue = mrc_srq_queue(srq);
	struct ib_srq_attr now;
	unsigned long flags;
	int err;

	mrc_query_srq(srq, &now);
	if ((mask & IB_SRQ_LIMIT ? attr : &now)->srq_limit >
	    (mask & IB_SRQ_MAX_WR ? attr : &now)->max_wr)
		return -EINVAL;
	err = mask & IB_SRQ_MAX_WR ? resize(queue, attr->max_wr, udata) : 0;
	if (err || !(mask & IB_SRQ_LIMIT))
		return err;
	spin_lock_irqsave(&queue->lock, flags);
	queue->limit = attr->srq_limit;
	spin_unlock_irqrestore(&queue->lock, flags);
	return 0;
}

static int mrc_post_srq_recv(struct ib_srq *srq, const struct ib_recv_wr *request,
			     const struct ib_recv_wr **refused)
{
	return mrc_recv_queue_post(mrc_srq_queue(srq), request, refused);
}

const struct ib_device_ops mrc_srq_ops = {
	.create_srq = mrc_create_srq,
	.destroy_srq = mrc_destroy_srq,
	.modify_srq = mrc_modify_srq,
	.post_srq_recv = mrc_post_srq_recv,
	.query_srq = mrc_query_srq,

	INIT_RDMA_OBJ_SIZE(ib_srq, mrc_srq, ib),
};
