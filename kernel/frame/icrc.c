// SPDX-License-Identifier: GPL-2.0
#include <linux/crc32poly.h>
#include <linux/hash.h>

#include "frame/icrc.h"

#define KNOWN_HEADER_BITS	4

union masked_headers {
	u8 bytes[MRC_MAX_INNER_SIZE + MRC_BTH_SIZE];
	u64 words[MRC_IPV6_SIZE / sizeof(u64)];
};

/* Once masked, a peer's IPv6 headers differ only in their length, so their CRCs are kept. */
struct known_header {
	u64 words[MRC_IPV6_SIZE / sizeof(u64)];
	u32 crc;
};

static DEFINE_PER_CPU(struct known_header, known_headers[1 << KNOWN_HEADER_BITS]);

/* Written out, since a loop takes twice the instructions, for every small packet. */
static bool differ(const u64 *a, const u64 *b)
{
	static_assert(MRC_IPV6_SIZE == 5 * sizeof(u64));

	return (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]) | (a[4] ^ b[4]);
}

static u32 sum_ipv6_header(const union masked_headers *headers, enum mrc_crc_method method)
{
	/* By the length's low byte, which tells data, SACKs and ACKs apart. */
	struct known_header *known =
		this_cpu_ptr(&known_headers[hash_32(headers->bytes[5], KNOWN_HEADER_BITS)]);

	if (unlikely(differ(known->words, headers->words))) {
		memcpy(known->words, headers->words, sizeof(known->words));
		known->crc = mrc_crc(method, MRC_ICRC_SEED, headers->bytes, MRC_IPV6_SIZE);
	}
	return known->crc;
}

u32 mrc_icrc_begin(const u8 *inner, bool ipv4, u16 size, u16 index, enum mrc_crc_method method)
{
	union masked_headers headers __uninitialized;

	if (ipv4)
		memcpy(headers.bytes, inner, MRC_IPV4_SIZE + MRC_UDP_SIZE);
	else
		memcpy(headers.bytes, inner, MRC_IPV6_SIZE + MRC_UDP_SIZE);
	if (size)
		mrc_inner_to_segment(headers.bytes, ipv4, size, index);
	mrc_icrc_mask(headers.bytes, ipv4);
	if (ipv4)
		return mrc_crc(method, MRC_ICRC_SEED, headers.bytes, MRC_IPV4_SIZE + MRC_UDP_SIZE);
	return mrc_crc(method, sum_ipv6_header(&headers, method), headers.bytes + MRC_IPV6_SIZE,
		       MRC_UDP_SIZE);
}

/* Runs the register backwards over the bytes in front of the difference. */
u32 mrc_icrc_variant_mask(u8 value)
{
	u32 mask = (u8)~value;
	unsigned int bit;

	for (bit = 0; bit < MRC_ICRC_VARIANT_OFFSET * BITS_PER_BYTE; bit++)
		mask = mask & BIT(31) ? (mask ^ CRC32_POLY_LE) << 1 | 1 : mask << 1;
	return mask;
}
