/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A received packet that is kept: for its QP's owner, for its turn, or while a lane stores its
 * payload. All of it runs with bottom halves disabled.
 */
#ifndef MRC_STREAM_KEPT_H
#define MRC_STREAM_KEPT_H

#include <linux/llist.h>
#include <linux/percpu_counter.h>
#include <linux/rbtree.h>

#include "queue/memory.h"
#include "stream/lane.h"

/* The memory of all that a device keeps. An skb counts whole while any of its packets needs it. */
struct mrc_held_memory {
	struct percpu_counter bytes;
	s64 limit;
};

struct mrc_kept {
	struct mrc_packet packet;	/* its skb is NULL once the payload is stored */
	struct mrc_held_memory *memory;
	union {
		struct llist_node backlog;
		struct rb_node held;
	};
	u32 psn;
	bool issued;			/* the payload has been given to a lane, or stored */
	struct mrc_target target;
	struct mrc_job job;		/* its CPU starts as the one that received the packet */
};

/* Oldest first, linked by their @backlog. It starts zeroed. */
struct mrc_kept_queue {
	struct mrc_kept *first;
	struct mrc_kept *last;
	u32 count;
};

static inline void mrc_kept_queue_push(struct mrc_kept_queue *queue, struct mrc_kept *kept)
{
	if (queue->count++)
		queue->last->backlog.next = &kept->backlog;
	else
		queue->first = kept;
	queue->last = kept;
}

/* Of one that is not empty. */
static inline struct mrc_kept *mrc_kept_queue_pop(struct mrc_kept_queue *queue)
{
	struct mrc_kept *kept = queue->first;

	if (--queue->count)
		queue->first = llist_entry(kept->backlog.next, struct mrc_kept, backlog);
	return kept;
}

int mrc_kept_init(void);
void mrc_kept_exit(void);

/* For each received frame, before any of its packets is kept. */
static inline void mrc_kept_prepare(struct sk_buff *skb)
{
	atomic_set((atomic_t *)skb->cb, 0);
}

static inline bool mrc_held_memory_is_spent(struct mrc_held_memory *memory)
{
	return percpu_counter_read_positive(&memory->bytes) > memory->limit;
}

/* A copy that outlives the call that was given @packet, or NULL. */
struct mrc_kept *mrc_keep(struct mrc_held_memory *memory, const struct mrc_packet *packet);
void mrc_kept_drop_payload(struct mrc_kept *kept);
void mrc_kept_free(struct mrc_kept *kept);

/* These store the payload at @kept->target. If a key forbids that, the packet keeps it. */
void mrc_kept_store(struct mrc_kept *kept);
void mrc_kept_store_by_lane(struct mrc_kept *kept, struct mrc_bell *bell);

#endif
