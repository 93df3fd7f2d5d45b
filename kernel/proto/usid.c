// SPDX-License-Identifier: GPL-2.0
#include "proto/usid.h"

static bool overlap(const union mrc_address *a, const union mrc_address *b)
{
	return (a->halves[0] & b->halves[0]) || (a->halves[1] & b->halves[1]);
}

static unsigned int width(const union mrc_address *mask)
{
	unsigned int i, bits = 0;

	for (i = 0; i < sizeof(mask->bytes); i++)
		bits += hweight8(mask->bytes[i]);
	return bits;
}

static bool holds(const union mrc_address *mask, u32 value)
{
	return width(mask) >= 32 || !(value >> width(mask));
}

enum mrc_usid_fault mrc_usid_check(const struct mrc_usid_template *usid,
				   unsigned int highest_plane)
{
	if (overlap(&usid->plane_mask, &usid->uplink_mask) ||
	    overlap(&usid->plane_mask, &usid->host_mask) ||
	    overlap(&usid->uplink_mask, &usid->host_mask))
		return MRC_USID_MASKS_OVERLAP;
	if (overlap(&usid->base, &usid->plane_mask) || overlap(&usid->base, &usid->uplink_mask) ||
	    overlap(&usid->base, &usid->host_mask))
		return MRC_USID_BASE_IN_MASK;
	if (!holds(&usid->uplink_mask, usid->uplinks - 1))
		return MRC_USID_UPLINK_FIELD_NARROW;
	if (width(&usid->plane_mask) && !holds(&usid->plane_mask, highest_plane))
		return MRC_USID_PLANE_FIELD_NARROW;
	return MRC_USID_VALID;
}

/* Bit 0 is the last bit of the address. */
static bool bit_is_set(const union mrc_address *address, unsigned int bit)
{
	return address->bytes[15 - bit / 8] >> bit % 8 & 1;
}

void mrc_usid_fill(union mrc_address *address, const union mrc_address *mask,
		   const union mrc_address *value)
{
	unsigned int bit, taken = 0;

	for (bit = 0; bit < 128; bit++)
		if (bit_is_set(mask, bit) && bit_is_set(value, taken++))
			address->bytes[15 - bit / 8] |= BIT(bit % 8);
}

void mrc_usid_fill_number(union mrc_address *address, const union mrc_address *mask, u32 value)
{
	union mrc_address wide = {};

	put_unaligned_be32(value, wide.bytes + 12);
	mrc_usid_fill(address, mask, &wide);
}
