// SPDX-License-Identifier: GPL-2.0
#include "frame/icrc.h"
#include "frame/intake.h"

#define PKEY_BASE_MASK		0x7fff

bool mrc_envelope_read(struct mrc_envelope *envelope, const struct sk_buff *skb,
		       unsigned int offset, u8 copy[MRC_MAX_READ_ENVELOPE])
{
	unsigned int size = min_t(unsigned int, skb->len - offset, MRC_MAX_READ_ENVELOPE);

	return offset < skb->len && !skb_copy_bits(skb, offset, copy, size) &&
	       mrc_envelope_parse(envelope, copy, size);
}

bool mrc_intake_open(struct mrc_intake *intake, struct sk_buff *skb)
{
	struct mrc_packet *packet = &intake->packet;
	struct mrc_envelope *envelope = &packet->envelope;
	const u8 *bytes = skb->data;

	/* The headers are nearly always in the linear part, though that may end right after. */
	if (unlikely(!mrc_envelope_parse(envelope, bytes, skb_headlen(skb)))) {
		bytes = intake->envelope_copy;
		if (!skb_is_nonlinear(skb) ||
		    !mrc_envelope_read(envelope, skb, 0, intake->envelope_copy))
			return false;
	}
	intake->inner = bytes + mrc_envelope_outer_size(envelope);
	packet->skb = skb;
	packet->count = 1;
	packet->trimmed = 0;
	packet->payload_size = 0;
	return true;
}

bool mrc_intake_take_trimmed(struct mrc_intake *intake, enum mrc_nack_reason reason)
{
	unsigned int size = min_t(unsigned int, mrc_intake_size(intake), MRC_MAX_HEADER_SIZE);
	struct mrc_packet *packet = &intake->packet;
	u8 headers[MRC_MAX_HEADER_SIZE] __uninitialized;

	if (skb_copy_bits(packet->skb, mrc_envelope_size(&packet->envelope), headers, size) ||
	    !mrc_header_parse_trimmed(&packet->header, headers, size))
		return false;
	packet->traits = mrc_opcode_traits(packet->header.opcode);
	/* A NACK borrows its trigger's UDP length, and may share its class. RoCE has no trimming. */
	if (packet->traits & (MRC_HAS_NETH | MRC_IS_ROCE))
		return false;
	packet->trimmed = reason;
	return true;
}

bool mrc_intake_begin(struct mrc_intake *intake)
{
	const struct mrc_envelope *envelope = &intake->packet.envelope;
	const struct sk_buff *skb = intake->packet.skb;
	unsigned int size = envelope->transport_size;

	intake->burst = skb_is_gso(skb);
	intake->index = 0;
	intake->offset = mrc_envelope_size(envelope);
	intake->end = intake->offset + size;
	intake->segment_size = skb_shinfo(skb)->gso_size ?: size;
	if (intake->end > skb->len || !intake->segment_size ||
	    (envelope->has_srh && envelope->segments_left) ||
	    (intake->burst && !(skb_shinfo(skb)->gso_type & SKB_GSO_UDP_L4)))
		return false;

	mrc_reader_init(&intake->reader, skb);
	mrc_reader_skip(&intake->reader, intake->offset);
	return true;
}

static bool is_plausible(unsigned int size)
{
	return size >= MRC_BTH_SIZE + MRC_ICRC_SIZE && size % 4 == 0;
}

static __always_inline u32 variant_mask(const struct mrc_reader *at_bth)
{
	u8 start[MRC_ICRC_VARIANT_OFFSET + 1] = {};
	struct mrc_reader reader;

	if (likely(at_bth->left >= sizeof(start) && !at_bth->data[MRC_ICRC_VARIANT_OFFSET]))
		return MRC_ICRC_ZERO_VARIANT_MASK;
	reader = *at_bth;
	mrc_reader_copy(&reader, start, sizeof(start));
	return mrc_icrc_variant_mask(start[MRC_ICRC_VARIANT_OFFSET]);
}

/* Passes a packet of @size bytes. @crc has been begun. */
static __always_inline bool icrc_holds(struct mrc_reader *reader, u32 crc, u32 size,
				       enum mrc_crc_method method)
{
	const u8 *data;
	__le32 bounce;
	u32 piece;

	if (!mrc_reader_fill(reader))
		return false;
	crc ^= variant_mask(reader);
	for (size -= MRC_ICRC_SIZE; size; size -= piece) {
		piece = mrc_reader_take(reader, size, &data);
		if (!piece)
			return false;
		crc = mrc_crc(method, crc, data, piece);
	}
	data = mrc_reader_get(reader, MRC_ICRC_SIZE, &bounce);
	return data && get_unaligned((const __le32 *)data) == mrc_icrc_end(crc);
}

