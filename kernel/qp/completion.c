// SPDX-License-Identifier: GPL-2.0
#include "qp/completion.h"
#include "qp/failure.h"

/* A process posts receives without telling us, so a failed QP looks for them, ever less often. */
#define MIN_FLUSH_INTERVAL_NS	NSEC_PER_MSEC
#define MAX_FLUSH_INTERVAL_NS	(250 * NSEC_PER_MSEC)

void mrc_qp_raise(struct mrc_qp *qp, enum ib_event_type type)
{
	struct ib_event event = { .device = qp->ib->device, .element.qp = qp->ib, .event = type };

	if (qp->ib->event_handler)
		qp->ib->event_handler(&event, qp->ib->qp_context);
}

void mrc_qp_fail(struct mrc_qp *qp, enum mrc_qp_error cause)
{
	if (qp->state == IB_QPS_ERR)
		return;
	mrc_qp_set_state(qp, IB_QPS_ERR);
	mrc_count(qp->net, MRC_COUNT_QP_ERRORS);
	mrc_failure_record(qp, cause);
}

void mrc_qp_fail_with_event(struct mrc_qp *qp, enum mrc_qp_error cause, enum ib_event_type type)
{
	if (qp->state == IB_QPS_ERR)
		return;
	mrc_qp_fail(qp, cause);
	mrc_qp_raise(qp, type);
}

void mrc_qp_fail_request(struct mrc_qp *qp, u32 index, enum ib_wc_status status)
{
	if (qp->state == IB_QPS_ERR)
		return;
	qp->requester.failed = index;
	qp->requester.failure = status;
	mrc_qp_fail(qp, MRC_QP_ERROR_REQUEST);
}

void mrc_qp_fail_refusing(struct mrc_qp *qp, u32 psn, enum mrc_syndrome syndrome)
{
	struct mrc_responder *responder = &qp->responder;

	responder->refusal = syndrome;
	responder->refused_psn = psn;
	if (responder->refusal_reported)
		mrc_qp_fail(qp, MRC_QP_ERROR_RECEIVE);
	else if (syndrome == MRC_SYNDROME_ACCESS_ERROR)
		mrc_qp_fail_with_event(qp, MRC_QP_ERROR_REFUSED_ACCESS, IB_EVENT_QP_ACCESS_ERR);
	else
		mrc_qp_fail_with_event(qp, MRC_QP_ERROR_REFUSED_REQUEST, IB_EVENT_QP_REQ_ERR);
}

static void post(struct mrc_qp *qp, struct mrc_cq *cq, struct ib_wc *completion, bool solicited)
{
	completion->qp = qp->ib;
	completion->port_num = MRC_PORT;
	if (likely(mrc_cq_post(cq, completion, solicited)))
		return;
	mrc_count(qp->net, MRC_COUNT_CQ_OVERFLOWS);
	mrc_qp_fail_with_event(qp, MRC_QP_ERROR_CQ_OVERFLOW, IB_EVENT_QP_FATAL);
}

static enum ib_wc_opcode completion_opcode(u8 opcode)
{
	switch (opcode) {
	case IB_WR_RDMA_WRITE:
	case IB_WR_RDMA_WRITE_WITH_IMM:
		return IB_WC_RDMA_WRITE;
	case IB_WR_RDMA_READ:
		return IB_WC_RDMA_READ;
	case IB_WR_ATOMIC_CMP_AND_SWP:
		return IB_WC_COMP_SWAP;
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		return IB_WC_FETCH_ADD;
	case IB_WR_ATOMIC_WRITE:
		return IB_WC_ATOMIC_WRITE;
	case IB_WR_FLUSH:
		return IB_WC_FLUSH;
	case IB_WR_LOCAL_INV:
		return IB_WC_LOCAL_INV;
	case IB_WR_BIND_MW:
		return IB_WC_BIND_MW;
	case IB_WR_REG_MR:
		return IB_WC_REG_MR;
	default:
		return IB_WC_SEND;
	}
}

static void report_send(struct mrc_qp *qp, const struct mrc_send_wqe *wqe,
			enum ib_wc_status status)
{
	struct ib_wc completion = {
		.wr_id = wqe->id,
		.status = status,
		.opcode = completion_opcode(wqe->opcode),
		.byte_len = wqe->length,
	};

