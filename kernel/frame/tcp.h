/* SPDX-License-Identifier: GPL-2.0 */
/*
 * TCP in MRC's envelope, as in any UDP tunnel. A buffer keeps its pages and its offloads, and each
 * of its segments gets the same headers. TCP's own checksum stands in for the iCRC.
 */
#ifndef MRC_FRAME_TCP_H
#define MRC_FRAME_TCP_H

#include <linux/skbuff.h>

#include "proto/envelope.h"
#include "proto/wire.h"

/* The BTH, and the sequence number at which the buffer ends. */
#define MRC_TCP_HEADER_SIZE	(MRC_BTH_SIZE + 4)

struct mrc_tcp_segment {
	u32 flow;		/* a hash of its addresses and ports */
	u32 seq;
	u32 end;		/* SYN and FIN count, as in TCP */
	u16 payload_size;
	u16 header_size;	/* of IP and TCP */
	u8 ip_header_size;
	bool syn;
};

/* Of an @skb that begins at an IP header. Returns false unless TCP follows that, unfragmented. */
bool mrc_tcp_read(struct mrc_tcp_segment *segment, const struct sk_buff *skb);

/*
 * Puts @envelope and @header in front of such an @skb, which may ask for offloads unless that is
 * encapsulated. Returns false for lack of memory.
 */
bool mrc_tcp_wrap(struct sk_buff *skb, const struct mrc_tcp_segment *segment,
		  struct mrc_envelope *envelope, struct mrc_header *header);

#endif