void mrc_intake_check_batch(struct mrc_intake *intake)
{
	enum mrc_crc_method method = mrc_icrc_section(intake->end - intake->offset);
	unsigned int offset = intake->offset, index = intake->index;
	bool ipv4 = intake->packet.envelope.ipv4;
	struct mrc_reader reader = intake->reader;
	unsigned long good = 0, bit;
	u32 crc = 0;

	for (bit = 1; bit && offset < intake->end; bit <<= 1, index++) {
		unsigned int size = min(intake->segment_size, intake->end - offset);

		if (!is_plausible(size))
			break;
		if (bit == 1 || ipv4 || size != intake->segment_size)
			crc = mrc_icrc_begin(intake->inner, ipv4, intake->burst ? size : 0,
					     index, method);
		if (icrc_holds(&reader, crc, size, method))
			good |= bit;
		offset += size;
	}
	mrc_crc_end(method);
	intake->batch_index = intake->index;
	intake->good = good;
}

/* Returns the size of the headers, or 0. */
static unsigned int parse_headers(struct mrc_header *header, const struct mrc_reader *at_bth,
				  unsigned int limit)
{
	unsigned int size = mrc_header_parse(header, at_bth->data, min(limit, at_bth->left));
	u8 bounce[MRC_MAX_HEADER_SIZE] __uninitialized;
	struct mrc_reader reader __uninitialized;

	if (likely(size))
		return size;
	reader = *at_bth;
	limit = min_t(unsigned int, limit, sizeof(bounce));
	if (!mrc_reader_copy(&reader, bounce, limit))
		return 0;
	return mrc_header_parse(header, bounce, limit);
}

/* Describes the next packet, of @size bytes. */
static enum mrc_intake_fault parse_packet(struct mrc_intake *intake, unsigned int size)
{
	unsigned int covered = size - MRC_ICRC_SIZE, header_size;
	struct mrc_packet *packet = &intake->packet;

	mrc_reader_fill(&intake->reader);
	header_size = parse_headers(&packet->header, &intake->reader, covered);
	if (!header_size || header_size + packet->header.pad > covered)
		return MRC_INTAKE_MALFORMED;
	packet->traits = mrc_opcode_traits(packet->header.opcode);
	packet->size = size;
	packet->count = 1;
	packet->payload = intake->reader;
	mrc_reader_skip(&packet->payload, header_size);
	packet->payload_offset = intake->offset + header_size;
	packet->payload_size = covered - header_size - packet->header.pad;
	if ((packet->header.pkey & PKEY_BASE_MASK) != (MRC_DEFAULT_PKEY & PKEY_BASE_MASK) &&
	    (packet->header.pkey != intake->control_pkey || !(packet->traits & MRC_CONTROL_TRAITS)))
		return MRC_INTAKE_BAD_PKEY;
	if (!packet->traits || (packet->payload_size && !(packet->traits & MRC_HAS_PAYLOAD)) ||
	    !(packet->traits & MRC_IS_ROCE ? intake->takes_roce : intake->takes_mrc))
		return MRC_INTAKE_MALFORMED;
	return MRC_INTAKE_SOUND;
}

static __always_inline void pass_packet(struct mrc_intake *intake, unsigned int size)
{
	intake->index++;
	intake->offset += size;
	if (intake->offset < intake->end)
		mrc_reader_skip(&intake->reader, size);
}

/* A SACK echoes one mark and one resend, so those stay apart. */
static bool may_begin_run(const struct mrc_packet *packet)
{
	u32 traits = MRC_IS_SEQUENCED | MRC_HAS_PAYLOAD;

	return (packet->traits & (traits | MRC_IS_FIRST | MRC_IS_LAST)) == traits &&
	       packet->payload_size && !packet->header.pad && !packet->header.resent &&
	       !mrc_packet_congested(packet);
}

/* Passes the packet just parsed, and those of the next that are @good and make a run with it. */
static void pass_run(struct mrc_intake *intake, unsigned long good)
{
	struct mrc_packet *packet = &intake->packet;
	u32 size = packet->size, each = packet->payload_size;
	u32 header_size = size - each - MRC_ICRC_SIZE;
	struct mrc_reader *reader = &intake->reader;
	const u8 *first = reader->left >= header_size ? reader->data : NULL;
	bool ack_request;

	pass_packet(intake, size);
	if (!(good & 1) || !first || !may_begin_run(packet))
		return;
	while (good & 1 && !packet->header.ack_request && intake->offset + size <= intake->end &&
	       mrc_reader_fill(reader) && reader->left >= header_size &&
	       mrc_header_follows(first, reader->data, header_size, packet->count, each,
				  &ack_request)) {
		packet->header.ack_request = ack_request;
		packet->count++;
		pass_packet(intake, size);
		good >>= 1;
	}
	packet->payload_size *= packet->count;
}

enum mrc_intake_fault mrc_intake_next(struct mrc_intake *intake)
{
	unsigned int size = min(intake->segment_size, intake->end - intake->offset);
	unsigned long ahead = intake->good >> (intake->index - intake->batch_index);
	enum mrc_intake_fault fault;

	if (likely(ahead & 1))
		fault = parse_packet(intake, size);
	else
		fault = is_plausible(size) ? MRC_INTAKE_BAD_ICRC : MRC_INTAKE_MALFORMED;
	if (likely(fault == MRC_INTAKE_SOUND))
		pass_run(intake, ahead >> 1);
	else
		pass_packet(intake, size);
	return fault;
}