	/* Whoever sees the completion may post into the slot at once. */
	mrc_send_queue_retire(&qp->sends);
	post(qp, qp->send_cq, &completion, false);
}

void mrc_complete_send(struct mrc_qp *qp, enum ib_wc_status status)
{
	const struct mrc_send_wqe *wqe = mrc_send_wqe(&qp->sends, qp->sends.completed);

	if (status || qp->signal_all || (wqe->flags & IB_SEND_SIGNALED))
		report_send(qp, wqe, status);
	else
		mrc_send_queue_retire(&qp->sends);
}

bool mrc_take_receive(struct mrc_qp *qp)
{
	struct mrc_responder *responder = &qp->responder;

	if (!responder->has_receive)
		responder->has_receive = mrc_recv_queue_take(qp->receives, qp->receive);
	return responder->has_receive;
}

void mrc_complete_receive(struct mrc_qp *qp, struct ib_wc *completion, bool solicited)
{
	completion->wr_id = qp->receive->id;
	qp->responder.has_receive = false;
	post(qp, qp->recv_cq, completion, solicited);
}

void mrc_fail_receive(struct mrc_qp *qp, enum ib_wc_status status)
{
	struct ib_wc completion = { .status = status, .opcode = IB_WC_RECV };

	mrc_complete_receive(qp, &completion, false);
}

/* One queue's worth at most, since a process could post for ever. */
static void flush_sends(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;
	u32 left = qp->sends.mask;

	for (; left && mrc_send_queue_peek(&qp->sends, qp->sends.completed); left--) {
		enum ib_wc_status status = IB_WC_WR_FLUSH_ERR;

		if (requester->failure && requester->failed == qp->sends.completed) {
			status = requester->failure;
			requester->failure = IB_WC_SUCCESS;
		}
		mrc_complete_send(qp, status);
	}
	requester->started = qp->sends.completed;
}

static void flush_own_receives(struct mrc_qp *qp)
{
	u32 left = qp->receives->ring.mask;
	u64 now_ns = qp->channel.now_ns;

	for (; left && mrc_take_receive(qp); left--) {
		mrc_fail_receive(qp, IB_WC_WR_FLUSH_ERR);
		qp->flushed_ns = now_ns;
	}
	if (qp->receives->ring.mapping)
		mrc_channel_wake_at(&qp->channel,
				    now_ns + clamp_t(u64, (now_ns - qp->flushed_ns) / 4,
						     MIN_FLUSH_INTERVAL_NS, MAX_FLUSH_INTERVAL_NS));
}

void mrc_qp_stop_streams(struct mrc_qp *qp)
{
	mrc_outbound_stop(&qp->channel, &qp->requester.requests);
	mrc_outbound_stop(&qp->channel, &qp->replier.stream);
	mrc_inbound_drop_held(&qp->responder.requests);
	mrc_inbound_drop_held(&qp->requester.replies);
	while (qp->responder.parked.count)
		mrc_kept_free(mrc_kept_queue_pop(&qp->responder.parked));
}

static void abandon_messages(struct mrc_qp *qp)
{
	qp->flushed_ns = qp->channel.now_ns;
	if (qp->responder.has_receive)
		mrc_fail_receive(qp, IB_WC_WR_FLUSH_ERR);
	if (qp->receives->srq)
		mrc_qp_raise(qp, IB_EVENT_QP_LAST_WQE_REACHED);
}

static void finish_draining(struct mrc_qp *qp)
{
	if (!qp->draining || qp->sends.completed != qp->requester.started)
		return;
	qp->draining = false;
	if (qp->config.report_drained)
		mrc_qp_raise(qp, IB_EVENT_SQ_DRAINED);
}

void mrc_qp_wind_down(struct mrc_qp *qp)
{
	if (qp->state == IB_QPS_SQD) {
		finish_draining(qp);
		return;
	}
	mrc_qp_stop_streams(qp);
	flush_sends(qp);
	if (qp->state != IB_QPS_ERR)
		return;
	if (!qp->flushed_ns)
		abandon_messages(qp);
	if (!qp->receives->srq)
		flush_own_receives(qp);
}
