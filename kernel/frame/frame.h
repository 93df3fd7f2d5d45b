/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Building a frame: one packet, or a burst of them in a GSO buffer.
 *
 * Open a frame and fill in its envelope; for each packet begin it, add its payload, and end it;
 * then finish the frame. Packets from the middle of a message can be added as one, with
 * mrc_frame_repeat(). A failure on the way is remembered, and shows when the frame is finished.
 * All of it runs with bottom halves disabled.
 *
 * From its first packet on, a frame may hold the vector unit: see crc.h for what that forbids.
 * So a frame that has a packet must be finished, even if it has failed.
 */
#ifndef MRC_FRAME_FRAME_H
#define MRC_FRAME_FRAME_H

#include <linux/netdevice.h>

#include "frame/icrc.h"

/* Packets in a frame, at most: one for each bit of mrc_frame.ack_requests. */
#define MRC_MAX_BURST		16

#define MRC_FRAME_HEADROOM	(NET_SKB_PAD + HH_DATA_ALIGN(ETH_HLEN))

/* The most that GSO takes, from the first BTH to the last iCRC. */
#define MRC_MAX_BURST_SIZE	(GSO_LEGACY_MAX_SIZE - MRC_FRAME_HEADROOM - MRC_MAX_ENVELOPE_SIZE)

struct mrc_frame {
	struct sk_buff *skb;		/* NULL until the first packet */
	struct mrc_envelope envelope;
	u16 packets;
	u16 segment_size;		/* of the first packet, from BTH to iCRC */
	u16 last_size;			/* and of the latest */
	u32 envelope_crc;		/* for a packet of that size */
	const u8 *frag_end;		/* of the last fragment, if that is in the scratch page */
	bool failed;
	enum mrc_crc_method method;	/* of the section that the first packet began */

	/* The packet under way. */
	const u8 *header;
	u32 payload_size;
	u32 missing_payload;
	u32 crc;
	u8 pad;
	u16 repeats;			/* how many like it are to follow */
	u16 ack_requests;		/* a bit for each of those, the next one lowest */
};

/* Leaves the envelope alone. */
static inline void mrc_frame_open(struct mrc_frame *frame)
{
	frame->skb = NULL;
	frame->frag_end = NULL;
	frame->packets = 0;
	frame->failed = false;
}

/* Sets the header's pad, and its P_Key if that is 0. */
void mrc_frame_begin(struct mrc_frame *frame, struct mrc_header *header, u32 payload_size);

/*
 * @count more packets follow the one just begun, as mrc_header_step() makes them, and the payload
 * that is now added is that of them all.
 */
static inline void mrc_frame_repeat(struct mrc_frame *frame, unsigned int count, u16 ack_requests)
{
	frame->packets += count;
	frame->repeats = count;
	frame->ack_requests = ack_requests;
}

/*
 * Copies @data. A frame can wait in a port's queue long after a resend has completed its request,
 * so it must not refer to the program's pages.
 */
void mrc_frame_add(struct mrc_frame *frame, const void *data, unsigned int size);
void mrc_frame_end(struct mrc_frame *frame);

/* Adds a whole packet, whose payload is @padding zeros. */
void mrc_frame_add_padded(struct mrc_frame *frame, struct mrc_header *header, unsigned int padding);

/* Of a frame that has a packet. Returns its skb, which begins at the IP header; or NULL. */
struct sk_buff *mrc_frame_finish(struct mrc_frame *frame);

/* Tells Linux what it needs to know of an @skb that begins with @envelope. */
void mrc_frame_describe(struct sk_buff *skb, const struct mrc_envelope *envelope);

/* Frees the pages that the CPUs were copying into. */
void mrc_frame_exit(void);

#endif
