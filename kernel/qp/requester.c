// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/paging.h"
#include "qp/request.h"
#include "qp/requester.h"
#include "qp/tracker.h"

static bool is_write(const struct mrc_send_wqe *wqe)
{
	return wqe->opcode == IB_WR_RDMA_WRITE || wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM ||
	       wqe->opcode == IB_WR_ATOMIC_WRITE;
}

static bool is_local(const struct mrc_send_wqe *wqe)
{
	return wqe->opcode == IB_WR_LOCAL_INV || wqe->opcode == IB_WR_BIND_MW ||
	       wqe->opcode == IB_WR_REG_MR;
}

static bool has_immediate(const struct mrc_send_wqe *wqe)
{
	return wqe->opcode == IB_WR_SEND_WITH_IMM || wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM;
}

static bool takes_receive(const struct mrc_send_wqe *wqe)
{
	return is_write(wqe) ? has_immediate(wqe) : !mrc_request_has_reply(wqe);
}

static bool must_wait(const struct mrc_qp *qp, const struct mrc_send_wqe *wqe)
{
	const struct mrc_requester *requester = &qp->requester;

	if ((wqe->flags & IB_SEND_FENCE) && requester->awaited_replies)
		return true;
	/*
	 * An earlier request may yet need the key, for a resend or a reply. An atomic write
	 * must follow the others even in a region that takes writes on arrival.
	 */
	if (wqe->opcode == IB_WR_LOCAL_INV || wqe->opcode == IB_WR_ATOMIC_WRITE)
		return requester->started != qp->sends.completed;
	/* With a limit of 0 it does not wait for ever, but fails its check. */
	if (wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM &&
	    requester->immediates >= max(requester->max_immediates, 1U))
		return true;
	if (is_write(wqe))
		return requester->barriers && !requester->peer_heeds_turn;
	return mrc_request_has_reply(wqe) &&
	       requester->awaited_replies >= max_t(u8, qp->config.max_reads, 1);
}

static enum ib_wc_status run_local(const struct mrc_qp *qp, const struct mrc_send_wqe *wqe)
{
	if (wqe->opcode == IB_WR_BIND_MW)
		return mrc_key_bind(&qp->accessor, &wqe->binding) ? IB_WC_SUCCESS :
								    IB_WC_MW_BIND_ERR;
	if (wqe->opcode == IB_WR_REG_MR ? mrc_key_register(&qp->accessor, &wqe->binding) :
					  mrc_key_invalidate(&qp->accessor, wqe->immediate))
		return IB_WC_SUCCESS;
	return IB_WC_LOC_QP_OP_ERR;
}

static enum ib_wc_status check(const struct mrc_qp *qp, struct mrc_send_wqe *wqe)
{
	struct mrc_buffer buffer = mrc_request_buffer(qp, wqe);

	if (!mrc_request_suits(qp, wqe) ||
	    (wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM && !qp->requester.max_immediates) ||
	    (mrc_request_has_reply(wqe) && (wqe->flags & IB_SEND_INLINE)))
		return IB_WC_LOC_QP_OP_ERR;
	if (mrc_request_is_atomic(wqe)) {
		if (wqe->length < sizeof(u64))
			return IB_WC_LOC_LEN_ERR;
		wqe->length = sizeof(u64);
	}
	return mrc_buffer_check(&buffer) ? IB_WC_SUCCESS : IB_WC_LOC_PROT_ERR;
}

static void number_packets(struct mrc_qp *qp, struct mrc_send_wqe *wqe)
{
	struct mrc_requester *requester = &qp->requester;

	requester->sending = requester->started;
	requester->next_psn += mrc_request_has_reply(wqe) && !qp->kind->shares_psns ?
			       1 : mrc_qp_packets_for(qp, wqe->length);
	requester->awaited_replies += mrc_request_has_reply(wqe);
	requester->barriers += mrc_request_is_barrier(wqe);
	requester->immediates += wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM;
	wqe->msn = ++requester->msn;
	if (takes_receive(wqe))
		wqe->receive_msn = ++requester->receive_msn;
}

/* A faulty request is never started. It fails the QP when those before it are complete. */
static bool start_next(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;
	struct mrc_send_wqe *wqe;

	if (qp->state != IB_QPS_RTS)
		return false;
	wqe = mrc_send_queue_peek(&qp->sends, requester->started);
	if (!wqe || wqe->status || must_wait(qp, wqe))
		return false;
	wqe->status = is_local(wqe) ? run_local(qp, wqe) : check(qp, wqe);
	if (wqe->status)
		return false;

	if (requester->started == qp->sends.completed)
		mrc_sender_progress(&requester->requests.sender, qp->channel.now_ns);
	wqe->first_psn = requester->next_psn;
	if (is_local(wqe))
		qp->channel.budget--;
	else
		number_packets(qp, wqe);
	wqe->end_psn = requester->next_psn;
	requester->started++;
	return true;
}

bool mrc_requester_offer(struct mrc_channel *channel, u32 psn, u32 *cookie)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	struct mrc_requester *requester = &qp->requester;

	if (requester->rnr)
		return false;
	while (psn == requester->next_psn)
		if (!start_next(qp))
			return false;
	*cookie = requester->sending;
	return true;
}

