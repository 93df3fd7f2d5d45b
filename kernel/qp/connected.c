// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/connected.h"
#include "qp/requester.h"
#include "qp/responder.h"
#include "qp/tracker.h"

#define REPLY_REST_NS	(250 * NSEC_PER_MSEC)

static void take_feedback(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	enum mrc_nack_verdict verdict = mrc_outbound_feedback(&qp->channel, &qp->requester.requests,
							      packet);

	/* The peer's replies wait for a port, perhaps among thousands that must not all be probed. */
	if (unlikely(packet->header.in_turn) && (packet->traits & MRC_HAS_SETH) &&
	    packet->header.sack.answers_probe && qp->requester.awaited_replies && !qp->requester.rnr)
		qp->requester.rest_until_ns = qp->channel.now_ns + REPLY_REST_NS;
	if (verdict == MRC_NACK_FATAL)
		mrc_qp_fail_request(qp, qp->sends.completed, IB_WC_REM_OP_ERR);
	else if (verdict == MRC_NACK_RESEND && qp->kind->may_resend &&
		 !qp->kind->may_resend(qp, &packet->header))
		mrc_qp_fail_request(qp, qp->sends.completed, IB_WC_RETRY_EXC_ERR);
}

static void handle_for_requester(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	qp->requester.peer_heeds_turn |= packet->header.in_turn;
	if (packet->traits & MRC_IS_SEQUENCED)
		mrc_inbound_data(&qp->channel, &qp->requester.replies, packet);
	else if (packet->traits & MRC_HAS_PETH)
		mrc_inbound_probe(&qp->channel, &qp->requester.replies, packet);
	else if (packet->traits & MRC_HAS_AETH)
		mrc_tracker_ack(qp, &packet->header);
	else
		take_feedback(qp, packet);
}

static void handle_for_responder(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (packet->traits & MRC_IS_SEQUENCED)
		mrc_inbound_data(&qp->channel, &qp->responder.requests, packet);
	else if (packet->traits & MRC_HAS_PETH)
		mrc_inbound_probe(&qp->channel, &qp->responder.requests, packet);
	else if (mrc_outbound_feedback(&qp->channel, &qp->replier.stream, packet) == MRC_NACK_FATAL)
		mrc_qp_fail_with_event(qp, MRC_QP_ERROR_PROTOCOL, IB_EVENT_QP_FATAL);
}

bool mrc_connected_admits(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (!mrc_address_equal(&packet->envelope.source, &qp->config.ends.remote) ||
	    !mrc_address_equal(&packet->envelope.dest, &qp->config.ends.local)) {
		mrc_count_many(qp->net, MRC_COUNT_RX_WRONG_SOURCE, packet->count);
		return false;
	}
	if (unlikely(packet->traits & qp->kind->undefined_traits)) {
		mrc_count(qp->net, MRC_COUNT_RX_MALFORMED);
		return false;
	}
	qp->heard_ns = qp->channel.now_ns;
	return true;
}

static void handle(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	bool from_sender = packet->traits & (MRC_IS_SEQUENCED | MRC_HAS_PETH);
	bool for_responder = from_sender != !!(packet->traits & MRC_IS_REPLY_STREAM);

	if (qp->state == IB_QPS_ERR)
		mrc_responder_repeat_refusal(qp, packet);
	else if (for_responder)
		handle_for_responder(qp, packet);
	else if (mrc_qp_can_send(qp))
		handle_for_requester(qp, packet);
}

bool mrc_connected_receive(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (!qp->channel.peer || packet->traits & MRC_HAS_DETH)
		return false;
	if (mrc_connected_admits(qp, packet))
		handle(qp, packet);
	return true;
}

void mrc_connected_run(struct mrc_qp *qp)
{
	if (mrc_qp_can_receive(qp))
		mrc_responder_run(qp);
	if (mrc_qp_can_send(qp))
		mrc_requester_run(qp);
}
