// SPDX-License-Identifier: GPL-2.0
#include "proto/paths.h"
#include "proto/tx_window.h"

/* A link is the low bits of a PSN, so it survives a move to a larger ring. */
#define LINK_MASK	0x7fff
#define NO_LINK		0xffff

void mrc_tx_window_init(struct mrc_tx_window *window, u32 first_psn, struct mrc_tx_slot *slots,
			u32 capacity)
{
	*window = (struct mrc_tx_window){
		.slots = slots,
		.capacity = capacity,
		.range = MRC_WINDOW_PACKETS,
		.oldest = first_psn,
		.next = first_psn,
		.in_flight = { NO_LINK, NO_LINK },
		.lost = { NO_LINK, NO_LINK },
	};
}

void mrc_tx_window_move(struct mrc_tx_window *window, struct mrc_tx_slot *slots, u32 capacity)
{
	u32 psn;

	for (psn = window->next - window->capacity; psn != window->next; psn++)
		slots[psn & (capacity - 1)] = *mrc_tx_slot(window, psn);
	window->slots = slots;
	window->capacity = capacity;
}

struct mrc_tx_slot *mrc_tx_window_recall(const struct mrc_tx_window *window, u32 psn)
{
	struct mrc_tx_slot *slot = mrc_tx_slot(window, psn);

	if (window->next - 1 - psn >= window->capacity || slot->state == MRC_TX_UNUSED)
		return NULL;
	return slot;
}

static bool follow(const struct mrc_tx_window *window, u16 link, u32 *psn)
{
	*psn = window->oldest + ((link - window->oldest) & LINK_MASK);
	return link != NO_LINK;
}

bool mrc_tx_window_first(const struct mrc_tx_window *window, const struct mrc_tx_list *list,
			 u32 *psn)
{
	return follow(window, list->first, psn);
}

bool mrc_tx_window_following(const struct mrc_tx_window *window, u32 *psn)
{
	return follow(window, mrc_tx_slot(window, *psn)->next, psn);
}

static void append(struct mrc_tx_window *window, struct mrc_tx_list *list, u32 psn)
{
	struct mrc_tx_slot *slot = mrc_tx_slot(window, psn);

	slot->previous = list->last;
	slot->next = NO_LINK;
	if (list->last == NO_LINK)
		list->first = psn & LINK_MASK;
	else
		mrc_tx_slot(window, list->last)->next = psn & LINK_MASK;
	list->last = psn & LINK_MASK;
}

/* Takes a packet that is in flight or lost off its list. */
static void detach(struct mrc_tx_window *window, const struct mrc_tx_slot *slot)
{
	struct mrc_tx_list *list = &window->lost;

	if (slot->state == MRC_TX_IN_FLIGHT) {
		list = &window->in_flight;
		window->bytes_in_flight -= slot->size;
		window->landed[mrc_path_plane(slot->path)] += slot->size;
		window->landed_planes |= BIT(mrc_path_plane(slot->path));
	}
	if (slot->previous == NO_LINK)
		list->first = slot->next;
	else
		mrc_tx_slot(window, slot->previous)->next = slot->next;
	if (slot->next == NO_LINK)
		list->last = slot->previous;
	else
		mrc_tx_slot(window, slot->next)->previous = slot->previous;
}

struct mrc_tx_slot *mrc_tx_window_send(struct mrc_tx_window *window, u32 psn, u16 size, u16 path)
{
	struct mrc_tx_slot *slot = mrc_tx_slot(window, psn);

	if (psn == window->next) {
		window->next++;
		slot->sends = 0;
		slot->delayed_ns = 0;
		slot->presumed_lost = false;
	} else {
		detach(window, slot);
	}
	if (slot->sends < U8_MAX)
		slot->sends++;
	slot->state = MRC_TX_IN_FLIGHT;
	slot->size = size;
	slot->path = path;
	slot->timed = false;
	slot->copied = false;
	window->bytes_in_flight += size;
	append(window, &window->in_flight, psn);
	return slot;
}

u32 mrc_tx_window_repeat(struct mrc_tx_window *window, u32 count)
{
	const struct mrc_tx_slot *model = mrc_tx_slot(window, window->next - 1);
	u32 ahead = model->ahead * MRC_FLIGHT_UNIT, left;

	count = min(count, mrc_tx_window_room(window));
	for (left = count; left; left--) {
		struct mrc_tx_slot *slot = mrc_tx_slot(window, window->next);

		ahead += model->size;
		*slot = *model;
		slot->ahead = mrc_flight_units(ahead);
		append(window, &window->in_flight, window->next++);
	}
	window->bytes_in_flight += count * model->size;
	return count;
}

void mrc_tx_window_lose(struct mrc_tx_window *window, u32 psn)
{
	struct mrc_tx_slot *slot = mrc_tx_slot(window, psn);

	detach(window, slot);
	slot->state = MRC_TX_LOST;
	append(window, &window->lost, psn);
}

void mrc_tx_window_arrive(struct mrc_tx_window *window, u32 psn)
{
	struct mrc_tx_slot *slot = mrc_tx_slot(window, psn);

	detach(window, slot);
	slot->state = MRC_TX_ARRIVED;
	window->arrived++;
}

void mrc_tx_window_advance(struct mrc_tx_window *window)
{
	window->oldest++;
	window->arrived--;
}
