// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/failure.h"
#include "qp/paging.h"
#include "qp/request.h"
#include "qp/tracker.h"

#define TIMEOUT_UNIT_NS		4096ULL
#define RNR_RETRY_FOR_EVER	7

/* However short its timeout, a QP gives the peer this many tries, each a round trip. */
#define MIN_TRIES		4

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

void mrc_tracker_advance(struct mrc_qp *qp, u32 end)
{
	struct mrc_requester *requester = &qp->requester;

	mrc_sender_progress(&requester->requests.sender, qp->channel.now_ns);
	requester->acked_psn = end;
	requester->rnr = false;
	requester->rnr_count = 0;
	requester->rest_until_ns = 0;
}

bool mrc_tracker_executed(struct mrc_qp *qp, u32 end)
{
	if (!mrc_psn_before(qp->requester.acked_psn, end))
		return true;
	if (!mrc_outbound_ack(&qp->channel, &qp->requester.requests, end))
		return false;
	mrc_tracker_advance(qp, end);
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

struct mrc_send_wqe *mrc_tracker_awaiting(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;

	for (; requester->replying != requester->started; requester->replying++) {
		struct mrc_send_wqe *wqe = mrc_send_wqe(&qp->sends, requester->replying);

		if (mrc_request_has_reply(wqe) && !wqe->replied)
			return wqe;
	}
	return NULL;
}

enum ib_wc_status mrc_tracker_store_reply(struct mrc_qp *qp, struct mrc_send_wqe *wqe, u32 offset,
					  const struct mrc_packet *packet)
{
	struct mrc_buffer buffer = mrc_request_buffer(qp, wqe);
	u32 left = wqe->length - offset;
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
	if (!stored)
		return IB_WC_LOC_PROT_ERR;
	wqe->replied = last;
	qp->requester.awaited_replies -= last;
	return IB_WC_SUCCESS;
}

static bool take_reply(struct mrc_channel *channel, const struct mrc_packet *packet)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	struct mrc_requester *requester = &qp->requester;
	struct mrc_send_wqe *wqe = mrc_tracker_awaiting(qp);
	enum ib_wc_status status;

	if (!wqe || !mrc_tracker_executed(qp, wqe->end_psn)) {
		mrc_qp_fail_with_event(qp, MRC_QP_ERROR_PROTOCOL, IB_EVENT_QP_FATAL);
		return false;
	}
	status = mrc_tracker_store_reply(qp, wqe, requester->replies.message.offset, packet);
	if (status == IB_WC_LOC_PROT_ERR && mrc_qp_awaits_page(qp, 0))
		return false;
	if (status) {
		mrc_qp_fail_request(qp, requester->replying, status);
		mrc_tracker_complete(qp);
		return false;
	}
	mrc_sender_progress(&requester->requests.sender, qp->channel.now_ns);
	if (!requester->rnr)
		requester->rest_until_ns = 0;
	requester->replies.message.room = wqe->length;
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

/* InfiniBand's codes 1, 2, 3, 4, 5, ... are 10, 20, 30, 40, 60, ... us, and 0 is the longest. */
static u64 rnr_delay_ns(unsigned int code)
{
	code = code ?: 32;
	if (code == 1)
		return 10 * NSEC_PER_USEC;
	return (u64)(code % 2 ? 15 : 10) * NSEC_PER_USEC << code / 2;
}

void mrc_tracker_not_ready(struct mrc_qp *qp, u32 index, unsigned int delay_code)
{
	struct mrc_requester *requester = &qp->requester;

	if (requester->rnr && requester->rest_until_ns)
		return;
	if (qp->config.rnr_retry != RNR_RETRY_FOR_EVER &&
	    requester->rnr_count++ >= qp->config.rnr_retry) {
		mrc_qp_fail_request(qp, index, IB_WC_RNR_RETRY_EXC_ERR);
		return;
	}
	requester->rnr = true;
	requester->rest_until_ns = qp->channel.now_ns + rnr_delay_ns(delay_code);
}

bool mrc_tracker_rests(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;

	if (qp->channel.now_ns < requester->rest_until_ns) {
		mrc_channel_wake_at(&qp->channel, requester->rest_until_ns);
		return true;
	}
	requester->rest_until_ns = 0;
	mrc_sender_progress(&requester->requests.sender, qp->channel.now_ns);
	return false;
}

static u64 timeout_ns(const struct mrc_qp *qp)
{
	return qp->config.timeout ? TIMEOUT_UNIT_NS << qp->config.timeout : 0;
}

/* Counting tries too keeps a stall of this host from passing for the peer's silence. */
bool mrc_tracker_runs_out(struct mrc_qp *qp)
{
	const struct mrc_sender *sender = &qp->requester.requests.sender;
	unsigned int tries = qp->config.retry_count + 1;
	u64 end_ns = sender->progress_ns + tries * timeout_ns(qp);

	if (!qp->config.timeout || sender->timeouts <= max_t(u32, tries, MIN_TRIES))
		return false;
	if (qp->channel.now_ns < end_ns) {
		mrc_channel_wake_at(&qp->channel, end_ns);
		return false;
	}
	mrc_tracker_give_up(qp);
	return true;
}

u64 mrc_tracker_longest_wait_ns(const struct mrc_qp *qp)
{
	return min_not_zero(timeout_ns(qp) / 2, (u64)MRC_MAX_PROBE_INTERVAL_NS);
}
