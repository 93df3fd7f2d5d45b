// SPDX-License-Identifier: GPL-2.0
#include <rdma/ib_verbs.h>
#include <rdma/rdma_user_rxe.h>

#include "queue/abi.h"

/* The provider passes a completion's flags on as they are, and the kernel's has another value. */
#define IBV_WC_WITH_INV		BIT(3)

/*
 * ConnectX puts this in the service level of an IPv4 datagram's completion. UCX 1.13 knows no
 * other sign, and would drop the datagram for its destination.
 */
#define SERVICE_LEVEL_FOR_IPV4	2

static_assert(sizeof(struct rxe_sge) == sizeof(struct ib_sge));

u32 mrc_abi_send_size(u32 data_size)
{
	return sizeof(struct rxe_send_wqe) + data_size;
}

u32 mrc_abi_recv_size(u32 max_sges)
{
	return sizeof(struct rxe_recv_wqe) + max_sges * sizeof(struct rxe_sge);
}

static void read_payload(struct mrc_send_wqe *wqe, const struct rxe_dma_info *dma, u32 data_size)
{
	u32 count = READ_ONCE(dma->num_sge);
	u32 length = READ_ONCE(dma->length);

	/* The ibv_wr_*() calls post inline data without the flag, and sum SGEs wrongly. */
	if (!count && length)
		wqe->flags |= IB_SEND_INLINE;

	if (wqe->flags & IB_SEND_INLINE) {
		if (length > data_size) {
			wqe->status = IB_WC_LOC_LEN_ERR;
			return;
		}
		wqe->length = length;
		memcpy(wqe->sges, dma->inline_data, length);
	} else if (count > data_size / sizeof(struct ib_sge)) {
		wqe->status = IB_WC_LOC_QP_OP_ERR;
	} else {
		memcpy(wqe->sges, dma->sge, count * sizeof(struct ib_sge));
		mrc_wqe_set_sges(wqe, count);
	}
}

static void read_binding(struct mrc_binding *binding, const struct rxe_send_wr *request)
{
	u32 window = READ_ONCE(request->wr.mw.mw_rkey);

	binding->iova = READ_ONCE(request->wr.mw.addr);
	binding->length = READ_ONCE(request->wr.mw.length);
	binding->key = (window & ~MRC_KEY_TAG) | (READ_ONCE(request->wr.mw.rkey) & MRC_KEY_TAG);
	binding->region_key = READ_ONCE(request->wr.mw.mr_lkey);
	binding->rights = READ_ONCE(request->wr.mw.access);
}

/* Older kernels' headers lack this member of the request. The provider leaves its length 0. */
static void read_flush(struct mrc_send_wqe *wqe, const struct rxe_send_wqe *shared)
{
	const struct {
		u64 address;
		u32 unused_length;
		u32 key;
		u8 type;
		u8 level;
	} *flush = (const void *)&shared->wr.wr;

	wqe->remote.address = READ_ONCE(flush->address);
	wqe->remote.operand = READ_ONCE(shared->dma.length);
	wqe->remote.key = READ_ONCE(flush->key);
	wqe->immediate = mrc_feth(READ_ONCE(flush->level), READ_ONCE(flush->type));
}

static void read_operation(struct mrc_send_wqe *wqe, const struct rxe_send_wr *request)
{
	switch (wqe->opcode) {
	case IB_WR_ATOMIC_WRITE:
		/* On the wire it is a write, whose aligned words are always stored whole. */
		wqe->remote.address = READ_ONCE(request->wr.rdma.remote_addr);
		wqe->remote.key = READ_ONCE(request->wr.rdma.rkey);
		if (wqe->length != sizeof(u64) || !IS_ALIGNED(wqe->remote.address, sizeof(u64)))
			wqe->status = IB_WC_LOC_QP_OP_ERR;
		break;
	case IB_WR_RDMA_WRITE:
	case IB_WR_RDMA_WRITE_WITH_IMM:
	case IB_WR_RDMA_READ:
		wqe->remote.address = READ_ONCE(request->wr.rdma.remote_addr);
		wqe->remote.key = READ_ONCE(request->wr.rdma.rkey);
		break;
	case IB_WR_ATOMIC_CMP_AND_SWP:
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		wqe->remote.address = READ_ONCE(request->wr.atomic.remote_addr);
		wqe->remote.key = READ_ONCE(request->wr.atomic.rkey);
		mrc_wqe_set_atomic(wqe, READ_ONCE(request->wr.atomic.compare_add),
				   READ_ONCE(request->wr.atomic.swap));
		break;
	case IB_WR_SEND:
	case IB_WR_SEND_WITH_IMM:
		wqe->datagram.qpn = READ_ONCE(request->wr.ud.remote_qpn);
		wqe->datagram.qkey = READ_ONCE(request->wr.ud.remote_qkey);
		break;
	case IB_WR_SEND_WITH_INV:
	case IB_WR_LOCAL_INV:
		wqe->immediate = READ_ONCE(request->ex.invalidate_rkey);
		break;
	case IB_WR_BIND_MW:
		read_binding(&wqe->binding, request);
		break;
	default:
		wqe->status = IB_WC_LOC_QP_OP_ERR;
	}
}

