// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/connected.h"
#include "qp/ocp.h"
#include "qp/request.h"
#include "qp/requester.h"
#include "qp/responder.h"
#include "qp/tracker.h"

#define TIMEOUT_UNIT_NS		1024ULL

/* All that a packet shows by itself to be a sound part of a write. */
static bool is_sound_write(const struct mrc_qp *qp, const struct mrc_packet *packet)
{
	u32 length = packet->header.data.length, size = packet->payload_size;
	u32 mtu = mrc_qp_mtu(qp);

	if (!(packet->traits & MRC_IS_WRITE) || size > mtu)
		return false;
	if (!(packet->traits & MRC_IS_LAST))
		return size == mtu && length > (packet->traits & MRC_IS_FIRST ? mtu : 2 * mtu);
	if (packet->traits & MRC_IS_FIRST)
		return size == length;
	return length > mtu && size == (length - 1) % mtu + 1;
}

/*
 * A packet that must be refused waits for its turn, so that the NAK finds all
 * earlier messages finished.
 */
static bool locate_on_arrival(struct mrc_channel *channel, const struct mrc_packet *packet,
			      struct mrc_target *target)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	u32 psn = mrc_rx_window_expand(&qp->responder.requests.window, packet->header.psn);
	bool immediate = packet->traits & MRC_HAS_IMM;
	struct mrc_ocp *ocp = &qp->ocp;

	if (!is_sound_write(qp, packet) || !(qp->config.rights & IB_ACCESS_REMOTE_WRITE))
		return false;
	if (immediate && ocp->held_immediates >= ocp->terms.own_immediates) {
		if (!ocp->overflowed || mrc_psn_before(psn, ocp->overflow_psn))
			ocp->overflow_psn = psn;
		ocp->overflowed = true;
		return false;
	}
	if (!mrc_responder_locate(qp, packet, 0, target))
		return false;
	ocp->held_immediates += immediate;
	return true;
}

static bool execute(struct mrc_channel *channel, const struct mrc_packet *packet)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	bool immediate = packet->traits & MRC_HAS_IMM;
	struct mrc_ocp *ocp = &qp->ocp;

	if (!is_sound_write(qp, packet) || (immediate && !ocp->terms.own_immediates) ||
	    (ocp->overflowed && qp->responder.requests.window.next == ocp->overflow_psn)) {
		mrc_responder_refuse(qp, MRC_SYNDROME_INVALID_REQUEST);
		return false;
	}
	/* MRC has no RNR. */
	if (immediate && !mrc_take_receive(qp)) {
		mrc_responder_refuse(qp, MRC_SYNDROME_OPERATION_ERROR);
		return false;
	}
	ocp->held_immediates -= immediate && !packet->skb;
	/* Even within a message: some requesters free their window by nothing else. */
	qp->responder.ack_due |= packet->header.ack_request;
	return mrc_responder_execute(channel, packet);
}

static const struct mrc_sink sink = {
	.execute = execute,
	.locate_early = locate_on_arrival,
	.acknowledge = mrc_responder_acknowledge,
	.sack_opcode = MRC_OP_SACK,
	.nack_opcode = MRC_OP_NACK,
};

static void begin_receiving(struct mrc_qp *qp)
{
	struct mrc_ocp *ocp = &qp->ocp;

	ocp->held_immediates = 0;
	ocp->overflowed = false;
	mrc_responder_init(qp, &sink);
	mrc_rx_window_agree(&qp->responder.requests.window, ocp->terms.own_mpr,
			    ocp->terms.flags & MRC_TERMS_DYNAMIC_MPR);
	qp->responder.requests.window.lenient = ocp->terms.flags & MRC_TERMS_NO_FLOW_CONTROL;
}

/* It is not patient: MRC wants a request for a SACK on the last packet before every pause. */
static const struct mrc_source source = {
	.offer = mrc_requester_offer,
	.describe = mrc_requester_describe,
	.waiting = mrc_requester_waiting,
	.unreadable = mrc_requester_unreadable,
	.probe_opcode = MRC_OP_PROBE,
	.may_stamp = true,
};

static void begin_sending(struct mrc_qp *qp)
{
	const struct mrc_terms *terms = &qp->ocp.terms;

	qp->ocp.waiting_since_ns = 0;
	qp->ocp.retries = 0;
	mrc_requester_init(qp, &source, terms->peer_immediates);
	mrc_sender_agree(&qp->requester.requests.sender, terms->peer_mpr,
			 terms->flags & MRC_TERMS_DYNAMIC_MPR,
			 !(terms->flags & MRC_TERMS_NO_SERVICE_TIME));
	qp->requester.requests.sender.heeds_total = true;
}

static bool has_retry_after(const struct mrc_terms *terms, unsigned int retries)
{
	return terms->doubling_retries == MRC_TERMS_RETRY_FOR_EVER ||
	       retries < terms->linear_retries + terms->doubling_retries;
}

