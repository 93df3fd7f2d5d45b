// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/paging.h"
#include "qp/replier.h"
#include "queue/memory.h"

/* A responder has no timeout of its own. It rests until a silent requester speaks again. */
#define PATIENCE_NS		(10 * NSEC_PER_SEC)
#define MAX_PROBE_INTERVAL_NS	(20 * NSEC_PER_MSEC)

static bool offer(struct mrc_channel *channel, u32 psn, u32 *cookie)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	struct mrc_replier *replier = &qp->replier;

	if (psn == replier->next_psn)
		return false;
	if (psn == mrc_reply_at(replier, replier->sending)->end_psn)
		replier->sending++;
	*cookie = replier->sending;
	return true;
}

void mrc_replier_describe(struct mrc_channel *channel, struct mrc_outgoing *packet)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	struct mrc_part *part = &packet->part;
	const struct mrc_reply *reply = mrc_reply_at(&qp->replier, part->cookie);
	bool last = packet->psn + 1 == reply->end_psn;

	/* The slots are needed again well before the requester could have filled them. */
	packet->wants_ack = last && 4 * (part->cookie + 1 - qp->replier.oldest) >= qp->replier.capacity;
	if (reply->atomic) {
		part->header.opcode = MRC_OP_ATOMIC_REPLY;
		part->header.in_turn = qp->kind->heeds_turn;
		part->header.data.operand = reply->result;
		return;
	}
	part->header.opcode = last ? MRC_OP_READ_REPLY_LAST : MRC_OP_READ_REPLY;
	part->message = (struct mrc_buffer){ &qp->accessor, &reply->source, 1,
					     IB_ACCESS_REMOTE_READ };
	part->offset = (packet->psn - reply->first_psn) << mrc_qp_mtu_shift(qp);
	part->payload_size = last ? reply->source.length - part->offset : mrc_qp_mtu(qp);
	packet->alike = last ? 0 : reply->end_psn - packet->psn - 2;
}

static u32 waiting(struct mrc_channel *channel, u32 psn, u32 cookie)
{
	return mrc_qp_of(channel)->replier.next_psn - psn;
}

/* This may be a needless resend, of a READ that is complete and whose key has rightly gone. */
static void unreadable(struct mrc_channel *channel, u32 cookie)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	struct mrc_replier *replier = &qp->replier;

	if (mrc_qp_awaits_page(qp, 0))
		return;
	replier->unreadable = cookie;
	replier->paused_ns = channel->now_ns;
	replier->stream.paused = true;
}

static const struct mrc_source reply_source = {
	.offer = offer,
	.describe = mrc_replier_describe,
	.waiting = waiting,
	.unreadable = unreadable,
	.probe_opcode = MRC_OP_REPLY_PROBE,
	.bursts = true,
	.patient = true,
};

bool mrc_replier_is_in_line(struct mrc_channel *channel)
{
	return mrc_outbound_is_in_line(channel, &mrc_qp_of(channel)->replier.stream);
}

void mrc_replier_init(struct mrc_qp *qp)
{
	struct mrc_replier *replier = &qp->replier;

	replier->capacity = mrc_replier_capacity(qp->config.max_replies);
	replier->next_psn = qp->config.rq_psn;
	mrc_outbound_init(&qp->channel, &replier->stream, &reply_source, qp->config.rq_psn);
}

void mrc_replier_add(struct mrc_qp *qp, const struct mrc_reply *reply)
{
	struct mrc_replier *replier = &qp->replier;
	struct mrc_reply *slot = mrc_reply_at(replier, replier->next);

	if (replier->oldest == replier->next)
		mrc_sender_progress(&replier->stream.sender, qp->channel.now_ns);
	*slot = *reply;
	slot->first_psn = replier->next_psn;
	replier->next_psn += reply->atomic ? 1 : mrc_qp_packets_for(qp, reply->source.length);
	slot->end_psn = replier->next_psn;
	replier->next++;
}

bool mrc_replier_retire(struct mrc_replier *replier)
{
	bool was_full = mrc_replier_full(replier);

	while (replier->oldest != replier->next &&
	       !mrc_psn_before(replier->stream.sender.window.oldest,
			       mrc_reply_at(replier, replier->oldest)->end_psn)) {
		if (replier->sending == replier->oldest)
			replier->sending++;
		if (replier->unreadable == replier->oldest)
			replier->stream.paused = false;
		replier->oldest++;
	}
	return was_full && !mrc_replier_full(replier);
}

bool mrc_replier_run(struct mrc_qp *qp)
{
	struct mrc_replier *replier = &qp->replier;

	if (replier->oldest == replier->next)
		return false;
	if (qp->channel.now_ns - qp->heard_ns > PATIENCE_NS) {
		mrc_sender_stop(&replier->stream.sender);
		return false;
	}
	/* The requester still lacks the reply, by the answer to a probe that left after its key. */
	if (unlikely(replier->stream.paused) && replier->stream.sender.answered_ns > replier->paused_ns)
		mrc_qp_fail_refusing(qp, mrc_reply_at(replier, replier->unreadable)->request_psn,
				     MRC_SYNDROME_ACCESS_ERROR);
	mrc_outbound_send(&qp->channel, &replier->stream);
	if (qp->state == IB_QPS_ERR)
		return false;
	if (!mrc_outbound_is_in_line(&qp->channel, &replier->stream))
		mrc_outbound_watch(&qp->channel, &replier->stream, MAX_PROBE_INTERVAL_NS);
	return true;
}
