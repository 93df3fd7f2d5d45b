// SPDX-License-Identifier: GPL-2.0
#include "proto/envelope.h"

#define NEXT_IPV4		4
#define NEXT_UDP		17
#define NEXT_IPV6		41
#define NEXT_ROUTING		43

#define IPV4_NO_OPTIONS		0x45
#define IPV4_DONT_FRAGMENT	0x4000
#define IPV4_FRAGMENT_MASK	0x3fff
#define FLOW_LABEL_MASK		0xfffff
#define SRH_TYPE		4
#define SRH_LENGTH		(MRC_SRH_SIZE / 8 - 1)

static u16 ipv4_sum(const u8 *header)
{
	unsigned int i;
	u64 sum = 0;

	for (i = 0; i < MRC_IPV4_SIZE; i += 4)
		sum += get_unaligned_be32(header + i);
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return sum;
}

static void write_ipv4(u8 *to, const struct mrc_envelope *envelope, u16 payload_size)
{
	to[0] = IPV4_NO_OPTIONS;
	to[1] = envelope->traffic_class;
	put_unaligned_be16(MRC_IPV4_SIZE + payload_size, to + 2);
	put_unaligned_be32(IPV4_DONT_FRAGMENT, to + 4);
	to[8] = envelope->hop_limit;
	to[9] = NEXT_UDP;
	put_unaligned_be16(0, to + 10);
	memcpy(to + 12, &envelope->source.words[3], 4);
	memcpy(to + 16, &envelope->dest.words[3], 4);
	put_unaligned_be16((u16)~ipv4_sum(to), to + 10);
}

static void write_ipv6(u8 *to, const struct mrc_envelope *envelope, u16 payload_size, u8 next,
		       const union mrc_address *dest)
{
	put_unaligned_be32(6U << 28 | (u32)envelope->traffic_class << 20 | envelope->flow_label,
			   to);
	put_unaligned_be16(payload_size, to + 4);
	to[6] = next;
	to[7] = envelope->hop_limit;
	memcpy(to + 8, &envelope->source, 16);
	memcpy(to + 24, dest, 16);
}

static void write_outer(u8 *to, const struct mrc_envelope *envelope)
{
	u16 size = mrc_envelope_size(envelope) - MRC_IPV6_SIZE + envelope->transport_size;
	u8 inner = envelope->ipv4 ? NEXT_IPV4 : NEXT_IPV6;

	write_ipv6(to, envelope, size, envelope->has_srh ? NEXT_ROUTING : inner,
		   &envelope->outer_dest);
	if (!envelope->has_srh)
		return;
	to += MRC_IPV6_SIZE;
	to[0] = inner;
	to[1] = SRH_LENGTH + envelope->srh_extra / 8;
	to[2] = SRH_TYPE;
	to[3] = envelope->segments_left;
	memset(to + 4, 0, 4);
	memcpy(to + 8, &envelope->srh_entry, 16);
	memset(to + MRC_SRH_SIZE, 0, envelope->srh_extra);
}

void mrc_envelope_write(u8 *to, const struct mrc_envelope *envelope)
{
	u16 udp_size = MRC_UDP_SIZE + envelope->transport_size;
	u8 *udp = to + mrc_envelope_size(envelope) - MRC_UDP_SIZE;

	if (envelope->encapsulated)
		write_outer(to, envelope);
	to += mrc_envelope_outer_size(envelope);
	if (envelope->ipv4)
		write_ipv4(to, envelope, udp_size);
	else
		write_ipv6(to, envelope, udp_size, NEXT_UDP, &envelope->dest);
	put_unaligned_be16(envelope->source_port, udp);
	put_unaligned_be16(envelope->dest_port, udp + 2);
	put_unaligned_be16(envelope->udp_length, udp + 4);
	put_unaligned_be16(0, udp + 6);
}

static void parse_ipv4_address(union mrc_address *address, const u8 *from)
{
	address->halves[0] = 0;
	put_unaligned_be32(0xffff, address->bytes + 8);
	memcpy(&address->words[3], from, 4);
}

/* Returns the size of the IP payload, or a negative number. */
static int parse_ipv4(struct mrc_envelope *envelope, const u8 *from)
{
	if (from[0] != IPV4_NO_OPTIONS || from[9] != NEXT_UDP ||
	    (get_unaligned_be16(from + 6) & IPV4_FRAGMENT_MASK) || ipv4_sum(from) != 0xffff)
		return -1;
	envelope->traffic_class = from[1];
	envelope->hop_limit = from[8];
	envelope->flow_label = 0;
	parse_ipv4_address(&envelope->source, from + 12);
	parse_ipv4_address(&envelope->dest, from + 16);
	return get_unaligned_be16(from + 2) - MRC_IPV4_SIZE;
}

