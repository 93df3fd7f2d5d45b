// SPDX-License-Identifier: GPL-2.0
#include "fabric/routes.h"
#include "qp/completion.h"
#include "qp/datagram.h"
#include "qp/engine.h"
#include "qp/failure.h"
#include "qp/lifecycle.h"
#include "qp/paging.h"
#include "qp/rc.h"
#include "qp/replier.h"
#include "qp/roce.h"

/* What a transition needs that cannot be allocated, or freed, under the QP's lock. */
struct resources {
	struct mrc_peer *peer;
	struct mrc_tx_slot *request_slots;
	struct mrc_tx_slot *reply_slots;
	struct mrc_reply *replies;
	bool roce;
};

const struct mrc_qp_kind *mrc_qp_kind_for(enum ib_qp_type type)
{
	switch (type) {
	case IB_QPT_RC:
		return &mrc_rc_kind;
	case IB_QPT_UC:
		return &mrc_uc_kind;
	case IB_QPT_UD:
		return &mrc_ud_kind;
	case IB_QPT_GSI:
		return &mrc_gsi_kind;
	default:
		return NULL;
	}
}

static void release_resources(struct resources *resources, const struct mrc_qp *qp)
{
	if (resources->peer)
		mrc_peer_put(qp->transport->peers, resources->peer);
	kvfree(resources->request_slots);
	kvfree(resources->reply_slots);
	kfree(resources->replies);
}

static int acquire_resources(struct resources *resources, const struct mrc_qp *qp,
			     const struct mrc_qp_config *config)
{
	const union mrc_address *remote = &config->ends.remote;
	struct mrc_peer *peer;

	rcu_read_lock();
	resources->roce = mrc_route_is_roce(qp->net, remote) && !mrc_net_owns(qp->net, remote);
	rcu_read_unlock();
	if (resources->roce && qp->kind != &mrc_rc_kind) {
		net_info_ratelimited("%s: QP %u is UC or libmrc's, but %pI6c has a roce route, which takes only RC and UD\n",
				     qp->net->netdev->name, qp->number, remote);
		return -EOPNOTSUPP;
	}
	peer = mrc_peer_get(qp->transport->peers, &config->ends, qp->evs);
	if (IS_ERR(peer))
		return PTR_ERR(peer);
	resources->peer = peer;
	resources->request_slots = mrc_outbound_alloc_slots(0);
	resources->reply_slots = mrc_outbound_alloc_slots(0);
	resources->replies = kcalloc(mrc_replier_capacity(config->max_replies),
				     sizeof(struct mrc_reply), GFP_KERNEL_ACCOUNT);
	if (!resources->request_slots || !resources->reply_slots || !resources->replies)
		return -ENOMEM;
	return 0;
}

/* Gives the QP @resources, and takes those that it had. */
static void exchange_resources(struct mrc_qp *qp, struct resources *resources)
{
	swap(qp->channel.peer, resources->peer);
	swap(qp->requester.requests.sender.window.slots, resources->request_slots);
	swap(qp->replier.stream.sender.window.slots, resources->reply_slots);
	swap(qp->replier.replies, resources->replies);
}

/* Forgets the connection and all posted requests, without completing them. */
static void reset(struct mrc_qp *qp, struct resources *empty)
{
	mrc_qp_stop_streams(qp);
	if (qp->channel.peer)
		mrc_path_counts_flush(&qp->channel.path_counts, &qp->channel.peer->log, 0);
	exchange_resources(qp, empty);
	mrc_send_queue_discard(&qp->sends);
	if (!qp->receives->srq)
		mrc_recv_queue_discard(qp->receives);
	memset(&qp->requester, 0, sizeof(qp->requester));
	memset(&qp->responder, 0, sizeof(qp->responder));
	memset(&qp->replier, 0, sizeof(qp->replier));
	qp->flushed_ns = 0;
	qp->paging.failed = false;
	if (qp->kind == &mrc_roce_kind)
		qp->kind = &mrc_rc_kind;
}

static bool connects(const struct mrc_qp *qp, enum ib_qp_state from, enum ib_qp_state to)
{
	return from == IB_QPS_INIT && to == IB_QPS_RTR && qp->kind->connected;
}

static void begin_sending(struct mrc_qp *qp)
{
	/* Requests that a process published too early were refused at the doorbell. */
	mrc_send_queue_discard(&qp->sends);
	qp->requester.started = qp->sends.completed;
	qp->requester.next_psn = qp->config.sq_psn;
	if (qp->kind->connected)
		qp->kind->begin_sending(qp);
}

static void configure(struct mrc_qp *qp, const struct mrc_qp_config *config)
{
	qp->config = *config;
	qp->channel.remote_id = config->remote_qpn;
	qp->channel.class = config->class;
	qp->channel.mtu_class = config->mtu_class;
}

static void transition(struct mrc_qp *qp, enum ib_qp_state to, struct resources *resources)
{
	enum ib_qp_state from = qp->state;

	if (to == IB_QPS_RESET) {
		reset(qp, resources);
	} else if (connects(qp, from, to)) {
		exchange_resources(qp, resources);
		if (resources->roce)
			qp->kind = &mrc_roce_kind;
		qp->kind->begin_receiving(qp);
	} else if (from == IB_QPS_RTR && to == IB_QPS_RTS) {
		begin_sending(qp);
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
			configure(qp, config);
			transition(qp, to, &resources);
		} else {
			err = -EINVAL;
		}
		mrc_qp_unlock(qp);
	}
	release_resources(&resources, qp);
	return err;
}

/* Reserves it. Numbers go round, so that a stale packet does not meet a new QP. */
static int take_number(struct mrc_qp *qp)
{
	struct mrc_transport *transport = qp->transport;
	int err;

	if (qp->kind->number) {
		qp->number = qp->kind->number;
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
	struct xarray *handles = qp->kind->connected ? NULL : &qp->transport->handles;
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
	kfree(qp->receive);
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
	qp->kind = mrc_qp_kind_for(init->qp_type);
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
	mrc_paging_init(qp);

	err = create_queues(qp, &init->cap, context);
	if (err)
		goto free;
	qp->receive = kzalloc(struct_size(qp->receive, sges, qp->receives->max_sges),
			      GFP_KERNEL_ACCOUNT);
	err = qp->receive ? take_number(qp) : -ENOMEM;
	if (err)
		goto release;
	qp->channel.net = transport->net;
	qp->channel.held = &transport->held;
	qp->channel.local_id = qp->number;
	qp->accessor = (struct mrc_accessor){ &transport->keys, ib->pd, qp->number };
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

	if (qp->kind->connected && qp->creator.pid && READ_ONCE(qp->state) == IB_QPS_INIT)
		mrc_failure_log_unconnected(qp);
	xa_erase(&qp->transport->qps, qp->number);
	mrc_qp_modify(qp, IB_QPS_RESET, IB_QPS_RESET, &blank);
	mrc_paging_stop(qp);
	mrc_engine_stop(qp);
	mrc_profile_put(qp->evs);
	mrc_profile_put(qp->channel.cc);
	release_queues(qp);
	kfree_rcu(qp, rcu);
}
