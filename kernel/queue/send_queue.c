// SPDX-License-Identifier: GPL-2.0
#include "queue/abi.h"
#include "queue/handle.h"
#include "queue/send_queue.h"

static_assert(MRC_MAX_INLINE == MRC_MAX_SGES * sizeof(struct ib_sge));

int mrc_send_queue_init(struct mrc_send_queue *queue, const struct ib_pd *pd,
			const struct ib_qp_cap *capacity, struct xarray *handles,
			struct ib_ucontext *context)
{
	u32 inline_sges = DIV_ROUND_UP(capacity->max_inline_data, sizeof(struct ib_sge));
	int err;

	spin_lock_init(&queue->post_lock);
	queue->pd = pd;
	queue->handles = handles;
	queue->data_size = max3(capacity->max_send_sge, inline_sges, 1U) * sizeof(struct ib_sge);
	queue->stride = sizeof(struct mrc_send_wqe) + queue->data_size;
	queue->mask = roundup_pow_of_two(capacity->max_send_wr + 1) - 1;
	queue->wqes = kvmalloc_array(queue->mask + 1, queue->stride, GFP_KERNEL_ACCOUNT);
	if (!queue->wqes)
		return -ENOMEM;
	if (!context)
		return 0;
	err = mrc_ring_init(&queue->ring, queue->mask, mrc_abi_send_size(queue->data_size),
			    context);
	if (err)
		kvfree(queue->wqes);
	return err;
}

void mrc_send_queue_release(struct mrc_send_queue *queue)
{
	mrc_ring_release(&queue->ring);
	kvfree(queue->wqes);
}

static int copy_inline(struct mrc_send_wqe *wqe, const struct ib_send_wr *request, u32 room)
{
	int i;

	if (mrc_sges_length(request->sg_list, request->num_sge) > room)
		return -EINVAL;
	for (i = 0; i < request->num_sge; i++) {
		const struct ib_sge *sge = &request->sg_list[i];

		memcpy((u8 *)wqe->sges + wqe->length, mrc_dma_pointer(sge->addr), sge->length);
		wqe->length += sge->length;
	}
	return 0;
}

static int copy_payload(struct mrc_send_wqe *wqe, const struct ib_send_wr *request, u32 room)
{
	if ((u32)request->num_sge > room / sizeof(struct ib_sge))
		return -EINVAL;
	if (wqe->flags & IB_SEND_INLINE)
		return copy_inline(wqe, request, room);
	memcpy(wqe->sges, request->sg_list, request->num_sge * sizeof(struct ib_sge));
	mrc_wqe_set_sges(wqe, request->num_sge);
	return 0;
}

static void copy_registration(struct mrc_binding *binding, const struct ib_reg_wr *request)
{
	binding->iova = request->mr->iova;
	binding->length = request->mr->length;
	binding->block_shift = order_base_2(request->mr->page_size);
	binding->key = request->key;
	binding->rights = request->access;
}

static int copy_operation(struct mrc_send_wqe *wqe, const struct ib_send_wr *request)
{
	switch (request->opcode) {
	case IB_WR_RDMA_WRITE:
	case IB_WR_RDMA_WRITE_WITH_IMM:
	case IB_WR_RDMA_READ:
		wqe->remote.address = rdma_wr(request)->remote_addr;
		wqe->remote.key = rdma_wr(request)->rkey;
		return 0;
	case IB_WR_ATOMIC_CMP_AND_SWP:
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		wqe->remote.address = atomic_wr(request)->remote_addr;
		wqe->remote.key = atomic_wr(request)->rkey;
		mrc_wqe_set_atomic(wqe, atomic_wr(request)->compare_add, atomic_wr(request)->swap);
		return 0;
	case IB_WR_SEND_WITH_INV:
	case IB_WR_LOCAL_INV:
		wqe->immediate = request->ex.invalidate_rkey;
		return 0;
	case IB_WR_REG_MR:
		copy_registration(&wqe->binding, reg_wr(request));
		return 0;
	case IB_WR_SEND:
	case IB_WR_SEND_WITH_IMM:
		return 0;
	default:
		return -EOPNOTSUPP;
	}
}