static u64 wait_ns(const struct mrc_terms *terms, unsigned int retries)
{
	unsigned int doublings = retries - min_t(unsigned int, retries, terms->linear_retries);

	return TIMEOUT_UNIT_NS << min_t(unsigned int, terms->timeout + doublings,
					MRC_TERMS_MAX_TIMEOUT);
}

/*
 * Sends the oldest packet again, outside the windows. When all have arrived, that is the
 * latest: only a duplicate makes a responder repeat its transport ACK.
 */
static void retry(struct mrc_qp *qp)
{
	struct mrc_outbound *stream = &qp->requester.requests;
	const struct mrc_tx_window *window = &stream->sender.window;
	u32 psn = mrc_tx_window_empty(window) ? window->next - 1 : window->oldest;

	if (qp->channel.view && window->next != qp->requester.acked_psn)
		mrc_outbound_send_again(&qp->channel, stream, psn);
}

/* One timer and one count for the QP, which any progress starts afresh. */
static void watch(struct mrc_qp *qp)
{
	struct mrc_outbound *stream = &qp->requester.requests;
	struct mrc_ocp *ocp = &qp->ocp;

	if (stream->sender.progress_ns > ocp->waiting_since_ns) {
		ocp->waiting_since_ns = stream->sender.progress_ns;
		ocp->retries = 0;
	}
	if (qp->channel.now_ns >= ocp->waiting_since_ns + wait_ns(&ocp->terms, ocp->retries)) {
		if (!has_retry_after(&ocp->terms, ocp->retries)) {
			mrc_tracker_give_up(qp);
			return;
		}
		ocp->retries += ocp->retries < U8_MAX;
		ocp->waiting_since_ns = qp->channel.now_ns;
		retry(qp);
	}
	mrc_channel_wake_at(&qp->channel,
			    ocp->waiting_since_ns + wait_ns(&ocp->terms, ocp->retries));
	mrc_outbound_watch(&qp->channel, stream, MRC_MAX_PROBE_INTERVAL_NS);
}

/* Counted for each packet, or one trimmed window would use up a QP's retries at once. */
static bool may_resend(const struct mrc_qp *qp, const struct mrc_header *nack)
{
	const struct mrc_tx_window *window = &qp->requester.requests.sender.window;
	u32 psn = mrc_psn_expand(window->oldest, nack->nack.psn);

	return has_retry_after(&qp->ocp.terms, mrc_tx_slot(window, psn)->sends - 1);
}

/* The first request that a NAK's MSN does not show to be finished. */
static u32 first_unfinished(const struct mrc_qp *qp, const struct mrc_ack *nak)
{
	u32 index = qp->sends.completed;

	while (index != qp->requester.started &&
	       (s16)(nak->msn - mrc_send_wqe(&qp->sends, index)->msn) >= 0)
		index++;
	return index;
}

/*
 * The PSN is the cumulative one, or that of a packet which was refused on arrival, while earlier
 * ones may be missing. So the request that failed is the PSN's own, unless that has finished.
 */
static void take_nak(struct mrc_qp *qp, u32 psn, const struct mrc_ack *nak)
{
	u32 unfinished = first_unfinished(qp, nak), failed;

	if (unfinished == qp->requester.started ||
	    (!mrc_tracker_find(qp, psn, &failed) && !mrc_tracker_find(qp, psn + 1, &failed)))
		return;
	if ((s32)(failed - unfinished) < 0)
		failed = unfinished;
	if (!mrc_tracker_executed(qp, mrc_send_wqe(&qp->sends, unfinished)->first_psn))
		return;
	mrc_qp_fail_request(qp, failed, mrc_status_of_nak(nak->syndrome));
	mrc_tracker_complete(qp);
}

/* A switch that trims marks even a packet that is too short to lose anything. */
static bool receive(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	const struct mrc_settings *settings = &qp->net->settings;
	u8 dscp = packet->envelope.traffic_class >> 2;
	struct mrc_packet marked;

	if (likely(!mrc_trim_reason(settings, dscp)) || !(packet->traits & MRC_IS_SEQUENCED) ||
	    dscp == mrc_data_class(settings, qp->channel.class).dscp)
		return mrc_connected_receive(qp, packet);
	marked = *packet;
	marked.trimmed = mrc_trim_reason(settings, dscp);
	if (!packet->trimmed)
		mrc_count_many(qp->net, MRC_COUNT_TRIMMED_RECEIVED, packet->count);
	return mrc_connected_receive(qp, &marked);
}

const struct mrc_qp_kind mrc_ocp_kind = {
	.receive = receive,
	.run = mrc_connected_run,
	.opcodes = MRC_PLAIN_WRITES,
	.connected = true,
	.begin_receiving = begin_receiving,
	.begin_sending = begin_sending,
	.take_nak = take_nak,
	.may_resend = may_resend,
	.watch = watch,
	.undefined_traits = MRC_IS_REPLY_STREAM | MRC_IS_ROCE,
};