void mrc_abi_read_send(struct mrc_send_wqe *wqe, const void *entry, u32 data_size, u32 *handle)
{
	const struct rxe_send_wqe *shared = entry;

	*wqe = (struct mrc_send_wqe){
		.id = READ_ONCE(shared->wr.wr_id),
		.immediate = be32_to_cpu(READ_ONCE(shared->wr.ex.imm_data)),
		.opcode = min_t(u32, READ_ONCE(shared->wr.opcode), U8_MAX),
		.flags = READ_ONCE(shared->wr.send_flags),
	};
	*handle = READ_ONCE(shared->wr.wr.ud.ah_num);
	if (unlikely(wqe->opcode == IB_WR_FLUSH)) {
		read_flush(wqe, shared);
		return;
	}
	read_payload(wqe, &shared->dma, data_size);
	read_operation(wqe, &shared->wr);
}

void mrc_abi_read_recv(struct mrc_recv_wqe *wqe, const void *entry, u32 max_sges)
{
	const struct rxe_recv_wqe *shared = entry;
	u32 count = READ_ONCE(shared->dma.num_sge);

	/* A request with too many SGEs keeps none, and so fails for its length. */
	wqe->id = READ_ONCE(shared->wr_id);
	wqe->sge_count = count <= max_sges ? count : 0;
	memcpy(wqe->sges, shared->dma.sge, wqe->sge_count * sizeof(struct ib_sge));
	wqe->length = mrc_sges_length(wqe->sges, wqe->sge_count);
}

void mrc_abi_write_recv(void *entry, const struct ib_recv_wr *request)
{
	struct rxe_recv_wqe *shared = entry;

	shared->wr_id = request->wr_id;
	shared->dma.num_sge = request->num_sge;
	memcpy(shared->dma.sge, request->sg_list, request->num_sge * sizeof(struct ib_sge));
}

void mrc_abi_write_completion(void *entry, const struct ib_wc *completion)
{
	bool ipv4_datagram = completion->network_hdr_type == RDMA_NETWORK_IPV4;

	*(struct ib_uverbs_wc *)entry = (struct ib_uverbs_wc){
		.wr_id = completion->wr_id,
		.status = completion->status,
		.opcode = completion->opcode,
		.byte_len = completion->byte_len,
		.sl = ipv4_datagram ? SERVICE_LEVEL_FOR_IPV4 : 0,
		.ex.invalidate_rkey = completion->ex.invalidate_rkey,
		.qp_num = completion->qp->qp_num,
		.src_qp = completion->src_qp,
		.wc_flags = (completion->wc_flags & (IB_WC_GRH | IB_WC_WITH_IMM)) |
			    (completion->wc_flags & IB_WC_WITH_INVALIDATE ? IBV_WC_WITH_INV : 0),
		.port_num = completion->port_num,
	};
}

static struct mminfo describe(const struct mrc_ring *ring)
{
	struct mrc_ring_place place = mrc_ring_place(ring);

	return (struct mminfo){ .offset = place.offset, .size = place.size };
}

static int respond(struct ib_udata *udata, void *response, size_t size)
{
	if (!udata)
		return 0;
	return udata->outlen < size ? -EINVAL : ib_copy_to_udata(udata, response, size);
}

int mrc_abi_respond_handle(struct ib_udata *udata, u32 number)
{
	struct rxe_create_ah_resp response = { .ah_num = number };

	return respond(udata, &response, sizeof(response));
}

/* Resizing is answered in the same form. */
int mrc_abi_respond_cq(struct ib_udata *udata, const struct mrc_ring *ring)
{
	struct rxe_create_cq_resp response = { .mi = describe(ring) };

	return respond(udata, &response, sizeof(response));
}

int mrc_abi_respond_qp(struct ib_udata *udata, const struct mrc_ring *sends,
		       const struct mrc_ring *receives)
{
	struct rxe_create_qp_resp response = {
		.rq_mi = describe(receives),
		.sq_mi = describe(sends),
	};

	return respond(udata, &response, sizeof(response));
}

int mrc_abi_respond_srq(struct ib_udata *udata, const struct mrc_ring *ring)
{
	struct rxe_create_srq_resp response = { .mi = describe(ring) };

	return respond(udata, &response, sizeof(response));
}

/* This command has no response buffer, so it names an address to write to. */
int mrc_abi_respond_srq_resize(struct ib_udata *udata, const struct mrc_ring *ring)
{
	struct mminfo info = describe(ring);
	struct rxe_modify_srq_cmd command;

	if (!udata)
		return 0;
	if (udata->inlen < sizeof(command))
		return -EINVAL;
	if (ib_copy_from_udata(&command, udata, sizeof(command)) ||
	    copy_to_user(u64_to_user_ptr(command.mmap_info_addr), &info, sizeof(info)))
		return -EFAULT;
	return 0;
}
