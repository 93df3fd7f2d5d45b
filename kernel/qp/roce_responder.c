// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/paging.h"
#include "qp/replier.h"
#include "qp/responder.h"
#include "qp/roce_responder.h"

#define NO_PLANE_WAIT_NS	(20 * NSEC_PER_MSEC)

static u32 expected_psn(const struct mrc_qp *qp)
{
	return qp->responder.requests.window.next;
}

static bool is_replying(const struct mrc_roce *roce)
{
	return mrc_psn_before(roce->replies.next, roce->replies_until);
}

static bool draws_reply(const struct mrc_packet *packet)
{
	return !(packet->traits & (MRC_IS_SEND | MRC_IS_WRITE)) ||
	       packet->header.opcode == MRC_OP_ROCE_ATOMIC_WRITE;
}

static struct mrc_ack ack_of(const struct mrc_qp *qp, u8 syndrome)
{
	return (struct mrc_ack){ qp->responder.requests.message.ended & MRC_MSN_MASK, syndrome };
}

static void answer(struct mrc_qp *qp, u32 psn, u8 syndrome)
{
	mrc_course_answer(&qp->channel, &qp->roce.course, psn, ack_of(qp, syndrome));
}

/* The index of the first reply that ends after @psn; that of the next one if there is none. */
static u32 reply_from(const struct mrc_replier *replier, u32 psn)
{
	u32 index = replier->next;

	while (index != replier->oldest &&
	       mrc_psn_before(psn, mrc_reply_at(replier, index - 1)->end_psn))
		index--;
	return index;
}

static u32 describe(struct mrc_channel *channel, struct mrc_outgoing *packet)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	struct mrc_header *header = &packet->part.header;
	const struct mrc_reply *reply;
	bool first, last;

	if (!mrc_psn_before(packet->psn, qp->roce.replies_until))
		return 0;
	packet->part.cookie = reply_from(&qp->replier, packet->psn);
	reply = mrc_reply_at(&qp->replier, packet->part.cookie);
	if (mrc_psn_before(packet->psn, reply->first_psn))
		packet->psn = reply->first_psn;
	mrc_replier_describe(channel, packet);
	first = packet->psn == reply->first_psn || packet->psn == qp->roce.restart_psn;
	last = packet->psn + 1 == reply->end_psn;
	if (reply->atomic)
		header->opcode = MRC_OP_ROCE_ATOMIC_REPLY;
	else if (first)
		header->opcode = last ? MRC_OP_ROCE_READ_ONLY : MRC_OP_ROCE_READ_FIRST;
	else
		header->opcode = last ? MRC_OP_ROCE_READ_LAST : MRC_OP_ROCE_READ_MIDDLE;
	header->ack = ack_of(qp, MRC_SYNDROME_ACK);
	packet->alike = first ? 0 : packet->alike;
	return 1;
}

static void unreadable(struct mrc_channel *channel, u32 cookie)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	const struct mrc_reply *reply = mrc_reply_at(&qp->replier, cookie);
	struct mrc_ordered *replies = &qp->roce.replies;

	if (mrc_qp_awaits_page(qp, 0))
		return;
	/* A needless repeat: the peer had the first, and has since had the key revoked. */
	if (!mrc_psn_before(replies->end, reply->end_psn)) {
		replies->next = reply->end_psn;
		return;
	}
	if (mrc_psn_before(replies->next, reply->first_psn))
		replies->next = reply->first_psn;
	mrc_qp_fail_refusing(qp, replies->next, MRC_SYNDROME_ACCESS_ERROR);
	answer(qp, qp->responder.refused_psn, qp->responder.refusal);
}

static const struct mrc_ordered_source source = { .describe = describe, .unreadable = unreadable };

void mrc_roce_responder_init(struct mrc_qp *qp)
{
	u32 psn = qp->config.rq_psn;

	mrc_responder_init(qp, NULL);
	qp->roce.replies = (struct mrc_ordered){ &source, &qp->replier.stream, psn, psn };
	qp->roce.replies_until = psn;
	qp->roce.ack_psn = psn - 1;
}

