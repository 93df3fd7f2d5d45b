/* SPDX-License-Identifier: GPL-2.0 */
/* The invariant CRC, by the fastest CRC-32 that the kernel has. */
#ifndef MRC_NET_ICRC_H
#define MRC_NET_ICRC_H

#include <linux/crc32.h>

#include "proto/envelope.h"
#include "proto/wire.h"

/* Below this, setting up the vector unit costs more than the tables do. */
#define MRC_ICRC_ACCELERATED_MIN_SIZE	128

int mrc_icrc_init(void);
void mrc_icrc_exit(void);

/*
 * Starts the CRC of a packet of @size bytes, which is segment @index under the IP and UDP
 * headers at @inner. If @size is 0, it is no segment, and their lengths are right as they are.
 * Bottom halves are disabled.
 */
u32 mrc_icrc_begin(const u8 *inner, bool ipv4, u16 size, u16 index);

/*
 * The iCRC takes the BTH's fifth byte as all ones. A CRC is linear, so XORing this into the
 * register before the BTH does the same for a byte of @value, and the packet is read as it lies.
 */
u32 mrc_icrc_variant_mask(u8 value);

#define MRC_ICRC_VARIANT_OFFSET		4
#define MRC_ICRC_ZERO_VARIANT_MASK	0x0f6a70d9U	/* the above, for 0 */

u32 mrc_icrc_add_accelerated(u32 crc, const void *data, unsigned int size);

static inline u32 mrc_icrc_add(u32 crc, const void *data, unsigned int size)
{
	if (size < MRC_ICRC_ACCELERATED_MIN_SIZE)
		return crc32_le(crc, data, size);
	return mrc_icrc_add_accelerated(crc, data, size);
}

static inline __le32 mrc_icrc_end(u32 crc)
{
	return cpu_to_le32(~crc);
}

#endif
