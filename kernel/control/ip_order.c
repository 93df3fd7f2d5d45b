// SPDX-License-Identifier: GPL-2.0
#include <net/tcp.h>

#include "compat/compat.h"
#include "control/ip_order.h"

/* A flow that finds its place taken by a busy one is handed on as it comes. */
#define FLOWS		1024
#define IDLE_TIME	(HZ / 4)

/* Beyond this, for all flows together, nothing waits. */
#define MAX_HELD_BYTES	SZ_64M

#define OUTLETS		16
#define OUTLET_BYTES	SZ_32M	/* of each; what a flow has held comes at once */

/* A flow always has the same outlet. The queue of whichever CPU it came to would reorder it again. */
struct outlet {
	struct napi_struct napi;
	struct sk_buff_head queue;
	atomic_t bytes;
} ____cacheline_aligned_in_smp;

struct flow {
	spinlock_t lock;		/* bottom halves off; guards all the rest */
	u32 hash;
	u32 next;			/* the sequence number that is due */
	unsigned long used;		/* jiffies */
	u64 progress_ns;		/* when that last arrived while others waited */
	struct rb_root held;		/* by sequence number */
	struct hrtimer timer;
	struct mrc_ip_order *order;
};

struct mrc_ip_order {
	struct net_device *netdev;
	atomic_t held_bytes;
	struct outlet outlets[OUTLETS];
	struct flow flows[FLOWS];
};

struct held {
	u64 arrived_ns;
	u32 patience_ns;
	u32 seq;
	u32 end;
};

static struct held *held_of(const struct sk_buff *skb)
{
	return (struct held *)skb->cb;
}

static int poll(struct napi_struct *napi, int budget)
{
	struct outlet *outlet = container_of(napi, struct outlet, napi);
	struct sk_buff *skb;
	int done = 0;

	while (done < budget && (skb = skb_dequeue(&outlet->queue))) {
		atomic_sub(skb->truesize, &outlet->bytes);
		napi_gro_receive(napi, skb);
		done++;
	}
	if (done < budget)
		napi_complete_done(napi, done);
	return done;
}

static void hand_on(struct mrc_ip_order *order, u32 hash, struct sk_buff *skb)
{
	struct outlet *outlet = &order->outlets[hash % OUTLETS];

	if (atomic_read(&outlet->bytes) >= OUTLET_BYTES) {
		DEV_STATS_INC(order->netdev, rx_dropped);
		kfree_skb(skb);
		return;
	}
	atomic_add(skb->truesize, &outlet->bytes);
	skb_queue_tail(&outlet->queue, skb);
	napi_schedule(&outlet->napi);
}

static void advance(struct flow *flow, struct sk_buff *skb, u32 end)
{
	if (after(end, flow->next))
		flow->next = end;
	hand_on(flow->order, flow->hash, skb);
}

/* Hands on all that is in order, or has waited long enough for a gap that is not being filled. */
static void drain(struct flow *flow, u64 now_ns)
{
	struct mrc_ip_order *order = flow->order;
	struct sk_buff *skb;

	while ((skb = skb_rb_first(&flow->held))) {
		const struct held *held = held_of(skb);
		u64 due_ns = max(held->arrived_ns, flow->progress_ns) + held->patience_ns;

		if (after(held->seq, flow->next) && now_ns < due_ns &&
		    atomic_read(&order->held_bytes) <= MAX_HELD_BYTES) {
			if (!hrtimer_is_queued(&flow->timer))
				hrtimer_start(&flow->timer, ns_to_ktime(due_ns), HRTIMER_MODE_ABS_SOFT);
			return;
		}
		rb_erase(&skb->rbnode, &flow->held);
		atomic_sub(skb->truesize, &order->held_bytes);
		/* The tree's node lies over these. */
		skb->next = NULL;
		skb->prev = NULL;
		skb->dev = order->netdev;
		advance(flow, skb, held->end);
	}
}

static enum hrtimer_restart patience_ended(struct hrtimer *timer)
{
	struct flow *flow = container_of(timer, struct flow, timer);