/* Has the replies from @psn on sent, up to the end of @reply. */
static void reply_again(struct mrc_roce *roce, u32 psn, const struct mrc_reply *reply)
{
	if (!is_replying(roce) || mrc_psn_before(psn, roce->replies.next)) {
		roce->replies.next = psn;
		roce->restart_psn = psn;
	} else if (mrc_psn_before(reply->end_psn, roce->replies_until)) {
		return;
	}
	roce->replies_until = reply->end_psn;
}

/* A reply is kept for as long as it can be, since its request may come again. */
static bool make_room(struct mrc_qp *qp)
{
	struct mrc_replier *replier = &qp->replier;

	if (mrc_replier_full(replier) &&
	    (!is_replying(&qp->roce) || reply_from(replier, qp->roce.replies.next) != replier->oldest))
		replier->oldest++;
	return !mrc_replier_full(replier);
}

/* Only a write's first packet says where it goes. */
static bool execute_write(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	const struct mrc_data *data = &packet->header.data;
	struct ib_sge *write = &qp->roce.write;
	struct mrc_packet placed;

	if (packet->traits & MRC_IS_FIRST) {
		*write = (struct ib_sge){ data->address, data->length, data->key };
		return mrc_responder_execute(&qp->channel, packet);
	}
	placed = *packet;
	placed.header.data.address = write->addr + qp->responder.requests.message.offset;
	placed.header.data.length = write->length;
	placed.header.data.key = write->lkey;
	return mrc_responder_execute(&qp->channel, &placed);
}

/* Returns how many PSNs it took, or 0 if it was not executed. */
static u32 execute(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	struct mrc_replier *replier = &qp->replier;
	u32 psn = expected_psn(qp);

	if ((packet->traits & (MRC_IS_SEND | MRC_HAS_IMM)) && !mrc_take_receive(qp)) {
		qp->roce.nak_due = MRC_SYNDROME_RNR | qp->config.rnr_timer;
		qp->roce.dropping = true;
		mrc_count(qp->net, MRC_COUNT_RNR_NAKS_SENT);
		return 0;
	}
	if (draws_reply(packet) && !make_room(qp))
		return 0;
	replier->next_psn = psn;
	if (!(packet->traits & MRC_IS_WRITE ? execute_write(qp, packet) :
					      mrc_responder_execute(&qp->channel, packet)))
		return 0;
	if (!draws_reply(packet))
		return packet->count;
	if (packet->traits & MRC_IS_WRITE)
		mrc_replier_add(qp, &(struct mrc_reply){});
	reply_again(&qp->roce, psn, mrc_reply_at(replier, replier->next - 1));
	qp->responder.ack_due = false;
	return replier->next_psn - psn;
}

/* With no reply to send, so that no PSN that is kept ever lags by half of them. */
static void catch_up(struct mrc_qp *qp)
{
	struct mrc_replier *replier = &qp->replier;
	u32 psn = expected_psn(qp);

	qp->roce.replies.next = psn;
	qp->roce.replies.end = psn;
	qp->roce.replies_until = psn;
	while (replier->oldest != replier->next &&
	       psn - mrc_reply_at(replier, replier->oldest)->end_psn > MRC_PSN_MASK / 2)
		replier->oldest++;
}

static void take_next(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	struct mrc_inbound *requests = &qp->responder.requests;
	struct mrc_piece piece = { packet->traits, packet->payload_size, packet->count };
	struct mrc_roce *roce = &qp->roce;
	u32 span = execute(qp, packet);

	/* The fault has outlasted the peer's timeout, and silence would make it blame the plane. */
	if (!span && qp->channel.paging && roce->request_missed)
		roce->nak_due = MRC_SYNDROME_RNR | qp->config.rnr_timer;
	roce->request_missed = !span && qp->channel.paging;
	if (!span)
		return;
	mrc_message_retire(&requests->message, &piece);
	requests->window.next += span;
	if (!is_replying(roce))
		catch_up(qp);
	if (!draws_reply(packet)) {
		qp->responder.ack_due |= packet->header.ack_request;
		roce->ack_psn = requests->window.next - 1;
	}
	roce->nak_due = 0;
	roce->dropping = false;
	roce->repeating = false;
	mrc_count_many(qp->net, MRC_COUNT_DATA_RECEIVED, packet->count);
}

