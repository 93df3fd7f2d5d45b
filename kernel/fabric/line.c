// SPDX-License-Identifier: GPL-2.0
#include <net/sock.h>

#include "compat/compat.h"
#include "fabric/line.h"

/* The limit is kept between these, and such that the port takes about this long for half of it. */
#define MIN_LIMIT		SZ_128K
#define MAX_LIMIT		SZ_8M
#define MIN_DRAIN_NS		(250 * NSEC_PER_USEC)
#define MAX_DRAIN_NS		(1000 * NSEC_PER_USEC)

/* A full queue soon has room again. A port that refuses everything is tried ever less. */
#define FIRST_PAUSE_NS		(100 * NSEC_PER_USEC)
#define MAX_PAUSE_DOUBLINGS	10

/* Half of the least limit takes this long at 2 Mb/s. */
#define STALL_NS		(250 * NSEC_PER_MSEC)

static struct workqueue_struct *line_queue;

int mrc_lines_init(void)
{
	/* Storage clients need it to make progress when memory is short. */
	line_queue = alloc_workqueue("mrc_line", WQ_MEM_RECLAIM | WQ_HIGHPRI | WQ_PERCPU, 0);
	return line_queue ? 0 : -ENOMEM;
}

void mrc_lines_exit(void)
{
	destroy_workqueue(line_queue);
}

static int limit_of(const struct mrc_plane *plane)
{
	return READ_ONCE(plane->gate.socket->sk->sk_sndbuf);
}

static void set_limit(struct mrc_plane *plane, int bytes)
{
	WRITE_ONCE(plane->gate.socket->sk->sk_sndbuf, clamp(bytes, MIN_LIMIT, MAX_LIMIT));
}

static int load_of(const struct mrc_plane *plane)
{
	return sk_wmem_alloc_get(plane->gate.socket->sk) +
	       atomic_read(&plane->net->line.promised[plane->index].bytes);
}

/* In any context. Once a watched plane is half empty, it has the line served. */
static void check_drained(struct mrc_plane *plane)
{
	int limit = limit_of(plane);
	u64 filled_ns, now_ns;

	if (!atomic64_read(&plane->gate.filled_ns) || load_of(plane) > limit / 2)
		return;
	filled_ns = atomic64_xchg(&plane->gate.filled_ns, 0);
	if (!filled_ns)
		return;
	now_ns = ktime_get_ns();
	if (now_ns < filled_ns + MIN_DRAIN_NS)
		set_limit(plane, 2 * limit);
	else if (now_ns > filled_ns + MAX_DRAIN_NS)
		set_limit(plane, limit - limit / 4);
	WRITE_ONCE(plane->gate.moved_ns, now_ns);
	queue_work(line_queue, &plane->net->line.work);
}

static int frame_freed(struct wait_queue_entry *entry, unsigned int mode, int flags, void *key)
{
	check_drained(container_of(entry, struct mrc_plane, gate.watcher));
	return 0;
}

static void watch(struct mrc_plane *plane, u64 now_ns)
{
	atomic64_cmpxchg(&plane->gate.filled_ns, 0, now_ns);
	/* Whoever lowers the load either sees the watch, or is seen here. */
	smp_mb();
	check_drained(plane);
}

/* This and the next two are under the line's lock. */
static void close_gate(struct mrc_plane *plane)
{
	struct mrc_line *line = &plane->net->line;

	if (!(line->full & BIT(plane->index)))
		add_wait_queue(sk_sleep(plane->gate.socket->sk), &plane->gate.watcher);
	WRITE_ONCE(line->full, line->full | BIT(plane->index));
}

static void open_gate(struct mrc_plane *plane)
{
	struct mrc_line *line = &plane->net->line;

	if (line->full & BIT(plane->index))
		remove_wait_queue(sk_sleep(plane->gate.socket->sk), &plane->gate.watcher);
	atomic64_set(&plane->gate.filled_ns, 0);
	WRITE_ONCE(line->full, line->full & ~BIT(plane->index));
	WRITE_ONCE(line->refusing, line->refusing & ~BIT(plane->index));
}

