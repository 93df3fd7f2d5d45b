// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/paging.h"
#include "qp/replier.h"
#include "qp/responder.h"
#include "queue/memory.h"

/* What became of a packet: one of these, or the enum mrc_syndrome that refuses it. */
#define DONE		0
#define NO_RECEIVE	MRC_SYNDROME_RNR
#define NOT_YET		1	/* it waits for a page, or for a slot for its reply */

static struct mrc_message *message_of(struct mrc_qp *qp)
{
	return &qp->responder.requests.message;
}

static void send_ack(struct mrc_qp *qp, u32 psn, u8 syndrome, u16 trigger_path)
{
	struct mrc_header header = {
		.opcode = MRC_OP_ACK,
		.psn = psn & MRC_PSN_MASK,
		.in_turn = qp->kind->heeds_turn,
		.ack = { .msn = message_of(qp)->ended & MRC_MSN_MASK, .syndrome = syndrome },
	};

	mrc_inbound_answer(&qp->channel, &qp->responder.requests, trigger_path, &header);
}

static bool is_well_formed(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	u32 continues = packet->traits & MRC_IS_FIRST ? 0 : packet->traits & MRC_MESSAGE_KINDS;

	if (continues != message_of(qp)->kind)
		return false;
	if (packet->traits & MRC_IS_LAST)
		return packet->payload_size <= mrc_qp_mtu(qp);
	return packet->payload_size == packet->count * mrc_qp_mtu(qp);
}

static void complete_message(struct mrc_qp *qp, const struct mrc_packet *packet, u32 length)
{
	struct ib_wc completion = {
		.opcode = packet->traits & MRC_IS_WRITE ? IB_WC_RECV_RDMA_WITH_IMM : IB_WC_RECV,
		.byte_len = length,
		.src_qp = qp->config.remote_qpn,
	};

	if (packet->traits & MRC_HAS_IMM) {
		completion.wc_flags = IB_WC_WITH_IMM;
		completion.ex.imm_data = cpu_to_be32(packet->header.data.immediate);
	} else if (packet->traits & MRC_HAS_INV) {
		completion.wc_flags = IB_WC_WITH_INVALIDATE;
		completion.ex.invalidate_rkey = packet->header.data.immediate;
	}
	mrc_complete_receive(qp, &completion, packet->header.solicited);
}

static u8 fail_receive(struct mrc_qp *qp, enum ib_wc_status status, u8 syndrome)
{
	mrc_inbound_withdraw_jobs(&qp->responder.requests);
	mrc_fail_receive(qp, status);
	qp->responder.refusal_reported = true;
	return syndrome;
}

/* Of the receive that has been taken. */
static struct mrc_buffer receive_buffer(const struct mrc_qp *qp)
{
	return (struct mrc_buffer){ &qp->recv_accessor, qp->receive->sges, qp->receive->sge_count,
				    IB_ACCESS_LOCAL_WRITE };
}

static u8 execute_send(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	struct mrc_message *message = message_of(qp);
	u64 end = (u64)message->offset + packet->payload_size;
	struct mrc_buffer buffer;

	if (!mrc_take_receive(qp))
		return NO_RECEIVE;
	buffer = receive_buffer(qp);
	message->room = min_t(u64, qp->receive->length, MRC_MAX_MESSAGE);
	if (end > message->room)
		return fail_receive(qp, IB_WC_LOC_LEN_ERR, MRC_SYNDROME_INVALID_REQUEST);
	if (packet->skb && !mrc_buffer_scatter(&buffer, message->offset, packet))
		return mrc_qp_awaits_page(qp, 0) ?
		       NOT_YET : fail_receive(qp, IB_WC_LOC_PROT_ERR, MRC_SYNDROME_OPERATION_ERROR);
	if ((packet->traits & MRC_HAS_INV) &&
	    !mrc_key_invalidate(&qp->accessor, packet->header.data.immediate))
		return fail_receive(qp, IB_WC_LOC_ACCESS_ERR, MRC_SYNDROME_ACCESS_ERROR);
	if (packet->traits & MRC_IS_LAST)
		complete_message(qp, packet, end);
	return DONE;
}

/* The first packet answers for the whole range, so that a refused write changes nothing. */
static struct mrc_target write_target(const struct mrc_qp *qp, const struct mrc_packet *packet,
				      u32 rights)
{
	const struct mrc_data *data = &packet->header.data;
	u32 length = packet->traits & MRC_IS_FIRST ? data->length : packet->payload_size;

	return (struct mrc_target){ &qp->accessor, { data->address, length, data->key }, 0,
				    IB_ACCESS_REMOTE_WRITE | rights };
}

bool mrc_responder_locate(struct mrc_qp *qp, const struct mrc_packet *packet, u32 rights,
			  struct mrc_target *target)
{
	struct mrc_buffer buffer;

