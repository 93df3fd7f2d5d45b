// SPDX-License-Identifier: GPL-2.0
#include "proto/usid.h"

static bool overlap(const union mrc_address *a, const union mrc_address *b)
{
	return (a->halves[0] & b->halves[0]) || (a->halves[1] & b->halves[1]);
}

static bool is_empty(const union mrc_address *mask)
{
	return !mask->halves[0] && !mask->halves[1];
}

/* Bit 0 is the last bit of the address. */
static bool bit_is_set(const union mrc_address *address, unsigned int bit)
{
	return address->bytes[15 - bit / 8] >> bit % 8 & 1;
}

static void set_address_bit(union mrc_address *address, unsigned int bit)
{
	address->bytes[15 - bit / 8] |= BIT(bit % 8);
}

/* Whether every field of @mask, if it has any, is wide enough for @value. */
static bool holds(const union mrc_address *mask, u32 value)
{
	unsigned int bit, width = 0;

	for (bit = 0; bit <= 128; bit++) {
		if (bit < 128 && bit_is_set(mask, bit)) {
			width++;
			continue;
		}
		if (width && width < 32 && value >> width)
			return false;
		width = 0;
	}
	return true;
}

static enum mrc_usid_fault check_one(const struct mrc_usid_template *usid,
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
	if (!holds(&usid->plane_mask, highest_plane))
		return MRC_USID_PLANE_FIELD_NARROW;
	return MRC_USID_VALID;
}

enum mrc_usid_fault mrc_usid_check(const struct mrc_usid_template *usid,
				   const struct mrc_usid_template *srh,
				   unsigned int highest_plane)
{
	enum mrc_usid_fault fault = check_one(usid, highest_plane);

	if (fault == MRC_USID_VALID)
		fault = check_one(srh, highest_plane);
	if (fault == MRC_USID_VALID && usid->uplinks > 1 && is_empty(&usid->uplink_mask) &&
	    is_empty(&srh->uplink_mask))
		return MRC_USID_UPLINK_FIELD_NARROW;
	return fault;
}

void mrc_usid_fill(union mrc_address *address, const union mrc_address *mask,
		   const union mrc_address *value)
{
	unsigned int bit, taken = 0;

	for (bit = 0; bit < 128; bit++)
		if (bit_is_set(mask, bit) && bit_is_set(value, taken++))
			set_address_bit(address, bit);
}

struct mrc_usid_fields mrc_usid_fields_of(const union mrc_address *mask)
{
	u64 high = get_unaligned_be64(mask->bytes), low = get_unaligned_be64(mask->bytes + 8);

	return (struct mrc_usid_fields){ high & ~(high << 1 | low >> 63), low & ~(low << 1) };
}

void mrc_usid_fill_number(union mrc_address *address, struct mrc_usid_fields fields, u32 value)
{
	u64 carry = ((fields.low >> 32) * value + ((u64)(u32)fields.low * value >> 32)) >> 32;
	u8 *high = address->bytes, *low = address->bytes + 8;

	put_unaligned_be64(get_unaligned_be64(high) | (fields.high * value + carry), high);
	put_unaligned_be64(get_unaligned_be64(low) | fields.low * value, low);
}

u32 mrc_uplink_stride(u32 salt, u32 uplinks)
{
	u32 stride = (salt >> 13) % uplinks;

	while (gcd(stride, uplinks) != 1)
		stride++;
	return stride;
}