static bool has_room(struct mrc_plane *plane, u64 now_ns)
{
	struct mrc_line *line = &plane->net->line;

	if (now_ns < plane->gate.paused_until_ns)
		return false;
	WRITE_ONCE(line->refusing, line->refusing & ~BIT(plane->index));
	if (load_of(plane) >= limit_of(plane))
		return false;
	/* A port that outruns its line neither fills nor drains, and is not stalled. */
	if (!READ_ONCE(plane->gate.refusals))
		WRITE_ONCE(plane->gate.moved_ns, now_ns);
	return true;
}

/* Nobody in the line can go on. Opens the @roomy planes, and waits for the other full ones. */
static void rest(struct mrc_net *net, u16 roomy, u64 now_ns)
{
	unsigned long full = net->line.full;
	unsigned int index;
	u64 due_ns = 0;

	for_each_set_bit(index, &full, MRC_MAX_PLANES) {
		struct mrc_plane *plane = rcu_dereference(net->planes[index]);

		if (!plane)
			continue;
		if (roomy & BIT(index))
			open_gate(plane);
		else if (net->line.refusing & BIT(index))
			due_ns = min_not_zero(due_ns, plane->gate.paused_until_ns);
		else
			watch(plane, now_ns);
	}
	if (due_ns)
		hrtimer_start(&net->line.timer, ns_to_ktime(due_ns), HRTIMER_MODE_ABS_SOFT);
}

/* Takes the first waiter that can go on out of the line, and returns its bell; or NULL. */
static struct mrc_bell *call_next(struct mrc_net *net)
{
	struct mrc_line *line = &net->line;
	unsigned long full = line->full;
	u64 now_ns = ktime_get_ns();
	struct mrc_waiter *waiter;
	unsigned int index;
	u16 roomy = ~full;

	for_each_set_bit(index, &full, MRC_MAX_PLANES) {
		struct mrc_plane *plane = rcu_dereference(net->planes[index]);

		if (plane && has_room(plane, now_ns))
			roomy |= BIT(index);
	}
	list_for_each_entry(waiter, &line->waiters, node) {
		struct mrc_bell *bell = waiter->bell;

		if (!(waiter->wanted & roomy))
			continue;
		list_del(&waiter->node);
		/* Pairs with mrc_line_take_turn(). From here on the waiter is its sender's. */
		smp_store_release(&waiter->granted, waiter->wanted & roomy);
		return bell;
	}
	rest(net, roomy, now_ns);
	return NULL;
}

static void serve(struct work_struct *work)
{
	struct mrc_net *net = container_of(work, struct mrc_net, line.work);
	struct mrc_bell *bell;

	do {
		rcu_read_lock();
		spin_lock_bh(&net->line.lock);
		bell = call_next(net);
		spin_unlock_bh(&net->line.lock);
		if (bell)
			bell->ring(bell);
		rcu_read_unlock();
		cond_resched();
	} while (bell);
}

static enum hrtimer_restart pause_ended(struct hrtimer *timer)
{
	queue_work(line_queue, &container_of(timer, struct mrc_line, timer)->work);
	return HRTIMER_NORESTART;
}

