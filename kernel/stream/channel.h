/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A channel: all that streams know of whoever owns them. It names the two ends, and holds the
 * clock and the budget of the present turn. One CPU at a time uses a channel and its streams,
 * under RCU and with bottom halves disabled.
 */
#ifndef MRC_STREAM_CHANNEL_H
#define MRC_STREAM_CHANNEL_H

#include "peer/peer.h"
#include "stream/kept.h"

struct mrc_outbound;

struct mrc_channel {
	struct mrc_bell bell;		/* any CPU may ring it, to ask for a turn */
	struct mrc_net *net;
	struct mrc_held_memory *held;
	struct mrc_peer *peer;		/* NULL while there are no streams */
	struct mrc_profile *cc;		/* NULL for the device's own settings */
	u32 local_id;			/* the numbers that packets give the two ends */
	u32 remote_id;
	struct mrc_class class;		/* as the owner asked */
	u8 mtu_class;
	bool halted;			/* the owner has failed: nothing more is sent or executed */
	bool paging;			/* the owner waits for a page: nothing is sent */

	/* A stream that waits for a larger ring, which the owner is to find where it may sleep. */
	struct mrc_outbound *cramped;

	/* For one turn. */
	const struct mrc_view *view;	/* of @peer; NULL if there is none, or no memory */
	u64 now_ns;
	u64 wake_ns;			/* when it needs its next turn; 0 for never */
	int budget;			/* packets that it may still send or execute; a job is one */
	bool bell_due;			/* this CPU's lane has been given a job, and will ring */
	struct mrc_kept *offered;	/* the packet in hand, if kept: a stream may take it over */

	struct mrc_path_counts path_counts;	/* empty unless there is a @peer */
};

static inline unsigned int mrc_channel_mtu_shift(const struct mrc_channel *channel)
{
	return 8 + channel->mtu_class;
}

/* The planes that can carry its data. */
static inline u16 mrc_channel_planes(const struct mrc_channel *channel)
{
	return channel->view ? mrc_view_planes(channel->view, channel->mtu_class) : 0;
}

/* Asks for another turn no later than @time_ns. */
static inline void mrc_channel_wake_at(struct mrc_channel *channel, u64 time_ns)
{
	channel->wake_ns = min_not_zero(channel->wake_ns, time_ns);
}

#endif
