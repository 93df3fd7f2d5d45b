// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/connected.h"
#include "qp/rc.h"
#include "qp/replier.h"
#include "qp/request.h"
#include "qp/requester.h"
#include "qp/responder.h"
#include "qp/tracker.h"

/* UC has no attributes for resending, which it does here. This gives up after 4 s. */
#define UC_TIMEOUT_CODE		17

/* The end of a longer write still waits, since programs poll a message's last byte. */
static bool locate_early(struct mrc_channel *channel, const struct mrc_packet *packet,
			 struct mrc_target *target)
{
	struct mrc_qp *qp = mrc_qp_of(channel);

	return (packet->traits & MRC_IS_WRITE) && packet->payload_size && !packet->header.in_turn &&
	       (packet->traits & (MRC_IS_FIRST | MRC_IS_LAST)) != MRC_IS_LAST &&
	       !qp->responder.refusal &&
	       mrc_responder_locate(qp, packet, IB_ACCESS_RELAXED_ORDERING, target);
}

static void begin_receiving(struct mrc_qp *qp)
{
	static const struct mrc_sink sink = {
		.execute = mrc_responder_execute,
		.locate_early = locate_early,
		.locate_within = mrc_responder_locate_within,
		.is_in_line = mrc_replier_is_in_line,
		.acknowledge = mrc_responder_acknowledge,
		.sack_opcode = MRC_OP_SACK,
		.nack_opcode = MRC_OP_NACK,
		.thrifty = true,
		.numbered = true,
	};

	mrc_responder_init(qp, &sink);
	mrc_peer_note_ours(qp->channel.peer);
}

static void begin_sending(struct mrc_qp *qp)
{
	static const struct mrc_source source = {
		.offer = mrc_requester_offer,
		.describe = mrc_requester_describe,
		.waiting = mrc_requester_waiting,
		.unreadable = mrc_requester_unreadable,
		.probe_opcode = MRC_OP_PROBE,
		.may_stamp = true,
		.bursts = true,
		.patient = true,
	};

	mrc_requester_init(qp, &source, U32_MAX);
}

static void take_nak(struct mrc_qp *qp, u32 psn, const struct mrc_ack *nak)
{
	u32 index;

	if (!mrc_tracker_find(qp, psn, &index) || !mrc_tracker_executed(qp, psn))
		return;
	if ((nak->syndrome & MRC_SYNDROME_KIND_MASK) != MRC_SYNDROME_RNR)
		mrc_qp_fail_request(qp, index, mrc_status_of_nak(nak->syndrome));
	else if (psn == qp->requester.acked_psn)
		mrc_tracker_not_ready(qp, index, nak->syndrome & MRC_SYNDROME_CODE_MASK);
	mrc_tracker_complete(qp);
}

/* Probes a silent or unready peer. Posting a receive wakes nothing there, so a probe ends a rest. */
static void watch(struct mrc_qp *qp)
{
	struct mrc_outbound *requests = &qp->requester.requests;

	if (unlikely(qp->requester.rest_until_ns)) {
		if (mrc_tracker_rests(qp))
			return;
		mrc_outbound_probe(&qp->channel, requests);
	}
	if (!mrc_tracker_runs_out(qp))
		mrc_outbound_watch(&qp->channel, requests, mrc_tracker_longest_wait_ns(qp));
}

const struct mrc_qp_kind mrc_rc_kind = {
	.receive = mrc_connected_receive,
	.run = mrc_connected_run,
	.opcodes = MRC_WITHOUT_REPLIES | MRC_WITH_REPLIES,
	.connected = true,
	.begin_receiving = begin_receiving,
	.begin_sending = begin_sending,
	.take_nak = take_nak,
	.watch = watch,
	.undefined_traits = MRC_IS_ROCE,
	.replies = true,
	.heeds_turn = true,
};

const struct mrc_qp_kind mrc_uc_kind = {
	.receive = mrc_connected_receive,
	.run = mrc_connected_run,
	.initial = { .timeout = UC_TIMEOUT_CODE, .retry_count = MRC_MAX_RETRIES },
	.opcodes = MRC_WITHOUT_REPLIES,
	.connected = true,
	.begin_receiving = begin_receiving,
	.begin_sending = begin_sending,
	.take_nak = take_nak,
	.watch = watch,
	.undefined_traits = MRC_IS_ROCE,
	.discards = true,
	.heeds_turn = true,
};