static u8 data_opcode(const struct mrc_send_wqe *wqe, bool first, bool last)
{
	/* Writes are numbered in the same order as sends. */
	u8 kind = is_write(wqe) ? MRC_OP_WRITE_FIRST - MRC_OP_SEND_FIRST : 0;

	if (!last)
		return kind + (first ? MRC_OP_SEND_FIRST : MRC_OP_SEND_MIDDLE);
	if (wqe->opcode == IB_WR_SEND_WITH_INV)
		return first ? MRC_OP_SEND_ONLY_INV : MRC_OP_SEND_LAST_INV;
	if (has_immediate(wqe))
		return kind + (first ? MRC_OP_SEND_ONLY_IMM : MRC_OP_SEND_LAST_IMM);
	return kind + (first ? MRC_OP_SEND_ONLY : MRC_OP_SEND_LAST);
}

void mrc_requester_describe(struct mrc_channel *channel, struct mrc_outgoing *packet)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	const struct mrc_send_wqe *wqe = mrc_send_wqe(&qp->sends, packet->part.cookie);
	struct mrc_part *part = &packet->part;
	struct mrc_header *header = &part->header;
	bool last = packet->psn + 1 == wqe->end_psn;

	part->offset = (packet->psn - wqe->first_psn) << mrc_qp_mtu_shift(qp);
	header->data.address = wqe->remote.address + part->offset;
	header->data.key = wqe->remote.key;
	header->data.length = wqe->length;
	header->data.immediate = wqe->immediate;
	header->data.msn = wqe->msn;
	header->data.receive_msn = wqe->receive_msn;

	packet->has_reply = mrc_request_has_reply(wqe);
	if (wqe->opcode == IB_WR_RDMA_READ) {
		header->opcode = MRC_OP_READ;
	} else if (wqe->opcode == IB_WR_FLUSH) {
		header->opcode = MRC_OP_FLUSH;
		header->data.length = wqe->remote.operand;
	} else if (mrc_request_is_atomic(wqe)) {
		header->opcode = wqe->opcode == IB_WR_ATOMIC_CMP_AND_SWP ? MRC_OP_COMPARE_SWAP :
									   MRC_OP_FETCH_ADD;
		header->data.operand = wqe->remote.operand;
		header->data.compare = wqe->remote.compare;
	} else {
		header->opcode = data_opcode(wqe, !part->offset, last);
		header->solicited = last && takes_receive(wqe) && (wqe->flags & IB_SEND_SOLICITED);
		header->in_turn = is_write(wqe) && qp->requester.barriers;
		part->message = mrc_request_buffer(qp, wqe);
		part->payload_size = last ? wqe->length - part->offset : mrc_qp_mtu(qp);
		packet->alike = part->offset && !last ? wqe->end_psn - packet->psn - 2 : 0;
		packet->wants_ack = last && (qp->signal_all || (wqe->flags & IB_SEND_SIGNALED));
	}
}

/* Requests that have not been read yet are taken to be as long as this one. */
u32 mrc_requester_waiting(struct mrc_channel *channel, u32 psn, u32 cookie)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	const struct mrc_send_wqe *wqe = mrc_send_wqe(&qp->sends, cookie);
	u64 later = mrc_send_queue_count_from(&qp->sends, cookie + 1);

	return min_t(u64, wqe->end_psn - psn + later * (wqe->end_psn - wqe->first_psn), U32_MAX);
}

void mrc_requester_unreadable(struct mrc_channel *channel, u32 cookie)
{
	if (!mrc_qp_awaits_page(mrc_qp_of(channel), 0))
		mrc_qp_fail_request(mrc_qp_of(channel), cookie, IB_WC_LOC_PROT_ERR);
}

void mrc_requester_init(struct mrc_qp *qp, const struct mrc_source *source, u32 max_immediates)
{
	qp->requester.max_immediates = max_immediates;
	mrc_outbound_init(&qp->channel, &qp->requester.requests, source, qp->config.sq_psn);
	mrc_tracker_init(qp);
}

/* Whether something that has no packet to ask with is waiting for those already sent. */
static bool is_held_up(const struct mrc_qp *qp)
{
	const struct mrc_send_queue *sends = &qp->sends;
	u32 started = qp->requester.started;

	return started != sends->completed && qp->state != IB_QPS_ERR &&
	       (started != sends->fetched || qp->state == IB_QPS_SQD ||
		is_local(mrc_send_wqe(sends, started - 1)));
}

void mrc_requester_run(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;

	if (!mrc_send_queue_peek(&qp->sends, qp->sends.completed) && !requester->replies.sack_due)
		return;
	mrc_inbound_execute_held(&qp->channel, &requester->replies);
	mrc_tracker_complete(qp);
	do {
		mrc_outbound_send(&qp->channel, &requester->requests);
	} while (mrc_tracker_complete(qp));
	if (requester->requests.unasked && is_held_up(qp))
		mrc_outbound_probe(&qp->channel, &requester->requests);
	mrc_inbound_report(&qp->channel, &requester->replies);
	if (qp->sends.completed != requester->started && qp->state != IB_QPS_ERR &&
	    !qp->channel.paging && !mrc_outbound_is_in_line(&qp->channel, &requester->requests))
		qp->kind->watch(qp);
}
