// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "compat/compat.h"
#include "fabric/events.h"

#define RING_SLOTS	1024

static struct mrc_event *slot_at(const struct mrc_event_ring *ring, u64 position)
{
	return &ring->slots[position % RING_SLOTS];
}

void mrc_history_record(struct mrc_history *history, struct mrc_event *event)
{
	struct mrc_event_ring *ring = &history->rings[event->kind];

	spin_lock_bh(&history->lock);
	event->number = ++history->latest;
	event->number_in_kind = ring->count + 1;
	event->time_ns = ktime_get_real_ns();
	*slot_at(ring, ring->count++) = *event;
	spin_unlock_bh(&history->lock);
	queue_work(system_dfl_wq, &history->announcer);
}

static const struct mrc_event *first_after(const struct mrc_event_ring *ring, u64 after)
{
	u64 low = ring->count - min_t(u64, ring->count, RING_SLOTS), high = ring->count;

	while (low < high) {
		u64 middle = low + (high - low) / 2;

		if (slot_at(ring, middle)->number > after)
			high = middle;
		else
			low = middle + 1;
	}
	return low < ring->count ? slot_at(ring, low) : NULL;
}

bool mrc_history_next(struct mrc_history *history, u64 after, struct mrc_event *event)
{
	const struct mrc_event *oldest = NULL;
	unsigned int kind;

	spin_lock_bh(&history->lock);
	for (kind = 0; kind < ARRAY_SIZE(history->rings); kind++) {
		const struct mrc_event *found = first_after(&history->rings[kind], after);

		if (found && (!oldest || found->number < oldest->number))
			oldest = found;
	}
	if (oldest)
		*event = *oldest;
	spin_unlock_bh(&history->lock);
	return oldest;
}

static void announce_new(struct work_struct *work)
{
	struct mrc_history *history = container_of(work, struct mrc_history, announcer);
	struct mrc_event event;

	while (mrc_history_next(history, history->announced, &event)) {
		history->announced = event.number;
		history->announce(history, &event);
		cond_resched();
	}
}

int mrc_history_init(struct mrc_history *history, mrc_announce *announce)
{
	struct mrc_event *slots;
	unsigned int kind;

	slots = kvcalloc(ARRAY_SIZE(history->rings) * RING_SLOTS, sizeof(*slots), GFP_KERNEL);
	if (!slots)
		return -ENOMEM;
	for (kind = 0; kind < ARRAY_SIZE(history->rings); kind++)
		history->rings[kind].slots = slots + kind * RING_SLOTS;
	spin_lock_init(&history->lock);
	INIT_WORK(&history->announcer, announce_new);
	history->announce = announce;
	return 0;
}

void mrc_history_release(struct mrc_history *history)
{
	cancel_work_sync(&history->announcer);
	kvfree(history->rings[0].slots);
}
