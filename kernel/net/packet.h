/* SPDX-License-Identifier: GPL-2.0 */
/* A received packet whose iCRC is good, or the headers of one that a switch has trimmed. */
#ifndef MRC_NET_PACKET_H
#define MRC_NET_PACKET_H

#include <linux/llist.h>
#include <linux/rbtree.h>

#include "net/reader.h"
#include "proto/envelope.h"
#include "proto/wire.h"

struct mrc_packet {
	struct mrc_header header;
	struct mrc_envelope envelope;	/* its sizes are those of the whole burst */
	struct sk_buff *skb;		/* read-only: the packets of a burst share it */
	struct mrc_reader payload;
	u32 traits;			/* of the opcode */
	u32 payload_offset;		/* in @skb */
	u32 memory;			/* its share of the skb's true size, in bytes */
	u16 payload_size;
	u16 size;			/* from BTH to iCRC */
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
