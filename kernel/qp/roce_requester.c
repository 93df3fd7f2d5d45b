// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/paging.h"
#include "qp/request.h"
#include "qp/requester.h"
#include "qp/roce_requester.h"
#include "qp/tracker.h"

/* In packets. RoCE has no window, but all that follows a lost packet is sent in vain. */
#define FIRST_WINDOW		64
#define LEAST_WINDOW		4
#define MOST_WINDOW		512

/* Programs choose timeouts of seconds, so those only say when to give up. */
#define SHORTEST_WAIT_NS	(10 * NSEC_PER_MSEC)
#define TIMEOUTS_BEFORE_MOVING	2

/* Of a PSN that a started request has. Resending walks on from where it was. */
static u32 request_at(struct mrc_qp *qp, u32 psn)
{
	const struct mrc_send_queue *sends = &qp->sends;
	u32 index = qp->roce.sending;

	if (index - sends->completed >= qp->requester.started - sends->completed ||
	    mrc_psn_before(psn, mrc_send_wqe(sends, index)->first_psn))
		index = sends->completed;
	while (!mrc_psn_before(psn, mrc_send_wqe(sends, index)->end_psn))
		index++;
	return index;
}

static u8 roce_opcode(const struct mrc_send_wqe *wqe, u8 opcode)
{
	if (wqe->opcode == IB_WR_ATOMIC_WRITE)
		return MRC_OP_ROCE_ATOMIC_WRITE;
	return opcode == MRC_OP_FLUSH ? MRC_OP_ROCE_FLUSH : MRC_ROCE_OP(opcode);
}

static u32 describe(struct mrc_channel *channel, struct mrc_outgoing *packet)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	u32 used = packet->psn - qp->requester.acked_psn;
	struct mrc_part *part = &packet->part;
	const struct mrc_send_wqe *wqe;

	if (used >= qp->roce.window || qp->requester.rnr)
		return 0;
	if (packet->psn != qp->requester.next_psn)
		part->cookie = request_at(qp, packet->psn);
	else if (!mrc_requester_offer(channel, packet->psn, &part->cookie))
		return 0;
	qp->roce.sending = part->cookie;
	wqe = mrc_send_wqe(&qp->sends, part->cookie);
	mrc_requester_describe(channel, packet);
	part->header.opcode = roce_opcode(wqe, part->header.opcode);
	part->header.in_turn = false;
	packet->alike = min(packet->alike, qp->roce.window - used - 1);
	if (wqe->opcode != IB_WR_RDMA_READ)
		return 1;
	/* It asks only for what has not come. */
	part->header.data.length -= part->offset;
	return wqe->end_psn - packet->psn;
}

static const struct mrc_ordered_source source = {
	.describe = describe,
	.unreadable = mrc_requester_unreadable,
	.asks = true,
};

void mrc_roce_requester_init(struct mrc_qp *qp)
{
	u32 psn = qp->config.sq_psn;

	mrc_requester_init(qp, NULL, U32_MAX);
	qp->requester.peer_heeds_turn = true;
	qp->roce.requests = (struct mrc_ordered){ &source, &qp->requester.requests, psn, psn };
	qp->roce.window = FIRST_WINDOW;
}

static void go_back(struct mrc_qp *qp, u32 window)
{
	qp->roce.requests.next = qp->requester.acked_psn;
	qp->roce.window = max_t(u32, window, LEAST_WINDOW);
	qp->roce.gone_back = true;
	qp->roce.timed_ns = 0;
}

/* All before @end is done. */
static void advance(struct mrc_qp *qp, u32 end)
{
	struct mrc_sender *sender = &qp->requester.requests.sender;
	struct mrc_roce *roce = &qp->roce;

	if (!mrc_psn_before(qp->requester.acked_psn, end))
		return;
	if (roce->timed_ns && mrc_psn_before(roce->timed_psn, end)) {
		u32 rtt_ns = mrc_rtt_sample(roce->timed_ns, qp->channel.now_ns);

		sender->loss.rtt_ns = mrc_track_peak(sender->loss.rtt_ns, rtt_ns, 3);
		roce->wait_ns = 0;
		roce->timed_ns = 0;
	}
	roce->credit += end - qp->requester.acked_psn;
	if (roce->credit >= roce->window) {
		roce->credit = 0;
		roce->window += roce->window < MOST_WINDOW;
	}
	if (mrc_psn_before(roce->requests.next, end))
		roce->requests.next = end;
	roce->gone_back = false;
	mrc_tracker_advance(qp, end);
}

/* The peer has executed all before @end. Returns false if a reply that came before that is lost. */
static bool reach(struct mrc_qp *qp, u32 end)
{
	const struct mrc_send_wqe *awaiting = mrc_tracker_awaiting(qp);

	if (!awaiting || !mrc_psn_before(awaiting->first_psn, end)) {
		advance(qp, end);
		return true;
	}
	advance(qp, awaiting->first_psn);
	if (!mrc_psn_before(qp->requester.acked_psn, end))
		return true;
	/* All that was on its way shows the same gap. */
	if (!qp->roce.gone_back)
		go_back(qp, qp->roce.window / 2);
	return false;
}

