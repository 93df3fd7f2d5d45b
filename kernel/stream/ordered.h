/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The streams of plain RoCE, whose receiver takes packets only in order. All that a channel sends
 * keeps to one path, its course. A stream sends from a PSN on, and its owner may set that back.
 */
#ifndef MRC_STREAM_ORDERED_H
#define MRC_STREAM_ORDERED_H

#include "proto/pacer.h"
#include "stream/outbound.h"

/* It starts zeroed. */
struct mrc_course {
	struct mrc_pacer pacer;
	u64 notified_ns;	/* when we last told the peer of congestion */
	u16 path;
	bool chosen;
};

struct mrc_ordered_source {
	/*
	 * Describes the packet at @packet->psn, which it may move past PSNs that are not the
	 * stream's. Returns how many PSNs that takes, or 0 if there is none to send.
	 */
	u32 (*describe)(struct mrc_channel *channel, struct mrc_outgoing *packet);
	/* The message could not be read. This must halt the channel, have it page, or move @next on. */
	void (*unreadable)(struct mrc_channel *channel, u32 cookie);
	bool asks;		/* each frame's last packet asks for an ACK */
};

struct mrc_ordered {
	const struct mrc_ordered_source *source;
	struct mrc_outbound *outbound;	/* of which it uses only the waiter and the counts */
	u32 next;			/* the PSN to send */
	u32 end;			/* the first that never was */
};

/*
 * Sends what the source, the rate, the port and the turn's budget allow. Returns whether one of the
 * last three holds it back, which is then no fault of the peer's.
 */
bool mrc_ordered_send(struct mrc_channel *channel, struct mrc_course *course,
		      struct mrc_ordered *stream);

/* Sends an ACK or a NAK, behind all that has been sent. */
void mrc_course_answer(struct mrc_channel *channel, struct mrc_course *course, u32 psn,
		       struct mrc_ack ack);

/* A packet has come with a congestion mark, and a notification has. */
void mrc_course_marked(struct mrc_channel *channel, struct mrc_course *course);
void mrc_course_notified(struct mrc_channel *channel, struct mrc_course *course);

/* Its plane seems to have failed. Takes another, and one of @preferred if it can. */
void mrc_course_move(struct mrc_channel *channel, struct mrc_course *course, u16 preferred);

#endif
