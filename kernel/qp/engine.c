// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/mm.h>

#include "qp/completion.h"
#include "qp/engine.h"

#define TURN_BUDGET	128

/* A window of requests and one of replies, and feedback. */
#define MAX_BACKLOG	(3 * MRC_WINDOW_PACKETS)

/* How far the paths' counts may lag behind a busy QP. */
#define COUNT_LAG_NS	(50 * NSEC_PER_MSEC)

static struct workqueue_struct *leftover_queue;

int mrc_engines_init(void)
{
	/* Storage clients need it to make progress when memory is short. */
	leftover_queue = alloc_workqueue("mrc_qp", WQ_MEM_RECLAIM | WQ_HIGHPRI | WQ_PERCPU, 0);
	return leftover_queue ? 0 : -ENOMEM;
}

void mrc_engines_exit(void)
{
	destroy_workqueue(leftover_queue);
}

static void handle(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (!qp->kind->receive(qp, packet))
		mrc_count_many(qp->net, MRC_COUNT_RX_NO_QP, packet->count);
}

/* In RESET it cannot defer work, and handles nothing that takes time. */
static void handle_backlog(struct mrc_qp *qp)
{
	struct mrc_channel *channel = &qp->channel;
	int count = 0;

	if (!qp->taken)
		qp->taken = llist_reverse_order(llist_del_all(&qp->backlog));
	/* Half of the budget is left for what they lead to. */
	while (qp->taken && (count < channel->budget || qp->state == IB_QPS_RESET)) {
		channel->offered = llist_entry(qp->taken, struct mrc_kept, backlog);
		qp->taken = qp->taken->next;
		handle(qp, &channel->offered->packet);
		if (channel->offered)
			mrc_kept_free(channel->offered);
		channel->budget--;
		count++;
	}
	channel->offered = NULL;
	atomic_sub(count, &qp->backlog_length);
	if (qp->taken)
		WRITE_ONCE(qp->kicked, 1);
}

static void begin_pass(struct mrc_qp *qp)
{
	qp->channel.now_ns = ktime_get_ns();
	qp->channel.wake_ns = 0;
	qp->channel.bell_due = false;
	qp->channel.view = qp->channel.peer ? mrc_peer_view(qp->channel.peer) : NULL;
}

static void advance(struct mrc_qp *qp)
{
	struct mrc_channel *channel = &qp->channel;

	qp->kind->run(qp);
	if (unlikely(qp->state >= IB_QPS_SQD))
		mrc_qp_wind_down(qp);
	if (channel->path_counts.groups &&
	    (!channel->wake_ns || channel->now_ns - channel->path_counts.flushed_ns > COUNT_LAG_NS))
		mrc_path_counts_flush(&channel->path_counts, &channel->peer->log, channel->now_ns);
}

/* The timer is never moved later. It fires, finds nothing due, and is set again. */
static void arm_timer(struct mrc_qp *qp)
{
	u64 armed_ns = READ_ONCE(qp->armed_ns);

	if (!qp->channel.wake_ns || (armed_ns && armed_ns <= qp->channel.wake_ns))
		return;
	WRITE_ONCE(qp->armed_ns, qp->channel.wake_ns);
	hrtimer_start(&qp->timer, ns_to_ktime(qp->channel.wake_ns), HRTIMER_MODE_ABS_SOFT);
}

/* Returns whether the work queue is to go on. */
static bool finish_pass(struct mrc_qp *qp)
{
	/* Clearing the note is ordered before looking at what it was about. */
	if (READ_ONCE(qp->kicked))
		xchg(&qp->kicked, 0);
	if (qp->taken || !llist_empty(&qp->backlog))
		handle_backlog(qp);
	advance(qp);
	arm_timer(qp);
	if (qp->state == IB_QPS_RESET)
		return false;
	if (qp->channel.budget <= 0 || qp->channel.cramped)
		queue_work(leftover_queue, &qp->work);
	return qp->channel.budget <= 0;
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
		qp->channel.budget = budget;
		begin_pass(qp);
		deferred = finish_pass(qp);
		budget = qp->channel.budget;
		spin_unlock(&qp->lock);
	}
}

static void finish_turn(struct mrc_qp *qp)
	__releases(&qp->lock)
{
	bool deferred = finish_pass(qp);
	int budget = qp->channel.budget;

	spin_unlock(&qp->lock);
	if (!deferred)
		serve(qp, budget);
}

static bool enqueue(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	struct mrc_held_memory *memory = &qp->transport->held;
	struct mrc_kept *kept = NULL;

	if (atomic_inc_return(&qp->backlog_length) <= MAX_BACKLOG &&
	    !mrc_held_memory_is_spent(memory))
		kept = mrc_keep(memory, packet);
	if (kept)
		llist_add(&kept->backlog, &qp->backlog);
	else
		atomic_dec(&qp->backlog_length);
	return kept;
}