static void take_reply(struct mrc_qp *qp, const struct mrc_packet *packet, u32 psn)
{
	struct mrc_send_wqe *wqe = mrc_tracker_awaiting(qp);
	u32 end = psn + packet->count, offset;
	enum ib_wc_status status;

	/* An atomic write is answered as an empty READ is. */
	if (!wqe || mrc_psn_before(psn, wqe->first_psn)) {
		advance(qp, psn + 1);
		return;
	}
	if (!reach(qp, psn) || psn != qp->requester.acked_psn)
		return;
	offset = (psn - wqe->first_psn) << mrc_qp_mtu_shift(qp);
	if ((packet->traits & MRC_IS_LAST) ? end != wqe->end_psn :
					     packet->payload_size != packet->count * mrc_qp_mtu(qp))
		status = IB_WC_BAD_RESP_ERR;
	else
		status = mrc_tracker_store_reply(qp, wqe, offset, packet);
	if (status == IB_WC_LOC_PROT_ERR && mrc_qp_awaits_page(qp, 0))
		qp->roce.reply_missed = true;
	else if (status)
		mrc_qp_fail_request(qp, qp->requester.replying, status);
	else
		advance(qp, end);
	mrc_count_many(qp->net, MRC_COUNT_DATA_RECEIVED, packet->count);
}

static void take_nak(struct mrc_qp *qp, u32 psn, u8 syndrome)
{
	bool rnr = (syndrome & MRC_SYNDROME_KIND_MASK) == MRC_SYNDROME_RNR;
	bool reached = reach(qp, psn);
	u32 index;

	if (!mrc_tracker_find(qp, psn, &index))
		return;
	if (!rnr && syndrome != MRC_SYNDROME_SEQUENCE_ERROR) {
		mrc_qp_fail_request(qp, index, mrc_status_of_nak(syndrome));
		return;
	}
	if (!reached || psn != qp->requester.acked_psn || qp->requester.rnr)
		return;
	go_back(qp, qp->roce.window / 2);
	if (rnr)
		mrc_tracker_not_ready(qp, index, syndrome & MRC_SYNDROME_CODE_MASK);
	else
		mrc_count(qp->net, MRC_COUNT_NACKS_RECEIVED);
}

void mrc_roce_take_response(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	u32 psn = mrc_psn_expand(qp->requester.acked_psn, packet->header.psn);
	u8 syndrome = packet->traits & MRC_HAS_AETH ? packet->header.ack.syndrome : 0;

	if (!mrc_psn_before(psn + packet->count - 1, qp->roce.requests.end))
		mrc_count(qp->net, MRC_COUNT_RX_BAD_FEEDBACK);
	else if (syndrome & MRC_SYNDROME_KIND_MASK)
		take_nak(qp, psn, syndrome);
	else if (packet->traits & MRC_IS_REPLY_STREAM)
		take_reply(qp, packet, psn);
	else
		reach(qp, psn + 1);
	/* If it has failed, what went before has still succeeded. */
	if (qp->state == IB_QPS_ERR)
		mrc_tracker_complete(qp);
}

/* The wait stays long until a new packet has been timed, since the round trip may have grown. */
static void watch(struct mrc_qp *qp)
{
	struct mrc_outbound *outbound = &qp->requester.requests;
	struct mrc_sender *sender = &outbound->sender;
	u64 wait_ns = max3((u64)SHORTEST_WAIT_NS, 2ULL * sender->loss.rtt_ns, (u64)qp->roce.wait_ns);
	u64 now_ns = qp->channel.now_ns;

	if (mrc_tracker_runs_out(qp))
		return;
	if (now_ns >= max(sender->progress_ns, sender->probed_ns) + wait_ns) {
		mrc_sender_probe(sender, now_ns);
		outbound->timeouts++;
		mrc_count(qp->net, MRC_COUNT_TIMEOUTS);
		qp->roce.wait_ns = min(2 * wait_ns, mrc_tracker_longest_wait_ns(qp));
		if (sender->timeouts >= TIMEOUTS_BEFORE_MOVING)
			mrc_course_move(&qp->channel, &qp->roce.course, 0);
		go_back(qp, LEAST_WINDOW);
		wait_ns = 0;
	}
	mrc_channel_wake_at(&qp->channel, max(sender->progress_ns, sender->probed_ns) + wait_ns);
}

void mrc_roce_requester_run(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;
	struct mrc_roce *roce = &qp->roce;
	u32 end = roce->requests.end;
	bool held_back;

	if (!mrc_send_queue_peek(&qp->sends, qp->sends.completed))
		return;
	mrc_tracker_complete(qp);
	if (unlikely(qp->channel.paging))
		return;
	if (unlikely(roce->reply_missed)) {
		roce->reply_missed = false;
		go_back(qp, roce->window);
	}
	if (unlikely(requester->rnr)) {
		if (mrc_tracker_rests(qp))
			return;
		requester->rnr = false;
	}
	do {
		held_back = mrc_ordered_send(&qp->channel, &roce->course, &roce->requests);
	} while (mrc_tracker_complete(qp));
	if (!roce->timed_ns && roce->requests.end != end) {
		roce->timed_psn = end;
		roce->timed_ns = qp->channel.now_ns;
	}
	if (qp->sends.completed == requester->started || qp->state == IB_QPS_ERR || qp->channel.paging)
		return;
	/* With nothing on its way, it is not the peer that it waits for. */
	if (held_back && roce->requests.next == requester->acked_psn)
		requester->requests.sender.probed_ns = qp->channel.now_ns;
	watch(qp);
}