static bool is_send(const struct mrc_send_wqe *wqe)
{
	return wqe->opcode == IB_WR_SEND || wqe->opcode == IB_WR_SEND_WITH_IMM;
}

static int post_one(struct mrc_send_queue *queue, const struct ib_send_wr *request)
{
	struct mrc_send_wqe *wqe = mrc_send_wqe(queue, queue->posted);
	int err;

	/* Pairs with mrc_send_queue_retire(). */
	if (queue->posted - smp_load_acquire(&queue->completed) == queue->mask)
		return -ENOMEM;
	*wqe = (struct mrc_send_wqe){
		.id = request->wr_id,
		.immediate = be32_to_cpu(request->ex.imm_data),
		.opcode = request->opcode,
		.flags = request->send_flags,
	};
	err = copy_operation(wqe, request);
	/* Clients leave the SGEs of these two unset. */
	if (!err && wqe->opcode != IB_WR_REG_MR && wqe->opcode != IB_WR_LOCAL_INV)
		err = copy_payload(wqe, request, queue->data_size);
	if (err)
		return err;
	if (queue->handles && is_send(wqe)) {
		wqe->datagram.ends = mrc_handle_of(ud_wr(request)->ah)->ends;
		wqe->class = mrc_handle_of(ud_wr(request)->ah)->class;
		wqe->datagram.qpn = ud_wr(request)->remote_qpn;
		wqe->datagram.qkey = ud_wr(request)->remote_qkey;
	}
	/* Pairs with mrc_send_queue_fetch(). */
	smp_store_release(&queue->posted, queue->posted + 1);
	return 0;
}

int mrc_send_queue_post(struct mrc_send_queue *queue, const struct ib_send_wr *request,
			const struct ib_send_wr **refused)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&queue->post_lock, flags);
	for (; request && !err; request = request->next) {
		err = queue->ring.mapping ? -EINVAL : post_one(queue, request);
		if (err)
			*refused = request;
	}
	spin_unlock_irqrestore(&queue->post_lock, flags);
	return err;
}

static void fetch_shared(struct mrc_send_queue *queue)
{
	struct mrc_send_wqe *wqe = mrc_send_wqe(queue, queue->fetched);
	u32 handle;

	if (!mrc_ring_count_from(&queue->ring, queue->fetched) ||
	    queue->fetched - queue->completed == queue->mask)
		return;
	mrc_abi_read_send(wqe, mrc_ring_entry(&queue->ring, queue->fetched++), queue->data_size,
			  &handle);
	if (queue->handles && is_send(wqe) &&
	    !mrc_handle_resolve(queue->handles, queue->pd, handle, &wqe->datagram.ends, &wqe->class))
		wqe->status = IB_WC_LOC_QP_OP_ERR;
}

bool mrc_send_queue_fetch(struct mrc_send_queue *queue)
{
	u32 before = queue->fetched;

	if (queue->ring.mapping)
		fetch_shared(queue);
	else
		queue->fetched = smp_load_acquire(&queue->posted); /* pairs with post_one() */
	return queue->fetched != before;
}

static void retire(struct mrc_send_queue *queue, u32 count)
{
	/* The slots have been read before post_one() may reuse them. */
	smp_store_release(&queue->completed, queue->completed + count);
	if (queue->ring.mapping)
		mrc_ring_consume(&queue->ring, count);
}

void mrc_send_queue_retire(struct mrc_send_queue *queue)
{
	retire(queue, 1);
}

void mrc_send_queue_discard(struct mrc_send_queue *queue)
{
	if (queue->ring.mapping)
		queue->fetched = queue->completed + mrc_ring_count(&queue->ring);
	else
		mrc_send_queue_fetch(queue);
	retire(queue, queue->fetched - queue->completed);
}