void mrc_qp_end_turn(struct mrc_qp *qp)
{
	if (!qp)
		return;
	__acquire(&qp->lock);
	if (!qp->channel.bell_due || qp->state == IB_QPS_ERR) {
		finish_turn(qp);
		return;
	}
	/* The rest can wait for the lane, and then be done once for all that this poll brings. */
	spin_unlock(&qp->lock);
	serve(qp, TURN_BUDGET);
}

/* Returns @qp if the caller owns it afterwards. */
static struct mrc_qp *begin_turn(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (atomic_read(&qp->backlog_length) || !spin_trylock(&qp->lock)) {
		if (enqueue(qp, packet)) {
			serve(qp, TURN_BUDGET);
			return NULL;
		}
		/* Rather than drop the packet, this slows down whatever brings them. */
		spin_lock(&qp->lock);
	}
	__release(&qp->lock);
	qp->channel.budget = TURN_BUDGET;
	begin_pass(qp);
	handle(qp, packet);
	return qp;
}

struct mrc_qp *mrc_transport_receive(struct mrc_transport *transport,
				     const struct mrc_packet *packet, struct mrc_qp *turn)
{
	struct mrc_qp *qp;

	if (turn && turn->number == packet->header.dest_qpn) {
		handle(turn, packet);
		return turn;
	}
	mrc_qp_end_turn(turn);
	qp = xa_load(&transport->qps, packet->header.dest_qpn);
	/* A QP in RESET cannot defer work, so a flood would keep its owner in softirq. */
	if (qp && READ_ONCE(qp->state) != IB_QPS_RESET)
		return begin_turn(qp, packet);
	mrc_count_many(transport->net, MRC_COUNT_RX_NO_QP, packet->count);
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
	__acquires(&qp->lock) __acquires(RCU)
{
	local_bh_disable();
	rcu_read_lock();
	spin_lock(&qp->lock);
}

void mrc_qp_unlock(struct mrc_qp *qp)
	__releases(&qp->lock) __releases(RCU)
{
	qp->channel.budget = TURN_BUDGET;
	begin_pass(qp);
	finish_turn(qp);
	rcu_read_unlock();
	local_bh_enable();
}

bool mrc_transport_has_kernel_connections(struct mrc_transport *transport)
{
	unsigned long number;
	struct mrc_qp *qp;
	bool found = false;

	rcu_read_lock();
	xa_for_each(&transport->qps, number, qp)
		found |= !qp->creator.pid && qp->type == IB_QPT_RC;
	rcu_read_unlock();
	return found;
}

void mrc_transport_fail_all(struct mrc_transport *transport)
{
	unsigned long number;
	struct mrc_qp *qp;

	for (number = 0;; number++) {
		rcu_read_lock();
		qp = xa_find(&transport->qps, &number, MRC_LAST_QPN, XA_PRESENT);
		if (qp) {
			mrc_qp_lock(qp);
			if (qp->state != IB_QPS_RESET)
				mrc_qp_set_state(qp, IB_QPS_ERR);
			mrc_qp_unlock(qp);
		}
		rcu_read_unlock();
		if (!qp)
			return;
		cond_resched();
	}
}

static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	struct mrc_qp *qp = container_of(timer, struct mrc_qp, timer);

	WRITE_ONCE(qp->armed_ns, 0);
	mrc_qp_kick(qp);
	return HRTIMER_NORESTART;
}

/* Storage clients may be writing out the very memory that this would wait for. */
static void grow_ring(struct mrc_qp *qp, const struct mrc_outbound *stream, u32 capacity)
{
	unsigned int flags = memalloc_noio_save();
	struct mrc_tx_slot *slots = mrc_outbound_alloc_slots(capacity);

	memalloc_noio_restore(flags);
	mrc_qp_lock(qp);
	if (qp->channel.cramped == stream && stream->sender.window.capacity == capacity)
		slots = mrc_outbound_grow(&qp->channel, slots);
	mrc_qp_unlock(qp);
	kvfree(slots);
}

/* It must wait for the lock: the owner that queued it may still hold that, and reads no note. */
static void do_leftovers(struct work_struct *work)
{
	struct mrc_qp *qp = container_of(work, struct mrc_qp, work);
	const struct mrc_outbound *cramped;
	u32 capacity;

	mrc_qp_lock(qp);
	cramped = qp->channel.cramped;
	capacity = cramped ? cramped->sender.window.capacity : 0;
	mrc_qp_unlock(qp);
	if (cramped)
		grow_ring(qp, cramped, capacity);
}

static void bell_rung(struct mrc_bell *bell)
{
	mrc_qp_kick(container_of(bell, struct mrc_qp, channel.bell));
}

void mrc_engine_init(struct mrc_qp *qp)
{
	spin_lock_init(&qp->lock);
	qp->channel.bell.ring = bell_rung;
	hrtimer_setup(&qp->timer, timer_fired, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
	INIT_WORK(&qp->work, do_leftovers);
}

void mrc_engine_stop(struct mrc_qp *qp)
{
	hrtimer_cancel(&qp->timer);
	cancel_work_sync(&qp->work);
}