	spin_lock(&flow->lock);
	drain(flow, ktime_get_ns());
	spin_unlock(&flow->lock);
	return HRTIMER_NORESTART;
}

static bool is_earlier(struct rb_node *one, const struct rb_node *other)
{
	return before(held_of(rb_to_skb(one))->seq, held_of(rb_to_skb(other))->seq);
}

static void add_to_flow(struct flow *flow, struct sk_buff *skb,
			const struct mrc_tcp_segment *segment, u32 patience_ns)
{
	bool early = after(segment->seq, flow->next);
	u64 now_ns;

	if (!early && RB_EMPTY_ROOT(&flow->held)) {
		advance(flow, skb, segment->end);
		return;
	}
	now_ns = ktime_get_ns();
	if (early) {
		*held_of(skb) = (struct held){ now_ns, patience_ns, segment->seq, segment->end };
		atomic_add(skb->truesize, &flow->order->held_bytes);
		rb_add(&skb->rbnode, &flow->held, is_earlier);
	} else {
		if (after(segment->end, flow->next))
			flow->progress_ns = now_ns;
		advance(flow, skb, segment->end);
	}
	drain(flow, now_ns);
}

/* Returns whether the place is that of the segment's flow, or can be made so. */
static bool claim(struct flow *flow, const struct mrc_tcp_segment *segment)
{
	bool is_own = flow->hash == segment->flow;

	if (RB_EMPTY_ROOT(&flow->held) && (is_own ? segment->syn : jiffies - flow->used > IDLE_TIME)) {
		flow->hash = segment->flow;
		flow->next = segment->seq;
	} else if (!is_own) {
		return false;
	}
	flow->used = jiffies;
	return true;
}

void mrc_ip_order_add(struct mrc_ip_order *order, struct sk_buff *skb,
		      const struct mrc_tcp_segment *segment, u32 patience_ns)
{
	struct flow *flow = &order->flows[segment->flow % FLOWS];

	if (segment->seq == segment->end) {
		hand_on(order, segment->flow, skb);
		return;
	}
	spin_lock(&flow->lock);
	if (claim(flow, segment))
		add_to_flow(flow, skb, segment, patience_ns);
	else
		hand_on(order, segment->flow, skb);
	spin_unlock(&flow->lock);
}

struct mrc_ip_order *mrc_ip_order_create(struct net_device *netdev)
{
	struct mrc_ip_order *order = kvzalloc(sizeof(*order), GFP_KERNEL);
	struct outlet *outlet;
	struct flow *flow;

	if (!order)
		return NULL;
	order->netdev = netdev;
	for (flow = order->flows; flow < order->flows + FLOWS; flow++) {
		spin_lock_init(&flow->lock);
		hrtimer_setup(&flow->timer, patience_ended, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
		flow->used = jiffies - 2 * IDLE_TIME;
		flow->order = order;
	}
	for (outlet = order->outlets; outlet < order->outlets + OUTLETS; outlet++) {
		skb_queue_head_init(&outlet->queue);
		set_bit(NAPI_STATE_NO_BUSY_POLL, &outlet->napi.state);
		netif_napi_add(netdev, &outlet->napi, poll);
		napi_enable(&outlet->napi);
	}
	return order;
}

void mrc_ip_order_destroy(struct mrc_ip_order *order)
{
	struct sk_buff *skb, *next;
	struct outlet *outlet;
	struct flow *flow;

	for (flow = order->flows; flow < order->flows + FLOWS; flow++) {
		hrtimer_cancel(&flow->timer);
		rbtree_postorder_for_each_entry_safe(skb, next, &flow->held, rbnode)
			kfree_skb(skb);
	}
	for (outlet = order->outlets; outlet < order->outlets + OUTLETS; outlet++) {
		napi_disable(&outlet->napi);
		__netif_napi_del(&outlet->napi);
		skb_queue_purge(&outlet->queue);
	}
	/* As the deletion of a NAPI instance demands. */
	synchronize_net();
	kvfree(order);
}
