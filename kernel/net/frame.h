/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Building and sending a frame: one packet, or a burst of them in a GSO buffer.
 *
 * Open a frame; for each packet begin it, add its payload, and end it; then send.
 * Packets from the middle of a message can be added as one, with mrc_frame_repeat().
 * A failure on the way is remembered, and makes the send fail. All of it runs
 * under RCU with bottom halves disabled.
 */
#ifndef MRC_NET_FRAME_H
#define MRC_NET_FRAME_H

#include "net/icrc.h"
#include "net/view.h"

/* Payloads up to this size are cheaper to copy than to refer to. */
#define MRC_COPY_BREAK		256

/* A copied packet, even from single pages, takes no more fragments than this. */
#define MRC_FRAGS_FOR_COPY	3

struct mrc_frame {
	const struct mrc_view *view;
	struct sk_buff *skb;		/* NULL until the first packet */
	struct mrc_envelope envelope;
	u16 path;
	u16 packets;
	u16 max_packets;
	u16 segment_size;		/* of the first packet, from BTH to iCRC */
	u16 last_size;			/* and of the latest */
	u32 envelope_crc;		/* for a packet of that size */
	const u8 *frag_end;		/* of the last fragment, if that is in the scratch page */
	bool failed;

	/* The packet under way. */
	const u8 *header;
	u32 payload_size;
	u32 missing_payload;
	u32 crc;
	u8 pad;
	u16 repeats;			/* how many like it are to follow */
	u16 ack_requests;		/* a bit for each of those, the next one lowest */
};

void mrc_frame_open(struct mrc_frame *frame, const struct mrc_view *view, u16 path,
		    u8 traffic_class, unsigned int max_packets);

static inline unsigned int mrc_free_frags(const struct sk_buff *skb)
{
	return MAX_SKB_FRAGS - skb_shinfo(skb)->nr_frags;
}

/*
 * Whether a packet of mrc_packet_size() @size may follow the one or more in the frame. GSO cuts
 * a buffer into equal segments, of which only the last may be shorter.
 */
static inline bool mrc_frame_fits(const struct mrc_frame *frame, unsigned int size)
{
	return !frame->failed && frame->last_size == frame->segment_size &&
	       size <= frame->segment_size && mrc_free_frags(frame->skb) >= MRC_FRAGS_FOR_COPY;
}

/* Sets the header's pad and P_Key. The first may lower @max_packets, to what GSO takes. */
void mrc_frame_begin(struct mrc_frame *frame, struct mrc_header *header, u32 payload_size);

/*
 * @count more packets follow the one just begun, as mrc_header_step() makes them, and the payload
 * that is now added is that of them all. They must not exceed @max_packets.
 */
static inline void mrc_frame_repeat(struct mrc_frame *frame, unsigned int count, u16 ack_requests)
{
	frame->packets += count;
	frame->repeats = count;
	frame->ack_requests = ack_requests;
}

void mrc_frame_add_copy(struct mrc_frame *frame, const void *data, unsigned int size);

/*
 * Refers to the pages of @data, which is in the direct map, where it can. The bytes
 * must stay as they are until they have left.
 */
void mrc_frame_add_reference(struct mrc_frame *frame, const void *data, unsigned int size);
void mrc_frame_end(struct mrc_frame *frame);

/* Returns false if the frame did not leave. An empty frame counts as sent. */
bool mrc_frame_send(struct mrc_frame *frame);

/* Sends an open frame with one packet, whose payload is @padding zeros. */
bool mrc_frame_send_padded(struct mrc_frame *frame, struct mrc_header *header,
			   unsigned int padding);

/* The same, opening the frame first. */
bool mrc_send_padded(const struct mrc_view *view, u16 path, u8 dscp, struct mrc_header *header,
		     unsigned int padding);

static inline bool mrc_send_header(const struct mrc_view *view, u16 path, u8 dscp,
				   struct mrc_header *header)
{
	return mrc_send_padded(view, path, dscp, header, 0);
}

/* Frees the pages that the CPUs were copying into. */
void mrc_frame_exit(void);

#endif
