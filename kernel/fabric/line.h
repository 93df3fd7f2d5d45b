/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Back-pressure. A plane takes only so many bytes of data that its port has not yet sent. Once it
 * is full, its room goes to the device's line of waiting senders, one turn each, until nobody in
 * the line wants it. Control packets are not counted, and never wait.
 *
 * Unless it says otherwise, all of it runs under RCU with bottom halves disabled.
 */
#ifndef MRC_FABRIC_LINE_H
#define MRC_FABRIC_LINE_H

#include "fabric/plane.h"

/* What a sender may put on full planes in one turn. */
#define MRC_LINE_TURN_BYTES	SZ_32K

/* How to make a sender or receiver look at its work again. It is freed only through RCU. */
struct mrc_bell {
	void (*ring)(struct mrc_bell *bell);
};

/* A sender's place in the line. It starts zeroed, and is used by one CPU at a time. */
struct mrc_waiter {
	struct list_head node;	/* the line's lock guards all but @joined */
	struct mrc_bell *bell;
	u16 wanted;		/* planes */
	u16 granted;		/* those that it may use, now that it is called; else 0 */
	bool joined;
};

/* These may sleep. A gate comes before its plane is published, and goes when no sender has it. */
int mrc_lines_init(void);
void mrc_lines_exit(void);
void mrc_line_init(struct mrc_net *net);
void mrc_line_release(struct mrc_net *net);
int mrc_gate_init(struct mrc_plane *plane);
void mrc_gate_release(struct mrc_plane *plane);

/* Those of @planes that anybody may use. */
static inline u16 mrc_line_open_planes(const struct mrc_net *net, u16 planes)
{
	return planes & ~READ_ONCE(net->line.full);
}

/* Those of @planes whose ports have not just refused a frame; or else all of them. */
static inline u16 mrc_line_willing_planes(const struct mrc_net *net, u16 planes)
{
	return planes & ~READ_ONCE(net->line.refusing) ?: planes;
}

/* Waits for one of @planes. Returns false instead if one is open, or the waiter has been called. */
bool mrc_line_join(struct mrc_net *net, struct mrc_waiter *waiter, struct mrc_bell *bell,
		   u16 planes);
void mrc_line_leave(struct mrc_net *net, struct mrc_waiter *waiter);

/* Returns the planes for which its turn has come, which ends its wait; or 0. */
static inline u16 mrc_line_take_turn(struct mrc_waiter *waiter)
{
	/* Pairs with call_next(), which has taken it off the list. */
	u16 granted = waiter->joined ? smp_load_acquire(&waiter->granted) : 0;

	if (granted)
		waiter->joined = false;
	return granted;
}

/* The time after which all of @planes count as stalled, unless one of them moves on. */
u64 mrc_line_stalled_ns(const struct mrc_net *net, u16 planes);

/* Counts @bytes against a plane from now until the second call, while their frame is built. */
void mrc_line_promise(struct mrc_net *net, unsigned int index, u32 bytes);
void mrc_line_redeem(struct mrc_net *net, unsigned int index, u32 bytes);

/* Counts @skb against the plane until it is freed or orphaned. */
void mrc_line_charge(struct mrc_plane *plane, struct sk_buff *skb);

/* The port took a frame, or refused it. */
void mrc_line_sent(struct mrc_plane *plane);
void mrc_line_refused(struct mrc_plane *plane);

#endif