void mrc_line_init(struct mrc_net *net)
{
	spin_lock_init(&net->line.lock);
	INIT_LIST_HEAD(&net->line.waiters);
	INIT_WORK(&net->line.work, serve);
	hrtimer_setup(&net->line.timer, pause_ended, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
}

/* With no plane left, the work does not set the timer again. */
void mrc_line_release(struct mrc_net *net)
{
	hrtimer_cancel(&net->line.timer);
	cancel_work_sync(&net->line.work);
}

/*
 * The socket is never bound. It counts bytes in a way that survives segmentation, and leaves no
 * function of ours in a frame that outlives the module. Nor can a frame outlive its namespace.
 */
int mrc_gate_init(struct mrc_plane *plane)
{
	int err;

	memset(&plane->gate, 0, sizeof(plane->gate));
	err = sock_create_kern(&init_net, AF_INET, SOCK_DGRAM, 0, &plane->gate.socket);
	if (err)
		return err;
	init_waitqueue_func_entry(&plane->gate.watcher, frame_freed);
	set_limit(plane, MIN_LIMIT);
	return 0;
}

void mrc_gate_release(struct mrc_plane *plane)
{
	struct mrc_line *line = &plane->net->line;

	spin_lock_bh(&line->lock);
	open_gate(plane);
	spin_unlock_bh(&line->lock);
	sock_release(plane->gate.socket);
	queue_work(line_queue, &line->work);
}

bool mrc_line_join(struct mrc_net *net, struct mrc_waiter *waiter, struct mrc_bell *bell,
		   u16 planes)
{
	struct mrc_line *line = &net->line;
	bool waits;

	/* If it has just been called, its bell is about to ring. */
	if (waiter->joined && waiter->wanted == planes)
		return true;
	spin_lock(&line->lock);
	waits = !(planes & ~line->full) && !(waiter->joined && waiter->granted);
	if (waits && !waiter->joined) {
		*waiter = (struct mrc_waiter){ .bell = bell, .joined = true };
		list_add_tail(&waiter->node, &line->waiters);
		mrc_count(net, MRC_COUNT_TX_WAITS);
	}
	if (waits)
		waiter->wanted = planes;
	spin_unlock(&line->lock);
	return waits;
}

void mrc_line_leave(struct mrc_net *net, struct mrc_waiter *waiter)
{
	if (!waiter->joined)
		return;
	spin_lock(&net->line.lock);
	if (!waiter->granted)
		list_del(&waiter->node);
	spin_unlock(&net->line.lock);
	waiter->joined = false;
}

u64 mrc_line_stalled_ns(const struct mrc_net *net, u16 planes)
{
	unsigned long each = planes;
	unsigned int index;
	u64 moved_ns = 0;

	for_each_set_bit(index, &each, MRC_MAX_PLANES) {
		const struct mrc_plane *plane = rcu_dereference(net->planes[index]);

		if (plane)
			moved_ns = max(moved_ns, READ_ONCE(plane->gate.moved_ns));
	}
	return moved_ns + STALL_NS;
}

static void check_full(struct mrc_plane *plane)
{
	struct mrc_line *line = &plane->net->line;
	u64 now_ns;

	if (likely(load_of(plane) < limit_of(plane)) || READ_ONCE(line->full) & BIT(plane->index))
		return;
	now_ns = ktime_get_ns();
	spin_lock(&line->lock);
	close_gate(plane);
	WRITE_ONCE(plane->gate.moved_ns, now_ns);
	watch(plane, now_ns);
	spin_unlock(&line->lock);
}

void mrc_line_promise(struct mrc_net *net, unsigned int index, u32 bytes)
{
	struct mrc_plane *plane = rcu_dereference(net->planes[index]);

	atomic_add(bytes, &net->line.promised[index].bytes);
	if (plane)
		check_full(plane);
}

void mrc_line_redeem(struct mrc_net *net, unsigned int index, u32 bytes)
{
	struct mrc_plane *plane;

	/* Its barrier pairs with that of watch(). */
	atomic_sub_return(bytes, &net->line.promised[index].bytes);
	plane = rcu_dereference(net->planes[index]);
	if (plane)
		check_drained(plane);
}

void mrc_line_charge(struct mrc_plane *plane, struct sk_buff *skb)
{
	skb_set_owner_w(skb, plane->gate.socket->sk);
	check_full(plane);
}

void mrc_line_sent(struct mrc_plane *plane)
{
	if (likely(!READ_ONCE(plane->gate.refusals)))
		return;
	WRITE_ONCE(plane->gate.refusals, 0);
	WRITE_ONCE(plane->gate.moved_ns, ktime_get_ns());
}

void mrc_line_refused(struct mrc_plane *plane)
{
	struct mrc_line *line = &plane->net->line;
	struct mrc_gate *gate = &plane->gate;
	u32 refusals = READ_ONCE(gate->refusals);
	u64 now_ns = ktime_get_ns();

	spin_lock(&line->lock);
	if (now_ns >= gate->paused_until_ns) {
		if (!refusals)
			WRITE_ONCE(gate->moved_ns, now_ns);
		gate->paused_until_ns = now_ns + (FIRST_PAUSE_NS << refusals);
		WRITE_ONCE(gate->refusals, min_t(u32, refusals + 1, MAX_PAUSE_DOUBLINGS));
		set_limit(plane, min(load_of(plane), limit_of(plane)) / 2);
		close_gate(plane);
		WRITE_ONCE(line->refusing, line->refusing | BIT(plane->index));
		queue_work(line_queue, &line->work);
	}
	spin_unlock(&line->lock);
}
