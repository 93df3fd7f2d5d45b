// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/failure.h"
#include "qp/request.h"
#include "qp/tracker.h"

static bool is_finished(const struct mrc_requester *requester, const struct mrc_send_wqe *wqe)
{
	if (mrc_request_has_reply(wqe))
		return wqe->replied;
	return !mrc_psn_before(requester->acked_psn, wqe->end_psn);
}

bool mrc_tracker_complete(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;
	struct mrc_send_queue *sends = &qp->sends;
	u32 first = sends->completed;

	while (sends->completed != requester->started) {
		const struct mrc_send_wqe *wqe = mrc_send_wqe(sends, sends->completed);

		if (!is_finished(requester, wqe))
			return sends->completed != first;
		requester->barriers -= mrc_request_is_barrier(wqe);
		requester->immediates -= wqe->opcode == IB_WR_RDMA_WRITE_WITH_IMM;
		if (requester->replying == sends->completed)
			requester->replying++;
		mrc_complete_send(qp, IB_WC_SUCCESS);
	}
	if (sends->completed != sends->fetched && qp->state == IB_QPS_RTS &&
	    mrc_send_wqe(sends, sends->completed)->status)
		mrc_qp_fail_request(qp, sends->completed,
				    mrc_send_wqe(sends, sends->completed)->status);
	return sends->completed != first;
}

bool mrc_tracker_executed(struct mrc_qp *qp, u32 end)
{
	struct mrc_requester *requester = &qp->requester;

	if (!mrc_psn_before(requester->acked_psn, end))
		return true;
	if (!mrc_outbound_ack(&qp->channel, &requester->requests, end))
		return false;
	mrc_sender_progress(&requester->requests.sender, qp->channel.now_ns);
	requester->acked_psn = end;
	requester->rnr = false;
	requester->rnr_count = 0;
	requester->rest_until_ns = 0;
	return true;
}

bool mrc_tracker_find(const struct mrc_qp *qp, u32 psn, u32 *index)
{
	for (*index = qp->sends.completed; *index != qp->requester.started; (*index)++) {
		const struct mrc_send_wqe *wqe = mrc_send_wqe(&qp->sends, *index);

		if (psn - wqe->first_psn < wqe->end_psn - wqe->first_psn)
			return true;
	}
	return false;
}

enum ib_wc_status mrc_status_of_nak(u8 syndrome)
{
	switch (syndrome) {
	case MRC_SYNDROME_INVALID_REQUEST:
		return IB_WC_REM_INV_REQ_ERR;
	case MRC_SYNDROME_ACCESS_ERROR:
		return IB_WC_REM_ACCESS_ERR;
	case MRC_SYNDROME_OPERATION_ERROR:
		return IB_WC_REM_OP_ERR;
	default:
		return IB_WC_BAD_RESP_ERR;
	}
}

void mrc_tracker_ack(struct mrc_qp *qp, const struct mrc_header *header)
{
	struct mrc_requester *requester = &qp->requester;
	u32 psn = mrc_psn_expand(requester->requests.sender.window.oldest, header->psn);

	if (unlikely(!mrc_psn_before(psn, requester->requests.sender.window.next))) {
		mrc_count(qp->net, MRC_COUNT_RX_BAD_FEEDBACK);
		return;
	}
	if (likely(!(header->ack.syndrome & MRC_SYNDROME_KIND_MASK)))
		mrc_tracker_executed(qp, psn + 1);
	else
		qp->kind->take_nak(qp, psn, &header->ack);
}

/* Replies come in the order of their requests. */
static struct mrc_send_wqe *find_awaiting(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;

	for (; requester->replying != requester->started; requester->replying++) {
		struct mrc_send_wqe *wqe = mrc_send_wqe(&qp->sends, requester->replying);

		if (mrc_request_has_reply(wqe) && !wqe->replied)
			return wqe;
	}
	return NULL;
}

static enum ib_wc_status store_reply(struct mrc_qp *qp, const struct mrc_send_wqe *wqe,
				     const struct mrc_packet *packet)
{
	struct mrc_buffer buffer = mrc_request_buffer(qp, wqe);
	u32 offset = qp->requester.replies.message.offset, left = wqe->length - offset;
	bool last = packet->traits & MRC_IS_LAST;
	bool stored;

	if (mrc_request_is_atomic(wqe) != !!(packet->traits & MRC_HAS_RESULT))
		return IB_WC_BAD_RESP_ERR;
	if (mrc_request_is_atomic(wqe))
		stored = mrc_buffer_write(&buffer, 0, &packet->header.data.operand, sizeof(u64));
	else if (last ? packet->payload_size == left : packet->payload_size < left)
		stored = !packet->skb || mrc_buffer_scatter(&buffer, offset, packet);
	else
		return IB_WC_BAD_RESP_ERR;
	return stored ? IB_WC_SUCCESS : IB_WC_LOC_PROT_ERR;
}

static bool take_reply(struct mrc_channel *channel, const struct mrc_packet *packet)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	struct mrc_requester *requester = &qp->requester;
	struct mrc_send_wqe *wqe = find_awaiting(qp);
	enum ib_wc_status status;

	if (!wqe || !mrc_tracker_executed(qp, wqe->end_psn)) {
		mrc_qp_fail_with_event(qp, MRC_QP_ERROR_PROTOCOL, IB_EVENT_QP_FATAL);
		return false;
	}
	status = store_reply(qp, wqe, packet);
	if (status) {
		mrc_qp_fail_request(qp, requester->replying, status);
		mrc_tracker_complete(qp);
		return false;
	}
	mrc_sender_progress(&requester->requests.sender, qp->channel.now_ns);
	if (!requester->rnr)
		requester->rest_until_ns = 0;
	requester->replies.message.room = wqe->length;
	if (packet->traits & MRC_IS_LAST) {
		wqe->replied = true;
		requester->awaited_replies--;
	}
	return true;
}

static bool locate_reply(struct mrc_channel *channel, const struct mrc_packet *packet, u32 offset,
			 struct mrc_target *target)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	const struct mrc_send_wqe *wqe = mrc_send_wqe(&qp->sends, qp->requester.replying);
	struct mrc_buffer buffer = mrc_request_buffer(qp, wqe);

	return mrc_buffer_narrow(&buffer, offset, packet->payload_size, target);
}

static const struct mrc_sink reply_sink = {
	.execute = take_reply,
	.locate_within = locate_reply,
	.sack_opcode = MRC_OP_REPLY_SACK,
	.nack_opcode = MRC_OP_REPLY_NACK,
	.thrifty = true,
};

void mrc_tracker_init(struct mrc_qp *qp)
{
	qp->requester.acked_psn = qp->config.sq_psn;
	qp->requester.replying = qp->sends.completed;
	mrc_inbound_init(&qp->requester.replies, &reply_sink, qp->config.sq_psn);
}

void mrc_tracker_give_up(struct mrc_qp *qp)
{
	mrc_failure_log_silence(qp);
	mrc_qp_fail_request(qp, qp->sends.completed, IB_WC_RETRY_EXC_ERR);
}
