/* SPDX-License-Identifier: GPL-2.0 */
/* The invariant CRC, by the fastest CRC-32 that the kernel has. */
#ifndef MRC_NET_ICRC_H
#define MRC_NET_ICRC_H

#include <linux/skbuff.h>

#include "proto/envelope.h"
#include "proto/wire.h"

/* Room for the headers that an iCRC covers. */
#define MRC_ICRC_HEADERS_SIZE	(MRC_MAX_INNER_SIZE + MRC_MAX_HEADER_SIZE)

int mrc_icrc_init(void);
void mrc_icrc_exit(void);

/* Masks @headers, a scratch copy from the inner IP header on, and starts a CRC with them. */
u32 mrc_icrc_begin(u8 *headers, unsigned int size, bool ipv4);

u32 mrc_icrc_add(u32 crc, const void *data, unsigned int size);
u32 mrc_icrc_add_skb(u32 crc, struct sk_buff *skb, unsigned int offset, unsigned int size);

static inline __le32 mrc_icrc_end(u32 crc)
{
	return cpu_to_le32(~crc);
}

#endif