/* If the peer goes back to the same packet twice, our answers are not reaching it. */
static void note_repeat(struct mrc_qp *qp, const struct mrc_packet *packet, u32 psn)
{
	struct mrc_roce *roce = &qp->roce;

	if (roce->repeating && (psn == roce->first_repeated || psn == roce->last_repeated))
		mrc_course_move(&qp->channel, &roce->course, BIT(mrc_path_plane(packet->path)));
	if (!roce->repeating || !mrc_psn_before(roce->last_repeated, psn))
		roce->first_repeated = psn;
	roce->last_repeated = psn;
	roce->repeating = true;
}

static void take_duplicate(struct mrc_qp *qp, const struct mrc_packet *packet, u32 psn)
{
	struct mrc_replier *replier = &qp->replier;
	u32 index = reply_from(replier, psn);

	mrc_count(qp->net, MRC_COUNT_DUPLICATES);
	if (!qp->channel.paging)
		note_repeat(qp, packet, psn);
	/* Our NAK may be what was lost. */
	qp->roce.dropping = false;
	if (!draws_reply(packet))
		qp->responder.ack_due |= packet->header.ack_request;
	else if (index != replier->next &&
		 !mrc_psn_before(psn, mrc_reply_at(replier, index)->first_psn))
		reply_again(&qp->roce, psn, mrc_reply_at(replier, index));
}

static void take(struct mrc_qp *qp, const struct mrc_packet *packet, u32 psn)
{
	if (likely(psn == expected_psn(qp))) {
		take_next(qp, packet);
	} else if (mrc_psn_before(psn, expected_psn(qp))) {
		take_duplicate(qp, packet, psn);
	} else if (!qp->roce.dropping && !qp->roce.request_missed) {
		qp->roce.dropping = true;
		qp->roce.nak_due = MRC_SYNDROME_SEQUENCE_ERROR;
		mrc_count(qp->net, MRC_COUNT_NACKS_SENT);
	}
}

static noinline void take_apart(struct mrc_qp *qp, const struct mrc_packet *run, u32 psn)
{
	struct mrc_packet single;
	unsigned int index;

	for (index = 0; index < run->count; index++) {
		mrc_packet_from_run(&single, run, index);
		take(qp, &single, psn + index);
	}
}

void mrc_roce_take_request(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	u32 psn = mrc_psn_expand(expected_psn(qp), packet->header.psn);

	if (unlikely(qp->state == IB_QPS_ERR)) {
		if (qp->responder.refusal && packet->header.ack_request)
			answer(qp, qp->responder.refused_psn, qp->responder.refusal);
	} else if (packet->count > 1 && mrc_psn_before(psn, expected_psn(qp))) {
		take_apart(qp, packet, psn);
	} else {
		take(qp, packet, psn);
	}
}

/* An answer that overtook a reply would tell the requester that the reply is lost. */
void mrc_roce_responder_run(struct mrc_qp *qp)
{
	struct mrc_responder *responder = &qp->responder;
	struct mrc_roce *roce = &qp->roce;

	if (unlikely(roce->request_missed) && !qp->channel.paging) {
		roce->request_missed = false;
		roce->dropping = true;
		roce->nak_due = roce->nak_due ?: MRC_SYNDROME_SEQUENCE_ERROR;
	}
	if (is_replying(roce))
		mrc_ordered_send(&qp->channel, &roce->course, &roce->replies);
	if (is_replying(roce) || qp->state == IB_QPS_ERR) {
		mrc_channel_wake_at(&qp->channel, qp->channel.now_ns + NO_PLANE_WAIT_NS);
		return;
	}
	if (unlikely(responder->refusal)) {
		mrc_qp_fail_refusing(qp, responder->refused_psn, responder->refusal);
		answer(qp, responder->refused_psn, responder->refusal);
	} else if (unlikely(roce->nak_due)) {
		answer(qp, expected_psn(qp), roce->nak_due);
	} else if (responder->ack_due) {
		answer(qp, roce->ack_psn, MRC_SYNDROME_ACK);
	}
	roce->nak_due = 0;
	responder->ack_due = false;
}
