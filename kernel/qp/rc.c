// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/connected.h"
#include "qp/rc.h"
#include "qp/replier.h"
#include "qp/request.h"
#include "qp/requester.h"
#include "qp/responder.h"
#include "qp/tracker.h"

#define TIMEOUT_UNIT_NS		4096ULL
#define RNR_RETRY_FOR_EVER	7

/* However short its timeout, a QP gives the peer this many probes, each a round trip. */
#define MIN_PROBES		4

/* UC has no attributes for resending, which it does here. This gives up after 4 s. */
#define UC_TIMEOUT_CODE		17

#define WITHOUT_REPLIES		(MRC_PLAIN_SENDS | MRC_PLAIN_WRITES | \
				 BIT_ULL(IB_WR_SEND_WITH_INV) | BIT_ULL(IB_WR_ATOMIC_WRITE))
#define WITH_REPLIES		(BIT_ULL(IB_WR_RDMA_READ) | BIT_ULL(IB_WR_ATOMIC_CMP_AND_SWP) | \
				 BIT_ULL(IB_WR_ATOMIC_FETCH_AND_ADD))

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

/* InfiniBand's codes 1, 2, 3, 4, 5, ... are 10, 20, 30, 40, 60, ... us, and 0 is the longest. */
static u64 rnr_delay_ns(unsigned int code)
{
	code = code ?: 32;
	if (code == 1)
		return 10 * NSEC_PER_USEC;
	return (u64)(code % 2 ? 15 : 10) * NSEC_PER_USEC << code / 2;
}

static void not_ready(struct mrc_qp *qp, u32 index, unsigned int delay_code)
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

static void take_nak(struct mrc_qp *qp, u32 psn, const struct mrc_ack *nak)
{
	u32 index;

	if (!mrc_tracker_find(qp, psn, &index) || !mrc_tracker_executed(qp, psn))
		return;
	if ((nak->syndrome & MRC_SYNDROME_KIND_MASK) != MRC_SYNDROME_RNR)
		mrc_qp_fail_request(qp, index, mrc_status_of_nak(nak->syndrome));
	else if (psn == qp->requester.acked_psn)
		not_ready(qp, index, nak->syndrome & MRC_SYNDROME_CODE_MASK);
	mrc_tracker_complete(qp);
}

/* The wait costs no retry. A probe ends it, since posting a receive wakes nothing at the peer. */
static void rest(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;

	if (qp->channel.now_ns < requester->rest_until_ns) {
		mrc_channel_wake_at(&qp->channel, requester->rest_until_ns);
		return;
	}
	requester->rest_until_ns = 0;
	mrc_sender_progress(&requester->requests.sender, qp->channel.now_ns);
	mrc_outbound_probe(&qp->channel, &requester->requests);
}

/* Probes a silent or unready peer, and gives up on it in the end. */
static void watch(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;
	const struct mrc_sender *sender = &requester->requests.sender;
	u64 timeout_ns = qp->config.timeout ? TIMEOUT_UNIT_NS << qp->config.timeout : 0;
	unsigned int tries = qp->config.retry_count + 1;

	if (unlikely(requester->rest_until_ns)) {
		rest(qp);
		if (requester->rest_until_ns)
			return;
	}
	/* Counting probes too keeps a stall of this host from passing for the peer's silence. */
	if (timeout_ns && sender->timeouts > max_t(u32, tries, MIN_PROBES)) {
		if (qp->channel.now_ns - sender->progress_ns >= tries * timeout_ns) {
			mrc_tracker_give_up(qp);
			return;
		}
		mrc_channel_wake_at(&qp->channel, sender->progress_ns + tries * timeout_ns);
	}
	mrc_outbound_watch(&qp->channel, &requester->requests,
			   min_not_zero(timeout_ns / 2, (u64)MRC_MAX_PROBE_INTERVAL_NS));
}

const struct mrc_qp_kind mrc_rc_kind = {
	.receive = mrc_connected_receive,
	.run = mrc_connected_run,
	.opcodes = WITHOUT_REPLIES | WITH_REPLIES,
	.connected = true,
	.begin_receiving = begin_receiving,
	.begin_sending = begin_sending,
	.take_nak = take_nak,
	.watch = watch,
	.replies = true,
	.heeds_turn = true,
};

const struct mrc_qp_kind mrc_uc_kind = {
	.receive = mrc_connected_receive,
	.run = mrc_connected_run,
	.initial = { .timeout = UC_TIMEOUT_CODE, .retry_count = MRC_MAX_RETRIES },
	.opcodes = WITHOUT_REPLIES,
	.connected = true,
	.begin_receiving = begin_receiving,
	.begin_sending = begin_sending,
	.take_nak = take_nak,
	.watch = watch,
	.discards = true,
	.heeds_turn = true,
};