	*target = write_target(qp, packet, rights);
	buffer = mrc_target_buffer(target);
	/* A store that may miss its page waits for its turn. */
	return (qp->config.rights & IB_ACCESS_REMOTE_WRITE) && mrc_buffer_check(&buffer) &&
	       !(MRC_PAGED_OPERATIONS &&
		 mrc_key_permits(&qp->accessor, target->sge.lkey, IB_ACCESS_ON_DEMAND));
}

bool mrc_responder_locate_within(struct mrc_channel *channel, const struct mrc_packet *packet,
				 u32 offset, struct mrc_target *target)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	struct mrc_buffer buffer;

	if (qp->responder.discarding || qp->responder.refusal)
		return false;
	if (packet->traits & MRC_IS_WRITE) {
		*target = write_target(qp, packet, 0);
		return qp->config.rights & IB_ACCESS_REMOTE_WRITE;
	}
	buffer = receive_buffer(qp);
	return mrc_buffer_narrow(&buffer, offset, packet->payload_size, target);
}

static bool store_write(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	struct mrc_target target = write_target(qp, packet, 0);
	struct mrc_buffer buffer = mrc_target_buffer(&target);

	if (packet->traits & MRC_IS_LAST)
		return mrc_buffer_scatter_in_order(&buffer, packet);
	return mrc_buffer_scatter(&buffer, 0, packet);
}

static u8 execute_write(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	u64 end = (u64)message_of(qp)->offset + packet->payload_size;
	u32 length = packet->header.data.length;

	if (packet->traits & MRC_IS_LAST ? end != length : end >= length)
		return MRC_SYNDROME_INVALID_REQUEST;
	if (!(qp->config.rights & IB_ACCESS_REMOTE_WRITE))
		return MRC_SYNDROME_ACCESS_ERROR;
	if ((packet->traits & MRC_HAS_IMM) && !mrc_take_receive(qp))
		return NO_RECEIVE;
	if (packet->skb && !store_write(qp, packet))
		return mrc_qp_awaits_page(qp, length - end) ? NOT_YET : MRC_SYNDROME_ACCESS_ERROR;
	message_of(qp)->room = length;
	if (packet->traits & MRC_HAS_IMM)
		complete_message(qp, packet, length);
	return DONE;
}

/* An atomic runs here, once. Only its result is ever sent again. */
static u8 execute_with_reply(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	const struct mrc_data *data = &packet->header.data;
	bool atomic = packet->traits & MRC_HAS_ATOMIC;
	struct mrc_reply reply = {
		.source = { data->address, atomic ? sizeof(u64) : data->length, data->key },
		.request_psn = qp->responder.requests.window.next,
		.atomic = atomic,
	};
	struct mrc_buffer buffer = { &qp->accessor, &reply.source, 1,
				     atomic ? IB_ACCESS_REMOTE_ATOMIC : IB_ACCESS_REMOTE_READ };

	if (!qp->kind->replies || reply.source.length > MRC_MAX_MESSAGE ||
	    (atomic && !IS_ALIGNED(data->address, sizeof(u64))))
		return MRC_SYNDROME_INVALID_REQUEST;
	if (!(qp->config.rights & buffer.rights))
		return MRC_SYNDROME_ACCESS_ERROR;
	if (mrc_replier_full(&qp->replier))
		return NOT_YET;
	if (atomic ? !mrc_buffer_atomic(&buffer, packet, &reply.result) :
		     !mrc_buffer_check(&buffer))
		return mrc_qp_awaits_page(qp, 0) ? NOT_YET : MRC_SYNDROME_ACCESS_ERROR;
	mrc_replier_add(qp, &reply);
	return DONE;
}

/* In its turn every earlier write is in memory. No region may be flushed to persistence. */
static u8 execute_flush(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	const struct mrc_data *data = &packet->header.data;
	u32 level = (data->immediate & MRC_FETH_LEVEL_MASK) >> MRC_FETH_LEVEL_SHIFT;
	u32 type = data->immediate & MRC_FETH_TYPE_MASK;
	struct ib_sge range = { data->address, level == IB_FLUSH_MR ? 0 : data->length, data->key };
	struct mrc_buffer buffer = { &qp->accessor, &range, 1, IB_ACCESS_FLUSH_GLOBAL };

	if (!qp->kind->replies || level > IB_FLUSH_MR || !type ||
	    (type & ~(IB_FLUSH_GLOBAL | IB_FLUSH_PERSISTENT)))
		return MRC_SYNDROME_INVALID_REQUEST;
	if (type != IB_FLUSH_GLOBAL || !(qp->config.rights & buffer.rights) ||
	    !mrc_key_permits(&qp->accessor, data->key, buffer.rights) || !mrc_buffer_check(&buffer))
		return MRC_SYNDROME_ACCESS_ERROR;
	if (mrc_replier_full(&qp->replier))
		return NOT_YET;
	/* Whoever learns of the reply sees those writes. */
	smp_mb();
	mrc_replier_add(qp, &(struct mrc_reply){ .request_psn = qp->responder.requests.window.next });
	return DONE;
}

