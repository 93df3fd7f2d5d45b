/* SPDX-License-Identifier: GPL-2.0 */
/* The invariant CRC. */
#ifndef MRC_FRAME_ICRC_H
#define MRC_FRAME_ICRC_H

#include "compat/crc32.h"
#include "frame/crc.h"
#include "proto/envelope.h"
#include "proto/wire.h"

/* Begins a section for summing about @size bytes, if they are worth one. See mrc_crc_end(). */
static inline enum mrc_crc_method mrc_icrc_section(unsigned int size)
{
	return size < MRC_CRC32_VECTOR_MIN_SIZE ? MRC_CRC_KERNEL : mrc_crc_begin();
}

/*
 * Starts the CRC of a packet of @size bytes, which is segment @index under the IP and UDP
 * headers at @inner. If @size is 0, it is no segment, and their lengths are right as they are.
 * Bottom halves are disabled.
 */
u32 mrc_icrc_begin(const u8 *inner, bool ipv4, u16 size, u16 index, enum mrc_crc_method method);

/*
 * The iCRC takes the BTH's fifth byte as all ones. A CRC is linear, so XORing this into the
 * register before the BTH does the same for a byte of @value, and the packet is read as it lies.
 */
u32 mrc_icrc_variant_mask(u8 value);

#define MRC_ICRC_VARIANT_OFFSET		4
#define MRC_ICRC_ZERO_VARIANT_MASK	0x0f6a70d9U	/* the above, for 0 */

static inline __le32 mrc_icrc_end(u32 crc)
{
	return cpu_to_le32(~crc);
}

#endif
