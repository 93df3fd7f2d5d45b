/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The message that a receiver is in the middle of, and so what it may store out of turn.
 *
 * Packets are accepted in any order, and retired in order. A message's first packet is checked
 * as it is retired, after all earlier messages have ended. From then on the packets of its middle
 * may be issued: stored at once, in any order and on any CPU. One is retired only when its bytes
 * are in place. The last is never issued, so whatever it does comes after all the rest.
 */
#ifndef MRC_PROTO_MESSAGE_H
#define MRC_PROTO_MESSAGE_H

#include "proto/wire.h"

#define MRC_MESSAGE_KINDS	(MRC_IS_SEND | MRC_IS_WRITE | MRC_IS_REPLY_STREAM)

/* It starts zeroed. */
struct mrc_message {
	u32 kind;		/* one of MRC_MESSAGE_KINDS; 0 between messages */
	u32 offset;		/* bytes of it that are retired */
	u32 room;		/* the owner sets this, as it retires the first: the most it can have */
	u32 issued;		/* none has been beyond this many PSNs, from the next to retire */
	u32 ended;		/* messages so far */
	u16 msn;		/* of the latest request that was retired, if there is one */
};

/* A packet, or a run of them from the middle of one message. */
struct mrc_piece {
	u32 traits;
	u32 payload_size;	/* of all */
	u16 count;
	u16 msn;
};

/*
 * Whether a request's number fits its place, @ahead PSNs past the next to retire. At 800 Gb/s the
 * wire's PSNs go round in under a second, so a packet from a stalled port can seem to be new.
 */
static inline bool mrc_message_is_plausible(const struct mrc_message *message,
					    const struct mrc_piece *piece, u32 ahead)
{
	return !(message->kind || message->ended) || (u16)(piece->msn - message->msn) <= ahead + 1;
}

/*
 * Whether a piece that is @ahead PSNs past the next to retire may be issued. If so it counts as
 * that, and belongs at *@offset.
 */
bool mrc_message_issue(struct mrc_message *message, const struct mrc_piece *piece, u32 ahead,
		       unsigned int mtu_shift, u32 *offset);

/*
 * Whether the next piece to retire would end the message in front of bytes that were issued. Only
 * a faulty peer does that. Their copies must be stopped first, as the buffer is about to go back.
 */
static inline bool mrc_message_is_cut_short(const struct mrc_message *message,
					    const struct mrc_piece *piece)
{
	return (piece->traits & MRC_IS_LAST) && message->issued;
}

/* Returns whether it began a message, whose middle may be waiting to be issued. */
bool mrc_message_retire(struct mrc_message *message, const struct mrc_piece *piece);

#endif
