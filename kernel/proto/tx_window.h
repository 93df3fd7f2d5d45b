/* SPDX-License-Identifier: GPL-2.0 */
/* The sender's record of each packet from the oldest unacknowledged one on. */
#ifndef MRC_PROTO_TX_WINDOW_H
#define MRC_PROTO_TX_WINDOW_H

#include "proto/psn.h"

#define MRC_TX_MAX_SLOTS	4096
#define MRC_FLIGHT_UNIT		256	/* bytes */

enum mrc_tx_state {
	MRC_TX_UNUSED,
	MRC_TX_IN_FLIGHT,
	MRC_TX_LOST,		/* waits to be resent */
	MRC_TX_ARRIVED,
};

/* A slot stays readable after the window has passed it, until it is reused. */
struct mrc_tx_slot {
	u64 sent_ns;		/* of the latest transmission, as is @path */
	union {
		u32 delayed_ns;		/* until it is resent: how long it took to leave the host */
		u32 resent_after_ns;	/* from then on: from the first transmission to the second */
	};
	u32 cookie;		/* the owner's means to build the packet again */
	u16 previous;		/* links in the list of its state */
	u16 next;
	u16 path;
	u16 size;		/* nominal bytes */
	u16 ahead;		/* in flight on its plane as it left, in MRC_FLIGHT_UNIT */
	u8 state : 2;
	bool stamped : 1;	/* it carried a timestamp */
	bool copied : 1;	/* and a timeout has sent it again, outside the windows */
	u8 first_plane;		/* of the first transmission, once there is a second */
	u8 sends;		/* saturates */
	bool timed;		/* it has given its round-trip sample */
	bool presumed_lost;	/* loss detection, not a refusal, caused its resend */
};

struct mrc_tx_list {
	u16 first;
	u16 last;
};

struct mrc_tx_window {
	struct mrc_tx_slot *slots;	/* the owner's memory: a ring, by PSN */
	u32 capacity;			/* a power of two */
	u32 range;			/* how many PSNs from @oldest on the peer takes */
	u32 oldest;			/* every earlier PSN is acknowledged */
	u32 next;			/* the first PSN never sent */
	u32 arrived;			/* how many from @oldest on are known to have arrived */
	u32 bytes_in_flight;
	u32 landed[MRC_MAX_PLANES];	/* bytes no longer in flight; the owner clears them */
	u16 landed_planes;
	struct mrc_tx_list in_flight;	/* in the order of sending */
	struct mrc_tx_list lost;
};

static inline u16 mrc_flight_units(u32 bytes)
{
	return bytes < 0xffff * MRC_FLIGHT_UNIT ? (bytes + MRC_FLIGHT_UNIT / 2) / MRC_FLIGHT_UNIT :
						  0xffff;
}

/* Here and in mrc_tx_window_move(), @slots are zeroed. */
void mrc_tx_window_init(struct mrc_tx_window *window, u32 first_psn, struct mrc_tx_slot *slots,
			u32 capacity);

/* Moves to a larger ring. The old one is the owner's to free. */
void mrc_tx_window_move(struct mrc_tx_window *window, struct mrc_tx_slot *slots, u32 capacity);

static inline struct mrc_tx_slot *mrc_tx_slot(const struct mrc_tx_window *window, u32 psn)
{
	return &window->slots[psn & (window->capacity - 1)];
}

static inline bool mrc_tx_window_holds(const struct mrc_tx_window *window, u32 psn)
{
	return psn - window->oldest < window->next - window->oldest;
}

static inline bool mrc_tx_window_empty(const struct mrc_tx_window *window)
{
	return window->oldest == window->next;
}

/* How many new packets the ring and the peer's range still take. */
static inline u32 mrc_tx_window_room(const struct mrc_tx_window *window)
{
	u32 size = window->capacity < window->range ? window->capacity : window->range;
	u32 used = window->next - window->oldest;

	return used < size ? size - used : 0;
}

static inline bool mrc_tx_window_full(const struct mrc_tx_window *window)
{
	return !mrc_tx_window_room(window);
}

/* The slot of a PSN that was sent recently enough to be on record, or NULL. */
struct mrc_tx_slot *mrc_tx_window_recall(const struct mrc_tx_window *window, u32 psn);

/* These return false at the end of the list. */
bool mrc_tx_window_first(const struct mrc_tx_window *window, const struct mrc_tx_list *list,
			 u32 *psn);
bool mrc_tx_window_following(const struct mrc_tx_window *window, u32 *psn);

/* Puts in flight either a lost packet or, if the window is not full, PSN @next. */
struct mrc_tx_slot *mrc_tx_window_send(struct mrc_tx_window *window, u32 psn, u16 size, u16 path);

/* The latest packet sent was new. Puts up to @count more like it in flight; returns how many. */
u32 mrc_tx_window_repeat(struct mrc_tx_window *window, u32 count);

/* @psn is in flight. */
void mrc_tx_window_lose(struct mrc_tx_window *window, u32 psn);

/* @psn is in flight or lost. */
void mrc_tx_window_arrive(struct mrc_tx_window *window, u32 psn);

/* Drops the oldest packet, which has arrived. */
void mrc_tx_window_advance(struct mrc_tx_window *window);

#endif