static int parse_ipv6(struct mrc_envelope *envelope, const u8 *from)
{
	u32 first_word = get_unaligned_be32(from);

	if (from[0] >> 4 != 6 || from[6] != NEXT_UDP)
		return -1;
	envelope->traffic_class = (u8)(first_word >> 20);
	envelope->flow_label = first_word & FLOW_LABEL_MASK;
	envelope->hop_limit = from[7];
	memcpy(&envelope->source, from + 8, 16);
	memcpy(&envelope->dest, from + 24, 16);
	return get_unaligned_be16(from + 4);
}

/* Decides which headers are present, and reads the outer ones. */
static bool parse_layout(struct mrc_envelope *envelope, const u8 *from, unsigned int size)
{
	u8 next = from[6];

	envelope->has_srh = false;
	envelope->srh_extra = 0;
	envelope->ipv4 = from[0] >> 4 == 4;
	envelope->encapsulated = !envelope->ipv4 && next != NEXT_UDP;
	if (!envelope->encapsulated)
		return true;
	if (from[0] >> 4 != 6 || size < MRC_IPV6_SIZE + MRC_SRH_SIZE)
		return false;

	memcpy(&envelope->outer_dest, from + 24, 16);
	if (next == NEXT_ROUTING) {
		const u8 *srh = from + MRC_IPV6_SIZE;

		if (srh[1] < SRH_LENGTH || srh[1] > SRH_LENGTH + MRC_MAX_SRH_EXTRA / 8 ||
		    srh[2] != SRH_TYPE)
			return false;
		envelope->srh_extra = 8 * (srh[1] - SRH_LENGTH);
		next = srh[0];
		envelope->has_srh = true;
		envelope->segments_left = srh[3];
		memcpy(&envelope->srh_entry, srh + 8, 16);
	}
	envelope->ipv4 = next == NEXT_IPV4;
	return next == NEXT_IPV4 || next == NEXT_IPV6;
}

/* Switches see the outer header only, so that is where they mark, and where they trim. */
static bool merge_outer(struct mrc_envelope *envelope, const u8 *outer)
{
	int size = get_unaligned_be16(outer + 4) + MRC_IPV6_SIZE - (int)mrc_envelope_size(envelope);
	u8 outer_class = get_unaligned_be16(outer) >> 4;
	u8 ecn = envelope->traffic_class & MRC_ECN_MASK;

	if (size < 0 || size > envelope->transport_size)
		return false;
	if ((outer_class & MRC_ECN_MASK) == MRC_ECN_CONGESTED)
		ecn = MRC_ECN_CONGESTED;
	envelope->traffic_class = (outer_class & ~MRC_ECN_MASK) | ecn;
	envelope->transport_size = size;
	return true;
}

bool mrc_envelope_parse(struct mrc_envelope *envelope, const u8 *from, unsigned int size)
{
	const u8 *inner, *udp;
	int udp_size;

	if (size < MRC_IPV4_SIZE || !parse_layout(envelope, from, size) ||
	    size < mrc_envelope_size(envelope))
		return false;

	inner = from + mrc_envelope_outer_size(envelope);
	udp_size = envelope->ipv4 ? parse_ipv4(envelope, inner) : parse_ipv6(envelope, inner);
	if (udp_size < MRC_UDP_SIZE)
		return false;
	udp = from + mrc_envelope_size(envelope) - MRC_UDP_SIZE;
	envelope->source_port = get_unaligned_be16(udp);
	envelope->dest_port = get_unaligned_be16(udp + 2);
	envelope->udp_length = get_unaligned_be16(udp + 4);
	envelope->transport_size = udp_size - MRC_UDP_SIZE;
	return !envelope->encapsulated || merge_outer(envelope, from);
}

void mrc_inner_to_segment(u8 *inner, bool ipv4, u16 transport_size, u16 index)
{
	u16 udp_length = MRC_UDP_SIZE + transport_size;

	if (ipv4) {
		put_unaligned_be16(MRC_IPV4_SIZE + udp_length, inner + 2);
		put_unaligned_be16(get_unaligned_be16(inner + 4) + index, inner + 4);
		put_unaligned_be16(udp_length, inner + MRC_IPV4_SIZE + 4);
	} else {
		put_unaligned_be16(udp_length, inner + 4);
		put_unaligned_be16(udp_length, inner + MRC_IPV6_SIZE + 4);
	}
}

void mrc_icrc_mask(u8 *inner, bool ipv4)
{
	u8 *udp = inner + (ipv4 ? MRC_IPV4_SIZE : MRC_IPV6_SIZE);

	if (ipv4) {
		inner[1] = 0xff;			/* DSCP and ECN */
		inner[8] = 0xff;			/* TTL */
		put_unaligned_be16(0xffff, inner + 10);	/* checksum */
	} else {
		put_unaligned_be32(0x6fffffff, inner);	/* traffic class and flow label */
		inner[7] = 0xff;			/* hop limit */
	}
	put_unaligned_be16(0xffff, udp + 6);		/* checksum */
	udp[MRC_UDP_SIZE + 4] = 0xff;			/* the BTH's variant byte */
}
