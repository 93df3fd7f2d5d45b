/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A received packet whose iCRC is good, or the headers of one that a switch has trimmed.
 *
 * It may also stand for a run: several packets of a burst, from the middle of one message, that
 * differ only in PSN and address. The header is then the first one's, with the last one's
 * request for a SACK, and the payload is that of them all.
 */
#ifndef MRC_NET_PACKET_H
#define MRC_NET_PACKET_H

#include <linux/llist.h>
#include <linux/rbtree.h>

#include "net/reader.h"
#include "proto/envelope.h"
#include "proto/psn.h"
#include "proto/wire.h"

struct mrc_packet {
	struct mrc_header header;
	struct mrc_envelope envelope;	/* its sizes are those of the whole burst */
	struct sk_buff *skb;		/* read-only: the packets of a burst share it */
	struct mrc_reader payload;
	u32 traits;			/* of the opcode */
	u32 payload_offset;		/* in @skb */
	u32 memory;			/* its share of the skb's true size, in bytes */
	u32 payload_size;
	u16 count;			/* above 1 for a run */
	u16 size;			/* of each, from BTH to iCRC */
	u16 path;			/* the plane that it came on, and the sender's slot */
	u8 trimmed;			/* the reason for its NACK; 0 if it is whole */

	/* For whoever keeps a copy. */
	u32 psn;
	union {
		struct llist_node backlog;
		struct rb_node held;
	};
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
static inline void mrc_packet_from_run(struct mrc_packet *single, const struct mrc_packet *run,
				       unsigned int index)
{
	*single = *run;
	single->count = 1;
	single->memory /= run->count;
	single->payload_size /= run->count;
	single->payload_offset += index * run->size;
	mrc_reader_skip(&single->payload, index * run->size);
	single->header.psn = (run->header.psn + index) & MRC_PSN_MASK;
	single->header.data.address += index * single->payload_size;
	single->header.ack_request &= index + 1 == run->count;
}

/* A copy that outlives the call that was given @packet, or NULL. */
static inline struct mrc_packet *mrc_packet_keep(const struct mrc_packet *packet)
{
	struct mrc_packet *copy = kmemdup(packet, sizeof(*packet), GFP_ATOMIC | __GFP_NOWARN);

	if (copy)
		skb_get(copy->skb);
	return copy;
}

static inline void mrc_packet_drop_payload(struct mrc_packet *copy)
{
	consume_skb(copy->skb);
	copy->skb = NULL;
	copy->memory = 0;
}

static inline void mrc_packet_free(struct mrc_packet *copy)
{
	consume_skb(copy->skb);
	kfree(copy);
}

#endif
