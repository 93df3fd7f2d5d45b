// SPDX-License-Identifier: GPL-2.0
#include "transport/engine.h"

/* What a transition needs that cannot be allocated, or freed, under the QP's lock. */
struct resources {
	struct mrc_peer *peer;
	struct mrc_tx_slot *request_slots;
	struct mrc_tx_slot *reply_slots;
	struct mrc_reply *replies;
};

static void release_resources(struct resources *resources)
{
	if (resources->peer)
		mrc_peer_put(resources->peer);
	kfree(resources->request_slots);
	kfree(resources->reply_slots);
	kfree(resources->replies);
}

static int acquire_resources(struct resources *resources, const struct mrc_qp *qp,
			     const struct mrc_qp_config *config)
{
	struct mrc_peer *peer = mrc_peer_get(qp->net, &config->ends, qp->ocp.evs);

	if (IS_ERR(peer))
		return PTR_ERR(peer);
	resources->peer = peer;
	resources->request_slots = mrc_outbound_alloc_slots();
	resources->reply_slots = mrc_outbound_alloc_slots();
	resources->replies = kcalloc(mrc_replier_capacity(config->max_replies),
				     sizeof(struct mrc_reply), GFP_KERNEL_ACCOUNT);
	if (!resources->request_slots || !resources->reply_slots || !resources->replies)
		return -ENOMEM;
	return 0;
}

/* Gives the QP @resources, and takes those that it had. */
static void exchange_resources(struct mrc_qp *qp, struct resources *resources)
{
	swap(qp->peer, resources->peer);
	swap(qp->requester.requests.sender.window.slots, resources->request_slots);
	swap(qp->replier.stream.sender.window.slots, resources->reply_slots);
	swap(qp->replier.replies, resources->replies);
}

/* Forgets the connection and all posted requests, without completing them. */
static void reset(struct mrc_qp *qp, struct resources *empty)
{
	mrc_inbound_drop_held(qp, &qp->responder.requests);
	mrc_inbound_drop_held(qp, &qp->requester.replies);
	if (qp->peer)
		mrc_path_counts_flush(&qp->path_counts, &qp->peer->log, 0);
	exchange_resources(qp, empty);
	mrc_send_queue_discard(&qp->sends);
	if (!qp->receives->srq)
		mrc_recv_queue_discard(qp->receives);
	memset(&qp->requester, 0, sizeof(qp->requester));
	memset(&qp->responder, 0, sizeof(qp->responder));
	memset(&qp->replier, 0, sizeof(qp->replier));
	qp->flushed_ns = 0;
}

static bool connects(const struct mrc_qp *qp, enum ib_qp_state from, enum ib_qp_state to)
{
	return from == IB_QPS_INIT && to == IB_QPS_RTR && !mrc_qp_is_datagram(qp);
}

static void transition(struct mrc_qp *qp, enum ib_qp_state to, struct resources *resources)
{
	enum ib_qp_state from = qp->state;

	if (to == IB_QPS_RESET) {
		reset(qp, resources);
	} else if (connects(qp, from, to)) {
		exchange_resources(qp, resources);
		mrc_responder_init(qp);
		mrc_replier_init(qp);
	} else if (from == IB_QPS_RTR && to == IB_QPS_RTS) {
		mrc_requester_init(qp);
	}
	qp->draining = to == IB_QPS_SQD && (from == IB_QPS_RTS || qp->draining);
	mrc_qp_set_state(qp, to);
}

int mrc_qp_modify(struct mrc_qp *qp, enum ib_qp_state from, enum ib_qp_state to,
		  const struct mrc_qp_config *config)
{
	struct resources resources = {};
	int err = 0;

	if (connects(qp, from, to))
		err = acquire_resources(&resources, qp, config);
	if (!err) {
		mrc_qp_lock(qp);
		/* The QP may have failed since the caller looked. */
		if (qp->state == from || to == IB_QPS_RESET || to == IB_QPS_ERR) {
			qp->config = *config;
			transition(qp, to, &resources);
		} else {
			err = -EINVAL;
		}
		mrc_qp_unlock(qp);
	}
	release_resources(&resources);
	return err;
}

/* Reserves it. Numbers go round, so that a stale packet does not meet a new QP. */
static int take_number(struct mrc_qp *qp)
{
	struct mrc_transport *transport = qp->transport;
	int err;

	if (qp->type == IB_QPT_GSI) {
		qp->number = MRC_GSI_QPN;
		return xa_insert(&transport->qps, qp->number, NULL, GFP_KERNEL);
	}
	err = xa_alloc_cyclic(&transport->qps, &qp->number, NULL,
			      XA_LIMIT(MRC_FIRST_QPN, MRC_LAST_QPN), &transport->next_qpn,
			      GFP_KERNEL);
	return min(err, 0);
}

static int create_queues(struct mrc_qp *qp, const struct ib_qp_cap *capacity,
			 struct ib_ucontext *context)
{
	struct xarray *handles = mrc_qp_is_datagram(qp) ? &qp->transport->handles : NULL;
	int err;

	err = mrc_send_queue_init(&qp->sends, qp->ib->pd, capacity, handles, context);
	if (err || qp->receives != &qp->own_receives)
		return err;
	err = mrc_recv_queue_init(qp->receives, qp->ib->pd, capacity->max_recv_wr,
				  capacity->max_recv_sge, context);
	if (err)
		mrc_send_queue_release(&qp->sends);
	return err;
}

static void release_queues(struct mrc_qp *qp)
{
	mrc_send_queue_release(&qp->sends);
	mrc_ring_release(&qp->own_receives.ring);
}

struct mrc_qp *mrc_qp_create(struct mrc_transport *transport, struct ib_qp *ib,
			     const struct ib_qp_init_attr *init, struct mrc_recv_queue *srq,
			     struct ib_ucontext *context)
{
	struct mrc_qp *qp = kzalloc(sizeof(*qp), GFP_KERNEL_ACCOUNT);
	int err;

	if (!qp)
		return ERR_PTR(-ENOMEM);
	qp->type = init->qp_type;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	qp->net = transport->net;
	qp->transport = transport;
	qp->ib = ib;
	qp->send_cq = mrc_cq_of(init->send_cq);
	qp->recv_cq = mrc_cq_of(init->recv_cq);
	qp->receives = srq ?: &qp->own_receives;
	if (context) {
		qp->creator.pid = task_tgid_nr(current);
		get_task_comm(qp->creator.name, current->group_leader);
	}
	mrc_engine_init(qp);

	err = create_queues(qp, &init->cap, context);
	if (err)
		goto free;
	err = take_number(qp);
	if (err)
		goto release;
	qp->accessor = (struct mrc_accessor){ &transport->keys, ib->pd, qp->number };
	qp->accessor.recent = qp->recent_keys;
	qp->recv_accessor = qp->accessor;
	qp->recv_accessor.pd = qp->receives->pd;
	/* The slot is reserved, so this cannot fail. */
	xa_store(&transport->qps, qp->number, qp, GFP_KERNEL);
	return qp;

release:
	release_queues(qp);
free:
	kfree(qp);
	return ERR_PTR(err);
}

/* In RESET a QP touches nothing beyond itself, so late packets can only be dropped. */
void mrc_qp_destroy(struct mrc_qp *qp)
{
	const struct mrc_qp_config blank = {};

	xa_erase(&qp->transport->qps, qp->number);
	mrc_qp_modify(qp, IB_QPS_RESET, IB_QPS_RESET, &blank);
	mrc_engine_stop(qp);
	mrc_ocp_release(&qp->ocp);
	release_queues(qp);
	kfree_rcu(qp, rcu);
}
