/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The first round trip with a peer. Where hosts are cabled to each other, only some planes lead to
 * it, and nobody resends a datagram that took another. So the first ones wait until that is known.
 *
 * Under RCU, with bottom halves disabled. The owner serialises what changes a greeting.
 */
#ifndef MRC_PEER_GREETING_H
#define MRC_PEER_GREETING_H

#include "peer/transmit.h"

struct mrc_greeting {
	struct sk_buff_head waiting;	/* its own lock is not used */
	bool over;			/* a probe has been answered, or missed */
};

/* Asks for the link addresses of the next hops that are unknown, ahead of any packet. */
void mrc_greeting_prepare(const struct mrc_view *view);

/* The same even for those that have been asked before, since no probe will. */
void mrc_greeting_repeat(const struct mrc_view *view);

/* Returns whether it has taken @skb, which is one packet for @plane. */
bool mrc_greeting_hold(struct mrc_greeting *greeting, const struct mrc_view *view,
		       unsigned int plane, struct sk_buff *skb);

/* Sends what was @waiting, on one of the @resolved planes if there is any. */
void mrc_greeting_release(struct sk_buff_head *waiting, const struct mrc_view *view, u16 resolved);

#endif