/* The usual cause is that the two ends were given different path MTUs. */
static noinline u8 refuse_malformed(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	u32 size = mrc_packet_payload_of_each(packet), mtu = mrc_qp_mtu(qp);

	if ((packet->traits & MRC_IS_LAST) ? size > mtu : size != mtu && size >= 256) {
		net_info_ratelimited("%s: QP %u has path MTU %u, but %pI6c sent it a packet of %u bytes\n",
				     qp->net->netdev->name, qp->number, mtu,
				     &qp->config.ends.remote, size);
		mrc_mismatch_note(&qp->net->mismatches, MRC_MISMATCH_RDMA_MTU,
				  &qp->config.ends.remote, roundup_pow_of_two(size), mtu);
	}
	return MRC_SYNDROME_INVALID_REQUEST;
}

static u8 dispatch(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (unlikely(!is_well_formed(qp, packet)))
		return refuse_malformed(qp, packet);
	if (qp->responder.discarding)
		return DONE;
	if (packet->traits & MRC_IS_WRITE)
		return execute_write(qp, packet);
	if (packet->traits & MRC_IS_SEND)
		return execute_send(qp, packet);
	if (unlikely(packet->traits & MRC_HAS_FETH))
		return execute_flush(qp, packet);
	return execute_with_reply(qp, packet);
}

void mrc_responder_refuse(struct mrc_qp *qp, enum mrc_syndrome syndrome)
{
	qp->responder.refusal = syndrome;
	qp->responder.refused_psn = qp->responder.requests.window.next;
}

/* Returns whether the stream goes on past a packet that could not be executed. */
static bool handle_obstacle(struct mrc_qp *qp, u8 outcome)
{
	struct mrc_responder *responder = &qp->responder;
	struct mrc_inbound *requests = &responder->requests;

	if (outcome == NOT_YET)
		return false;
	if (qp->kind->discards && !responder->refusal_reported) {
		if (outcome == NO_RECEIVE)
			mrc_count(qp->net, MRC_COUNT_RX_NO_RECEIVE);
		responder->discarding = true;
		return true;
	}
	if (outcome == NO_RECEIVE) {
		send_ack(qp, requests->window.next, MRC_SYNDROME_RNR | qp->config.rnr_timer,
			 requests->trigger.path);
		mrc_count(qp->net, MRC_COUNT_RNR_NAKS_SENT);
	} else {
		mrc_responder_refuse(qp, outcome);
	}
	return false;
}

bool mrc_responder_execute(struct mrc_channel *channel, const struct mrc_packet *packet)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	struct mrc_responder *responder = &qp->responder;
	u8 outcome;

	if (unlikely(responder->refusal))
		return false;
	if (unlikely(!responder->established) && qp->state == IB_QPS_RTR)
		mrc_qp_raise(qp, IB_EVENT_COMM_EST);
	responder->established = true;

	outcome = dispatch(qp, packet);
	if (unlikely(outcome != DONE) && !handle_obstacle(qp, outcome))
		return false;
	if (packet->traits & MRC_IS_LAST) {
		responder->discarding = false;
		/* A reply is its request's acknowledgement. */
		responder->ack_due |= !!(packet->traits & MRC_MESSAGE_KINDS);
	}
	return true;
}

bool mrc_responder_acknowledge(struct mrc_channel *channel, bool repeat)
{
	struct mrc_qp *qp = mrc_qp_of(channel);
	struct mrc_responder *responder = &qp->responder;

	if (!responder->ack_due && !repeat)
		return false;
	responder->ack_due = false;
	send_ack(qp, responder->requests.window.next - 1, MRC_SYNDROME_ACK,
		 responder->requests.trigger.path);
	return true;
}

void mrc_responder_init(struct mrc_qp *qp, const struct mrc_sink *sink)
{
	mrc_inbound_init(&qp->responder.requests, sink, qp->config.rq_psn);
	mrc_replier_init(qp);
}

void mrc_responder_repeat_refusal(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	const struct mrc_responder *responder = &qp->responder;

	if (responder->refusal && (packet->header.opcode == MRC_OP_PROBE ||
				   (packet->traits & MRC_IS_WRITE && packet->header.resent)))
		send_ack(qp, responder->refused_psn, responder->refusal, packet->path);
}

void mrc_responder_run(struct mrc_qp *qp)
{
	struct mrc_responder *responder = &qp->responder;
	struct mrc_inbound *requests = &responder->requests;
	bool replying;

	/* Only a READ or an atomic can have been waiting for a slot. */
	if (mrc_replier_retire(&qp->replier))
		requests->stalled = false;
	mrc_inbound_execute_held(&qp->channel, requests);
	replying = mrc_replier_run(qp);
	if (unlikely(responder->refusal) && !replying) {
		mrc_qp_fail_refusing(qp, responder->refused_psn, responder->refusal);
		send_ack(qp, responder->refused_psn, responder->refusal, requests->trigger.path);
	} else {
		mrc_inbound_report(&qp->channel, requests);
	}
}
