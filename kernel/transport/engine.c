// SPDX-License-Identifier: GPL-2.0
#include "transport/completion.h"
#include "transport/datagram.h"
#include "transport/engine.h"
#include "transport/tracker.h"

#define TURN_BUDGET	128
#define MAX_BACKLOG	1024

/* How far the paths' counts may lag behind a busy QP. */
#define COUNT_LAG_NS	(50 * NSEC_PER_MSEC)

static struct workqueue_struct *leftover_queue;

int mrc_engines_init(void)
{
	/* Storage clients need it to make progress when memory is short. */
	leftover_queue = alloc_workqueue("mrc_qp", WQ_MEM_RECLAIM | WQ_HIGHPRI, 0);
	return leftover_queue ? 0 : -ENOMEM;
}

void mrc_engines_exit(void)
{
	destroy_workqueue(leftover_queue);
}

static void handle_for_requester(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (packet->traits & MRC_IS_SEQUENCED)
		mrc_inbound_data(qp, &qp->requester.replies, packet);
	else if (packet->traits & MRC_HAS_PETH)
		mrc_inbound_probe(qp, &qp->requester.replies, packet);
	else if (packet->traits & MRC_HAS_AETH)
		mrc_tracker_ack(qp, &packet->header);
	else if (!mrc_outbound_feedback(qp, &qp->requester.requests, packet))
		mrc_tracker_fail(qp, qp->sends.completed, IB_WC_REM_OP_ERR);
}

static void handle_for_responder(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (packet->traits & MRC_IS_SEQUENCED)
		mrc_inbound_data(qp, &qp->responder.requests, packet);
	else if (packet->traits & MRC_HAS_PETH)
		mrc_inbound_probe(qp, &qp->responder.requests, packet);
	else if (!mrc_outbound_feedback(qp, &qp->replier.stream, packet))
		mrc_qp_fail_with_event(qp, MRC_QP_ERROR_PROTOCOL, IB_EVENT_QP_FATAL);
}

static void handle_connected(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	bool from_sender = packet->traits & (MRC_IS_SEQUENCED | MRC_HAS_PETH);
	bool for_responder = from_sender != !!(packet->traits & MRC_IS_REPLY_STREAM);

	if (!mrc_address_equal(&packet->envelope.source, &qp->config.ends.remote) ||
	    !mrc_address_equal(&packet->envelope.dest, &qp->config.ends.local)) {
		mrc_count_many(qp->net, MRC_COUNT_RX_WRONG_SOURCE, packet->count);
		return;
	}
	if (unlikely(packet->traits & MRC_IS_REPLY_STREAM && qp->ocp.on)) {
		mrc_count(qp->net, MRC_COUNT_RX_MALFORMED);
		return;
	}
	qp->heard_ns = qp->now_ns;
	if (qp->state == IB_QPS_ERR)
		mrc_responder_repeat_refusal(qp, packet);
	else if (for_responder)
		handle_for_responder(qp, packet);
	else if (mrc_qp_can_send(qp))
		handle_for_requester(qp, packet);
}

static void handle(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	bool datagram = packet->traits & MRC_HAS_DETH;

	if (qp->peer && !datagram)
		handle_connected(qp, packet);
	else if (datagram && mrc_qp_is_datagram(qp) && mrc_qp_can_receive(qp))
		mrc_datagram_receive(qp, packet);
	else
		mrc_count_many(qp->net, MRC_COUNT_RX_NO_QP, packet->count);
}

static void handle_backlog(struct mrc_qp *qp)
{
	struct llist_node *oldest = llist_reverse_order(llist_del_all(&qp->backlog));
	struct mrc_packet *packet, *next;

	llist_for_each_entry_safe(packet, next, oldest, backlog) {
		handle(qp, packet);
		mrc_packet_free(packet);
		atomic_dec(&qp->backlog_length);
		qp->budget--;
	}
}

static void begin_pass(struct mrc_qp *qp)
{
	qp->now_ns = ktime_get_ns();
	qp->wake_ns = 0;
	qp->view = qp->peer ? mrc_peer_view(qp->peer) : NULL;
}

static void advance(struct mrc_qp *qp)
{
	if (mrc_qp_is_datagram(qp)) {
		mrc_datagram_run(qp);
	} else {
		if (mrc_qp_can_receive(qp))
			mrc_responder_run(qp);
		if (mrc_qp_can_send(qp))
			mrc_requester_run(qp);
	}
	if (unlikely(qp->state >= IB_QPS_SQD))
		mrc_qp_wind_down(qp);
	if (qp->path_counts.groups &&
	    (!qp->wake_ns || qp->now_ns - qp->path_counts.flushed_ns > COUNT_LAG_NS))
		mrc_path_counts_flush(&qp->path_counts, &qp->peer->log, qp->now_ns);
}

