// SPDX-License-Identifier: GPL-2.0
#include "proto/ev.h"

#define MAX_FIELD_WIDTH	32

/* Bit 0 of a value is the top bit of its first byte. */
static bool get_value_bit(const u8 *value, unsigned int position)
{
	return value[position / 8] & (0x80 >> position % 8);
}

/* Writes the low @width bits of @number, highest first, over zeros. */
static void put_value_bits(u8 *value, unsigned int position, u32 number, unsigned int width)
{
	for (; width--; position++)
		value[position / 8] |= (number >> width & 1) << (7 - position % 8);
}

static unsigned int free_bits(const struct mrc_ev_field *field)
{
	return hweight16(field->mask & 0xffff) + hweight16(field->mask >> 16);
}

bool mrc_ev_places_fit(const struct mrc_ev_places *places, enum mrc_profile_mode mode)
{
	unsigned int total = 0, i;

	for (i = 0; i < places->count; i++)
		total += places->widths[i];
	if (mode == MRC_MODE_SRV6)
		return total <= 8 * MRC_EV_BYTES;
	return total <= (mode == MRC_MODE_STRUCTURED ? 32 : 16);
}

bool mrc_ev_fields_valid(const struct mrc_ev_fields *fields)
{
	const struct mrc_ev_field *field;
	unsigned int total = 0;

	for (field = fields->field; field < fields->field + fields->count; field++) {
		if (!field->width || field->width > MAX_FIELD_WIDTH ||
		    (u64)(field->initial | field->mask) >> field->width ||
		    (u64)field->most >> free_bits(field) || field->least > field->most)
			return false;
		total += field->width;
	}
	return total <= 8 * MRC_EV_BYTES;
}

bool mrc_ev_fields_fit(const struct mrc_ev_fields *fields, const struct mrc_ev_places *places)
{
	unsigned int i;

	for (i = 0; i < fields->count; i++)
		if (i >= places->count || fields->field[i].width > places->widths[i])
			return false;
	return true;
}

static u32 range_of(const struct mrc_ev_field *field)
{
	return min_t(u32, field->most - field->least, U32_MAX - 1) + 1;
}

/* A permutation of the range. Steps of its golden section spread any run of digits evenly. */
static u32 scatter(u32 digit, u32 range, u32 salt)
{
	u32 stride = (u64)range * 0x9e3779b9U >> 32;
	u64 place;

	while (gcd(stride, range) != 1)
		stride++;
	place = (u64)(digit % range) * stride + salt;
	return place - div64_u64(place, range) * range;
}

/* Counts in the fields' ranges, and adds to each digit those before it. */
void mrc_ev_generate(u8 *value, const struct mrc_ev_fields *fields, u32 number, u32 salt)
{
	const struct mrc_ev_field *field;
	unsigned int position = 0;
	u32 sum = 0;

	memset(value, 0, MRC_EV_BYTES);
	for (field = fields->field; field < fields->field + fields->count; field++) {
		u32 range = range_of(field);

		sum += number % range;
		number /= range;
		put_value_bits(value, position, field->least + scatter(sum, range, salt),
			       free_bits(field));
		position += free_bits(field);
		salt = salt * 1664525 + 1013904223;
	}
}

bool mrc_ev_in_range(const u8 *value, const struct mrc_ev_fields *fields)
{
	const struct mrc_ev_field *field;
	unsigned int position = 0, bits;

	for (field = fields->field; field < fields->field + fields->count; field++) {
		u32 number = 0;

		for (bits = free_bits(field); bits; bits--)
			number = number << 1 | get_value_bit(value, position++);
		if (number < field->least || number > field->most)
			return false;
	}
	while (position < 8 * MRC_EV_BYTES)
		if (get_value_bit(value, position++))
			return false;
	return true;
}

void mrc_ev_expand(u8 *expanded, const u8 *value, const struct mrc_ev_fields *fields,
		   const struct mrc_ev_places *places)
{
	unsigned int taken = 0, end = 0, i;

	if (!fields->count) {
		memcpy(expanded, value, MRC_EV_BYTES);
		return;
	}
	memset(expanded, 0, MRC_EV_BYTES);
	for (i = 0; i < fields->count; i++) {
		const struct mrc_ev_field *field = &fields->field[i];
		u32 number = field->initial & ~field->mask, bit;

		for (bit = 1U << (MAX_FIELD_WIDTH - 1); bit; bit >>= 1)
			if ((field->mask & bit) && get_value_bit(value, taken++))
				number |= bit;
		end += places->widths[i];
		put_value_bits(expanded, end - field->width, number, field->width);
	}
}

static void apply_srv6(struct mrc_envelope *envelope, const u8 *expanded)
{
	union mrc_address *entry = &envelope->srh_entry;

	envelope->encapsulated = true;
	memcpy(&envelope->outer_dest, expanded, sizeof(*entry));
	memcpy(entry, expanded + sizeof(*entry), sizeof(*entry));
	envelope->has_srh = entry->halves[0] || entry->halves[1];
	/* An entry that repeats the destination is only a record of the path. */
	envelope->segments_left = !mrc_address_equal(entry, &envelope->outer_dest);
}

void mrc_ev_apply(struct mrc_envelope *envelope, const u8 *expanded, enum mrc_profile_mode mode)
{
	if (mode == MRC_MODE_SRV6) {
		apply_srv6(envelope, expanded);
	} else if (mode == MRC_MODE_STRUCTURED) {
		envelope->flow_label = get_unaligned_be16(expanded);
		envelope->source_port = get_unaligned_be16(expanded + 2);
	} else {
		envelope->flow_label = 0;
		envelope->source_port = get_unaligned_be16(expanded);
	}
}
