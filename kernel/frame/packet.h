/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A received packet whose iCRC is good, or the headers of one that a switch has trimmed.
 *
 * It may also stand for a run: several packets of a burst, from the middle of one message, that
 * differ only in PSN and address. The header is then the first one's, with the last one's
 * request for a SACK, and the payload is that of them all.
 */
#ifndef MRC_FRAME_PACKET_H
#define MRC_FRAME_PACKET_H

#include <linux/skbuff.h>

#include "proto/envelope.h"
#include "proto/psn.h"
#include "proto/wire.h"

/*
 * A place in a received skb. skb_copy_bits() searches the fragments from the start on each
 * call, and skb_seq_read()'s state cannot be copied, which a kept packet needs.
 */
struct mrc_reader {
	const u8 *data;
	u32 left;			/* contiguous bytes at @data */
	u32 next_frag;			/* of @part */
	const struct sk_buff *part;	/* the skb, or one on its frag_list */
	const struct sk_buff *next_part;
};

static inline void mrc_reader_init(struct mrc_reader *reader, const struct sk_buff *skb)
{
	*reader = (struct mrc_reader){
		.data = skb->data,
		.left = skb_headlen(skb),
		.part = skb,
		.next_part = skb_shinfo(skb)->frag_list,
	};
}

/* Moves on to where there are bytes. Returns false at the end, or at a device's memory. */
static __always_inline bool mrc_reader_fill(struct mrc_reader *reader)
{
	while (!reader->left) {
		const struct skb_shared_info *info = skb_shinfo(reader->part);

		if (likely(reader->next_frag < info->nr_frags)) {
			const skb_frag_t *frag = &info->frags[reader->next_frag++];

			reader->data = skb_frag_address_safe(frag);
			if (!reader->data)
				return false;
			reader->left = skb_frag_size(frag);
		} else if (reader->next_part) {
			reader->part = reader->next_part;
			reader->next_part = reader->part->next;
			reader->next_frag = 0;
			reader->data = reader->part->data;
			reader->left = skb_headlen(reader->part);
		} else {
			return false;
		}
	}
	return true;
}

/* Passes up to @size contiguous bytes, at *@data. Returns how many; 0 if there are none. */
static __always_inline u32 mrc_reader_take(struct mrc_reader *reader, u32 size, const u8 **data)
{
	if (!mrc_reader_fill(reader))
		return 0;
	size = min(size, reader->left);
	*data = reader->data;
	reader->data += size;
	reader->left -= size;
	return size;
}

static __always_inline void mrc_reader_skip(struct mrc_reader *reader, u32 size)
{
	const u8 *data;
	u32 piece;

	while (size && (piece = mrc_reader_take(reader, size, &data)))
		size -= piece;
}

/* Returns false if the skb ends first. */
bool mrc_reader_copy(struct mrc_reader *reader, void *to, u32 size);

/* Passes @size bytes, and returns them in place or else in @bounce; NULL if the skb ends first. */
static __always_inline const u8 *mrc_reader_get(struct mrc_reader *reader, u32 size, void *bounce)
{
	const u8 *data;

	if (likely(mrc_reader_fill(reader) && reader->left >= size)) {
		mrc_reader_take(reader, size, &data);
		return data;
	}
	return mrc_reader_copy(reader, bounce, size) ? bounce : NULL;
}

struct mrc_packet {
	struct mrc_header header;
	struct mrc_envelope envelope;	/* its sizes are those of the whole burst */
	struct sk_buff *skb;		/* read-only: the packets of a burst share it */
	struct mrc_reader payload;
	u32 traits;			/* of the opcode */
	u32 payload_offset;		/* in @skb */
	u32 payload_size;
	u16 count;			/* above 1 for a run */
	u16 size;			/* of each, from BTH to iCRC */
	u16 path;			/* the plane that it came on, and the sender's slot */
	u8 trimmed;			/* the reason for its NACK; 0 if it is whole */
};

static inline bool mrc_packet_congested(const struct mrc_packet *packet)
{
	return (packet->envelope.traffic_class & MRC_ECN_MASK) == MRC_ECN_CONGESTED;
}

static inline u32 mrc_packet_payload_of_each(const struct mrc_packet *packet)
{
	return packet->count == 1 ? packet->payload_size : packet->payload_size / packet->count;
}

/* Describes a run's packet number @index by itself. */
void mrc_packet_from_run(struct mrc_packet *single, const struct mrc_packet *run,
			 unsigned int index);

#endif