/* The timer is never moved later. It fires, finds nothing due, and is set again. */
static void arm_timer(struct mrc_qp *qp)
{
	u64 armed_ns = READ_ONCE(qp->armed_ns);

	if (!qp->wake_ns || (armed_ns && armed_ns <= qp->wake_ns))
		return;
	WRITE_ONCE(qp->armed_ns, qp->wake_ns);
	hrtimer_start(&qp->timer, ns_to_ktime(qp->wake_ns), HRTIMER_MODE_ABS_SOFT);
}

/* Returns whether the work queue is to go on. */
static bool finish_pass(struct mrc_qp *qp)
{
	/* Clearing the note is ordered before looking at what it was about. */
	if (READ_ONCE(qp->kicked))
		xchg(&qp->kicked, 0);
	if (!llist_empty(&qp->backlog))
		handle_backlog(qp);
	advance(qp);
	arm_timer(qp);
	if (qp->budget > 0 || qp->state == IB_QPS_RESET)
		return false;
	queue_work(leftover_queue, &qp->work);
	return true;
}

static bool has_news(const struct mrc_qp *qp)
{
	/* Orders the note or the unlock before this; the other side has the same barrier. */
	smp_mb();
	return READ_ONCE(qp->kicked) || !llist_empty(&qp->backlog);
}

/* Under RCU, with bottom halves disabled. */
static void serve(struct mrc_qp *qp, int budget)
{
	bool deferred = false;

	while (!deferred && has_news(qp) && spin_trylock(&qp->lock)) {
		qp->budget = budget;
		begin_pass(qp);
		deferred = finish_pass(qp);
		budget = qp->budget;
		spin_unlock(&qp->lock);
	}
}

static void finish_turn(struct mrc_qp *qp)
	__releases(&qp->lock)
{
	bool deferred = finish_pass(qp);
	int budget = qp->budget;

	spin_unlock(&qp->lock);
	if (!deferred)
		serve(qp, budget);
}

static void enqueue(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	struct mrc_packet *copy = NULL;

	if (atomic_inc_return(&qp->backlog_length) <= MAX_BACKLOG)
		copy = mrc_packet_keep(packet);
	if (copy) {
		llist_add(&copy->backlog, &qp->backlog);
	} else {
		atomic_dec(&qp->backlog_length);
		mrc_count_many(qp->net, MRC_COUNT_RX_NO_MEMORY, packet->count);
	}
}

void mrc_qp_end_turn(struct mrc_qp *qp)
{
	__acquire(&qp->lock);
	finish_turn(qp);
}

struct mrc_qp *mrc_qp_continue_turn(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	handle(qp, packet);
	/* A SACK echoes one mark, so each needs its own. */
	if (likely(!mrc_packet_congested(packet)))
		return qp;
	mrc_qp_end_turn(qp);
	return NULL;
}

struct mrc_qp *mrc_qp_receive(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (llist_empty(&qp->backlog) && spin_trylock(&qp->lock)) {
		__release(&qp->lock);
		qp->budget = TURN_BUDGET;
		begin_pass(qp);
		return mrc_qp_continue_turn(qp, packet);
	}
	enqueue(qp, packet);
	serve(qp, TURN_BUDGET);
	return NULL;
}

void mrc_qp_kick(struct mrc_qp *qp)
{
	/* Frames cannot be sent with interrupts disabled. */
	if (irqs_disabled() || in_hardirq()) {
		queue_work(leftover_queue, &qp->work);
		return;
	}
	/* What the caller has posted is seen by the owner that clears this. */
	smp_store_release(&qp->kicked, 1);
	local_bh_disable();
	rcu_read_lock();
	serve(qp, TURN_BUDGET);
	rcu_read_unlock();
	local_bh_enable();
}

void mrc_qp_lock(struct mrc_qp *qp)
	__acquires(&qp->lock)
{
	local_bh_disable();
	spin_lock(&qp->lock);
}

void mrc_qp_unlock(struct mrc_qp *qp)
	__releases(&qp->lock)
{
	rcu_read_lock();
	qp->budget = TURN_BUDGET;
	begin_pass(qp);
	finish_turn(qp);
	rcu_read_unlock();
	local_bh_enable();
}

static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	struct mrc_qp *qp = container_of(timer, struct mrc_qp, timer);

	WRITE_ONCE(qp->armed_ns, 0);
	mrc_qp_kick(qp);
	return HRTIMER_NORESTART;
}

/* It must wait for the lock: the owner that queued it may still hold that, and reads no note. */
static void do_leftovers(struct work_struct *work)
{
	struct mrc_qp *qp = container_of(work, struct mrc_qp, work);

	mrc_qp_lock(qp);
	mrc_qp_unlock(qp);
}

void mrc_engine_init(struct mrc_qp *qp)
{
	spin_lock_init(&qp->lock);
	hrtimer_init(&qp->timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
	qp->timer.function = timer_fired;
	INIT_WORK(&qp->work, do_leftovers);
}

void mrc_engine_stop(struct mrc_qp *qp)
{
	hrtimer_cancel(&qp->timer);
	cancel_work_sync(&qp->work);
}
