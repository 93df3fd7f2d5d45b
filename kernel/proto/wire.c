// SPDX-License-Identifier: GPL-2.0
#include "proto/psn.h"
#include "proto/wire.h"

#define BTH_SOLICITED		0x80
#define BTH_PAD_SHIFT		4
#define BTH_VERSION_MASK	0x0f
#define BTH_ACK_REQUEST		0x80
#define BTH_RESENT		0x20
#define BTH_TIMESTAMP		0x10
#define BTH_IN_TURN		0x01

#define RETH_SIZE		16
#define TSETH_SIZE		4
#define TIMESTAMP_PRIVATE	0x8000
#define TIMESTAMP_TYPE_MASK	0x000f
#define TIMESTAMP_PRESENT	1

#define SETH_MARK_SHIFT		5
#define SETH_ANSWERS_PROBE	0x02
#define SETH_RESTORE_WINDOW	0x80
#define SETH_RECEIVED_UNITS	0xffffffU
#define NETH_CC_TIMESTAMP	0x20
#define EETH_OP_SHIFT		2

#define SIZE_IF(traits, trait, size) ((traits) & (trait) ? (size) : 0)
#define OPCODE(t) {								\
	.traits = (t),								\
	.size = MRC_BTH_SIZE + SIZE_IF(t, MRC_HAS_METH, 4) +			\
		SIZE_IF(t, MRC_HAS_DETH, 8) + SIZE_IF(t, MRC_HAS_RETH, 16) +	\
		SIZE_IF(t, MRC_HAS_ATOMIC, 28) + SIZE_IF(t, MRC_HAS_RESULT, 8) +\
		SIZE_IF(t, MRC_HAS_IMM | MRC_HAS_INV | MRC_HAS_AETH, 4) +	\
		SIZE_IF(t, MRC_HAS_FETH, 4) +					\
		SIZE_IF(t, MRC_HAS_SETH | MRC_HAS_EETH, 36) +			\
		SIZE_IF(t, MRC_HAS_NETH, 20) +					\
		SIZE_IF(t, MRC_HAS_PETH | MRC_HAS_ERTH, 16),			\
}

#define ONLY	(MRC_IS_FIRST | MRC_IS_LAST)
#define REQUEST	(MRC_IS_SEQUENCED | MRC_HAS_METH)
#define SEND	(REQUEST | MRC_IS_SEND | MRC_HAS_PAYLOAD)
#define PUT	(REQUEST | MRC_IS_WRITE | MRC_HAS_RETH | MRC_HAS_PAYLOAD)
#define REPLY	(MRC_IS_SEQUENCED | MRC_IS_REPLY_STREAM)

/* Plain RoCE has no METH, and a RETH only where a message begins. */
#define ROCE		(MRC_IS_ROCE | MRC_IS_SEQUENCED)
#define ROCE_SEND	(ROCE | MRC_IS_SEND | MRC_HAS_PAYLOAD)
#define ROCE_PUT	(ROCE | MRC_IS_WRITE | MRC_HAS_PAYLOAD)
#define ROCE_DATA	(ROCE | MRC_IS_REPLY_STREAM | MRC_HAS_PAYLOAD)
#define ROCE_DATAGRAM	(MRC_IS_ROCE | MRC_HAS_DETH | MRC_HAS_PAYLOAD)

static const struct {
	u32 traits;
	u8 size;	/* without a request's optional timestamp; 0 if unknown */
} opcodes[256] = {
	[MRC_OP_SEND_FIRST]		= OPCODE(SEND | MRC_IS_FIRST),
	[MRC_OP_SEND_MIDDLE]		= OPCODE(SEND),
	[MRC_OP_SEND_LAST]		= OPCODE(SEND | MRC_IS_LAST),
	[MRC_OP_SEND_LAST_IMM]		= OPCODE(SEND | MRC_IS_LAST | MRC_HAS_IMM),
	[MRC_OP_SEND_LAST_INV]		= OPCODE(SEND | MRC_IS_LAST | MRC_HAS_INV),
	[MRC_OP_SEND_ONLY]		= OPCODE(SEND | ONLY),
	[MRC_OP_SEND_ONLY_IMM]		= OPCODE(SEND | ONLY | MRC_HAS_IMM),
	[MRC_OP_SEND_ONLY_INV]		= OPCODE(SEND | ONLY | MRC_HAS_INV),
	[MRC_OP_WRITE_FIRST]		= OPCODE(PUT | MRC_IS_FIRST),
	[MRC_OP_WRITE_MIDDLE]		= OPCODE(PUT),
	[MRC_OP_WRITE_LAST]		= OPCODE(PUT | MRC_IS_LAST),
	[MRC_OP_WRITE_LAST_IMM]		= OPCODE(PUT | MRC_IS_LAST | MRC_HAS_IMM),
	[MRC_OP_WRITE_ONLY]		= OPCODE(PUT | ONLY),
	[MRC_OP_WRITE_ONLY_IMM]		= OPCODE(PUT | ONLY | MRC_HAS_IMM),
	[MRC_OP_READ]			= OPCODE(REQUEST | ONLY | MRC_HAS_RETH),
	[MRC_OP_COMPARE_SWAP]		= OPCODE(REQUEST | ONLY | MRC_HAS_ATOMIC),
	[MRC_OP_FETCH_ADD]		= OPCODE(REQUEST | ONLY | MRC_HAS_ATOMIC),
	[MRC_OP_FLUSH]			= OPCODE(REQUEST | ONLY | MRC_HAS_FETH | MRC_HAS_RETH),
	[MRC_OP_READ_REPLY]		= OPCODE(REPLY | MRC_HAS_PAYLOAD),
	[MRC_OP_READ_REPLY_LAST]	= OPCODE(REPLY | MRC_HAS_PAYLOAD | MRC_IS_LAST),
	[MRC_OP_ATOMIC_REPLY]		= OPCODE(REPLY | MRC_HAS_RESULT | MRC_IS_LAST),
	[MRC_OP_ACK]			= OPCODE(MRC_HAS_AETH),
	[MRC_OP_SACK]			= OPCODE(MRC_HAS_SETH),
	[MRC_OP_NACK]			= OPCODE(MRC_HAS_NETH),
	[MRC_OP_PROBE]			= OPCODE(MRC_HAS_PETH),
	[MRC_OP_REPLY_SACK]		= OPCODE(MRC_HAS_SETH | MRC_IS_REPLY_STREAM),
	[MRC_OP_REPLY_NACK]		= OPCODE(MRC_HAS_NETH | MRC_IS_REPLY_STREAM),
	[MRC_OP_REPLY_PROBE]		= OPCODE(MRC_HAS_PETH | MRC_IS_REPLY_STREAM),
	[MRC_OP_ENDPOINT_REQUEST]	= OPCODE(MRC_HAS_ERTH | MRC_HAS_PAYLOAD),
	[MRC_OP_ENDPOINT_RESPONSE]	= OPCODE(MRC_HAS_EETH),
	[MRC_OP_DATAGRAM]		= OPCODE(MRC_HAS_DETH | MRC_HAS_PAYLOAD),
	[MRC_OP_DATAGRAM_IMM]		= OPCODE(MRC_HAS_DETH | MRC_HAS_PAYLOAD | MRC_HAS_IMM),
	[MRC_OP_IP]			= OPCODE(MRC_HAS_PAYLOAD),
	[MRC_OP_TCP]			= OPCODE(MRC_HAS_PAYLOAD | MRC_HAS_IMM),
	[MRC_OP_TCP_RECEIPT]		= OPCODE(ONLY),

	[MRC_ROCE_OP(MRC_OP_SEND_FIRST)] = OPCODE(ROCE_SEND | MRC_IS_FIRST),
	[MRC_ROCE_OP(MRC_OP_SEND_MIDDLE)] = OPCODE(ROCE_SEND),
	[MRC_ROCE_OP(MRC_OP_SEND_LAST)] = OPCODE(ROCE_SEND | MRC_IS_LAST),
	[MRC_ROCE_OP(MRC_OP_SEND_LAST_IMM)] = OPCODE(ROCE_SEND | MRC_IS_LAST | MRC_HAS_IMM),
	[MRC_ROCE_OP(MRC_OP_SEND_LAST_INV)] = OPCODE(ROCE_SEND | MRC_IS_LAST | MRC_HAS_INV),
	[MRC_ROCE_OP(MRC_OP_SEND_ONLY)] = OPCODE(ROCE_SEND | ONLY),
	[MRC_ROCE_OP(MRC_OP_SEND_ONLY_IMM)] = OPCODE(ROCE_SEND | ONLY | MRC_HAS_IMM),
	[MRC_ROCE_OP(MRC_OP_SEND_ONLY_INV)] = OPCODE(ROCE_SEND | ONLY | MRC_HAS_INV),
	[MRC_ROCE_OP(MRC_OP_WRITE_FIRST)] = OPCODE(ROCE_PUT | MRC_IS_FIRST | MRC_HAS_RETH),
	[MRC_ROCE_OP(MRC_OP_WRITE_MIDDLE)] = OPCODE(ROCE_PUT),
	[MRC_ROCE_OP(MRC_OP_WRITE_LAST)] = OPCODE(ROCE_PUT | MRC_IS_LAST),
	[MRC_ROCE_OP(MRC_OP_WRITE_LAST_IMM)] = OPCODE(ROCE_PUT | MRC_IS_LAST | MRC_HAS_IMM),
	[MRC_ROCE_OP(MRC_OP_WRITE_ONLY)] = OPCODE(ROCE_PUT | ONLY | MRC_HAS_RETH),
	[MRC_ROCE_OP(MRC_OP_WRITE_ONLY_IMM)] = OPCODE(ROCE_PUT | ONLY | MRC_HAS_RETH | MRC_HAS_IMM),
	[MRC_ROCE_OP(MRC_OP_READ)] = OPCODE(ROCE | ONLY | MRC_HAS_RETH),
	[MRC_ROCE_OP(MRC_OP_COMPARE_SWAP)] = OPCODE(ROCE | ONLY | MRC_HAS_ATOMIC),
	[MRC_ROCE_OP(MRC_OP_FETCH_ADD)] = OPCODE(ROCE | ONLY | MRC_HAS_ATOMIC),
	[MRC_OP_ROCE_FLUSH] = OPCODE(ROCE | ONLY | MRC_HAS_FETH | MRC_HAS_RETH),
	[MRC_OP_ROCE_ATOMIC_WRITE] = OPCODE(ROCE_PUT | ONLY | MRC_HAS_RETH),
	[MRC_OP_ROCE_READ_FIRST] = OPCODE(ROCE_DATA | MRC_IS_FIRST | MRC_HAS_AETH),
	[MRC_OP_ROCE_READ_MIDDLE] = OPCODE(ROCE_DATA),
	[MRC_OP_ROCE_READ_LAST] = OPCODE(ROCE_DATA | MRC_IS_LAST | MRC_HAS_AETH),
	[MRC_OP_ROCE_READ_ONLY] = OPCODE(ROCE_DATA | ONLY | MRC_HAS_AETH),
	[MRC_OP_ROCE_ATOMIC_REPLY] = OPCODE(ROCE | REPLY | ONLY | MRC_HAS_AETH | MRC_HAS_RESULT),
	[MRC_OP_ROCE_ACK] = OPCODE(MRC_IS_ROCE | MRC_HAS_AETH),
	[MRC_OP_ROCE_CNP] = OPCODE(MRC_IS_ROCE | MRC_HAS_PAYLOAD),
	[MRC_ROCE_DATAGRAM_OP(MRC_OP_DATAGRAM)] = OPCODE(ROCE_DATAGRAM),
	[MRC_ROCE_DATAGRAM_OP(MRC_OP_DATAGRAM_IMM)] = OPCODE(ROCE_DATAGRAM | MRC_HAS_IMM),
};

u32 mrc_opcode_traits(u8 opcode)
{
	return opcodes[opcode].traits;
}

static bool has_tseth(const struct mrc_header *header)
{
	return header->has_timestamp && (opcodes[header->opcode].traits & MRC_HAS_METH);
}

unsigned int mrc_header_size(const struct mrc_header *header)
{
	if (!opcodes[header->opcode].size)
		return MRC_BTH_SIZE;
	return opcodes[header->opcode].size + (has_tseth(header) ? TSETH_SIZE : 0);
}

static void write_bth(u8 *to, const struct mrc_header *header)
{
	to[0] = header->opcode;
	to[1] = (header->solicited ? BTH_SOLICITED : 0) | header->pad << BTH_PAD_SHIFT;
	put_unaligned_be16(header->pkey, to + 2);
	put_unaligned_be32(header->dest_qpn & MRC_QPN_MASK, to + 4);
	put_unaligned_be32(header->psn, to + 8);
	to[8] = (header->ack_request ? BTH_ACK_REQUEST : 0) | (header->resent ? BTH_RESENT : 0) |
		(has_tseth(header) ? BTH_TIMESTAMP : 0) | (header->in_turn ? BTH_IN_TURN : 0);
}

static void parse_bth(struct mrc_header *header, const u8 *from)
{
	header->opcode = from[0];
	header->solicited = from[1] & BTH_SOLICITED;
	header->pad = from[1] >> BTH_PAD_SHIFT & 3;
	header->pkey = get_unaligned_be16(from + 2);
	header->dest_qpn = get_unaligned_be32(from + 4) & MRC_QPN_MASK;
	header->ack_request = from[8] & BTH_ACK_REQUEST;
	header->resent = from[8] & BTH_RESENT;
	header->has_timestamp = from[8] & BTH_TIMESTAMP;
	header->in_turn = from[8] & BTH_IN_TURN;
	header->psn = get_unaligned_be32(from + 8) & MRC_PSN_MASK;
}

static void write_timestamp(u8 *to, const struct mrc_header *header)
{
	u32 word = (u32)header->timestamp << 16 | TIMESTAMP_PRESENT |
		   (header->private_timestamp ? TIMESTAMP_PRIVATE : 0);

	put_unaligned_be32(header->has_timestamp ? word : 0, to);
}

static void parse_timestamp(struct mrc_header *header, const u8 *from)
{
	u32 word = get_unaligned_be32(from);

	header->timestamp = word >> 16;
	header->private_timestamp = word & TIMESTAMP_PRIVATE;
	header->has_timestamp = (word & TIMESTAMP_TYPE_MASK) == TIMESTAMP_PRESENT;
}

static void write_data(u8 *to, const struct mrc_header *header, u32 traits)
{
	const struct mrc_data *data = &header->data;

	if (traits & MRC_HAS_METH) {
		put_unaligned_be16(data->receive_msn, to);
		put_unaligned_be16(data->msn, to + 2);
		to += 4;
		if (header->has_timestamp) {
			write_timestamp(to, header);
			to += TSETH_SIZE;
		}
	}
	if (traits & MRC_HAS_DETH) {
		put_unaligned_be32(data->key, to);
		put_unaligned_be32(data->source_qpn & MRC_QPN_MASK, to + 4);
		to += 8;
	}
	if (traits & MRC_HAS_FETH) {
		put_unaligned_be32(data->immediate, to);
		to += 4;
	}
	if (traits & (MRC_HAS_RETH | MRC_HAS_ATOMIC)) {
		put_unaligned_be64(data->address, to);
		put_unaligned_be32(data->key, to + 8);
		to += 12;
	}
	if (traits & MRC_HAS_RETH) {
		put_unaligned_be32(data->length, to);
		to += 4;
	}
	if (traits & (MRC_HAS_ATOMIC | MRC_HAS_RESULT))
		put_unaligned_be64(data->operand, to);
	if (traits & MRC_HAS_ATOMIC)
		put_unaligned_be64(data->compare, to + 8);
	if (traits & (MRC_HAS_IMM | MRC_HAS_INV))
		put_unaligned_be32(data->immediate, to);
}

static void parse_data(struct mrc_header *header, const u8 *from, u32 traits)
{
	struct mrc_data *data = &header->data;

	if (traits & MRC_HAS_METH) {
		data->receive_msn = get_unaligned_be16(from);
		data->msn = get_unaligned_be16(from + 2);
		from += 4;
		if (header->has_timestamp) {
			parse_timestamp(header, from);
			from += TSETH_SIZE;
		}
	}
	if (traits & MRC_HAS_DETH) {
		data->key = get_unaligned_be32(from);
		data->source_qpn = get_unaligned_be32(from + 4) & MRC_QPN_MASK;
		from += 8;
	}
	if (traits & MRC_HAS_FETH) {
		data->immediate = get_unaligned_be32(from);
		from += 4;
	}
	if (traits & (MRC_HAS_RETH | MRC_HAS_ATOMIC)) {
		data->address = get_unaligned_be64(from);
		data->key = get_unaligned_be32(from + 8);
		from += 12;
	}
	if (traits & MRC_HAS_RETH) {
		data->length = get_unaligned_be32(from);
		from += 4;
	}
	if (traits & (MRC_HAS_ATOMIC | MRC_HAS_RESULT))
		data->operand = get_unaligned_be64(from);
	if (traits & MRC_HAS_ATOMIC)
		data->compare = get_unaligned_be64(from + 8);
	if (traits & (MRC_HAS_IMM | MRC_HAS_INV))
		data->immediate = get_unaligned_be32(from);
}

static void write_aeth(u8 *to, const struct mrc_ack *ack)
{
	put_unaligned_be32(ack->msn, to);
	to[0] = ack->syndrome;
}

static void parse_aeth(struct mrc_ack *ack, const u8 *from)
{
	ack->syndrome = from[0];
	ack->msn = get_unaligned_be32(from) & MRC_MSN_MASK;
}

/* SETH, NETH and PETH keep the two ends' ids in the same place. */
static void write_ids(u8 *to, const struct mrc_header *header)
{
	put_unaligned_be16(header->sender_id, to + 8);
	put_unaligned_be16(header->receiver_id, to + 10);
}

static void parse_ids(struct mrc_header *header, const u8 *from)
{
	header->sender_id = get_unaligned_be16(from + 8);
	header->receiver_id = get_unaligned_be16(from + 10);
}

static void write_seth(u8 *to, const struct mrc_header *header)
{
	const struct mrc_sack *sack = &header->sack;

	to[0] = 0;
	to[1] = sack->mark << SETH_MARK_SHIFT | (sack->answers_probe ? SETH_ANSWERS_PROBE : 0);
	put_unaligned_be16(sack->trigger_offset, to + 2);
	put_unaligned_be32(sack->entropy, to + 4);
	write_ids(to, header);
	put_unaligned_be32(sack->cumulative_psn & MRC_PSN_MASK, to + 12);
	to[16] = 0;
	to[17] = sack->mpr;
	put_unaligned_be16(sack->bitmap_offset, to + 18);
	put_unaligned_be64(sack->bitmap, to + 20);
	put_unaligned_be16(header->timestamp, to + 28);
	put_unaligned_be16(sack->out_of_order & 0x7fff, to + 30);
	put_unaligned_be32(sack->received_units, to + 32);
	to[32] = (sack->restore_window ? SETH_RESTORE_WINDOW : 0) | (sack->window_penalty & 0x7f);
}

static void parse_seth(struct mrc_header *header, const u8 *from)
{
	struct mrc_sack *sack = &header->sack;

	sack->mark = from[1] >> SETH_MARK_SHIFT & 3;
	sack->answers_probe = from[1] & SETH_ANSWERS_PROBE;
	sack->trigger_offset = (s16)get_unaligned_be16(from + 2);
	sack->entropy = get_unaligned_be32(from + 4);
	parse_ids(header, from);
	sack->cumulative_psn = get_unaligned_be32(from + 12) & MRC_PSN_MASK;
	sack->mpr = from[17];
	sack->bitmap_offset = (s16)get_unaligned_be16(from + 18);
	sack->bitmap = get_unaligned_be64(from + 20);
	header->timestamp = get_unaligned_be16(from + 28);
	sack->out_of_order = get_unaligned_be16(from + 30) & 0x7fff;
	sack->restore_window = from[32] & SETH_RESTORE_WINDOW;
	sack->window_penalty = from[32] & 0x7f;
	sack->received_units = get_unaligned_be32(from + 32) & SETH_RECEIVED_UNITS;
}

static void write_neth(u8 *to, const struct mrc_header *header)
{
	memset(to, 0, 20);
	to[2] = header->nack.reason;
	put_unaligned_be32(header->nack.entropy, to + 4);
	write_ids(to, header);
	put_unaligned_be32(header->nack.psn & MRC_PSN_MASK, to + 12);
	to[16] = NETH_CC_TIMESTAMP;
	put_unaligned_be16(header->timestamp, to + 18);
}

static void parse_neth(struct mrc_header *header, const u8 *from)
{
	header->nack.reason = from[2];
	header->nack.entropy = get_unaligned_be32(from + 4);
	parse_ids(header, from);
	header->nack.psn = get_unaligned_be32(from + 12) & MRC_PSN_MASK;
	header->timestamp = get_unaligned_be16(from + 18);
}

static void write_peth(u8 *to, const struct mrc_header *header)
{
	memset(to, 0, 8);
	put_unaligned_be16(header->probe_id, to + 4);
	write_ids(to, header);
	write_timestamp(to + 12, header);
}

static void parse_peth(struct mrc_header *header, const u8 *from)
{
	header->probe_id = get_unaligned_be16(from + 4);
	parse_ids(header, from);
	parse_timestamp(header, from + 12);
}

static void write_erth(u8 *to, const struct mrc_header *header)
{
	memset(to, 0, 12);
	to[1] = header->endpoint.op;
	put_unaligned_be32(header->endpoint.port_mask, to + 4);
	write_timestamp(to + 12, header);
}

static void parse_erth(struct mrc_header *header, const u8 *from)
{
	header->endpoint.op = from[1] & 3;
	header->endpoint.port_mask = get_unaligned_be32(from + 4);
	parse_timestamp(header, from + 12);
}

static void write_eeth(u8 *to, const struct mrc_header *header)
{
	memset(to, 0, 36);
	to[1] = header->endpoint.op << EETH_OP_SHIFT;
	put_unaligned_be16(header->timestamp, to + 28);
}

static void parse_eeth(struct mrc_header *header, const u8 *from)
{
	header->endpoint.op = from[1] >> EETH_OP_SHIFT & 3;
	header->timestamp = get_unaligned_be16(from + 28);
}

unsigned int mrc_header_write(u8 *to, const struct mrc_header *header)
{
	u32 traits = opcodes[header->opcode].traits;

	write_bth(to, header);
	to += MRC_BTH_SIZE;
	if (traits & MRC_HAS_AETH) {
		write_aeth(to, &header->ack);
		to += 4;
	}
	if (traits & (MRC_IS_SEQUENCED | MRC_HAS_DETH | MRC_HAS_IMM))
		write_data(to, header, traits);
	else if (traits & MRC_HAS_SETH)
		write_seth(to, header);
	else if (traits & MRC_HAS_NETH)
		write_neth(to, header);
	else if (traits & MRC_HAS_PETH)
		write_peth(to, header);
	else if (traits & MRC_HAS_ERTH)
		write_erth(to, header);
	else if (traits & MRC_HAS_EETH)
		write_eeth(to, header);
	return mrc_header_size(header);
}

unsigned int mrc_header_parse(struct mrc_header *header, const u8 *from, unsigned int size)
{
	unsigned int header_size;
	u32 traits;

	if (size < MRC_BTH_SIZE || (from[1] & BTH_VERSION_MASK))
		return 0;
	memset(header, 0, sizeof(*header));
	parse_bth(header, from);
	header_size = mrc_header_size(header);
	if (size < header_size)
		return 0;

	traits = opcodes[header->opcode].traits;
	from += MRC_BTH_SIZE;
	if (traits & MRC_HAS_AETH) {
		parse_aeth(&header->ack, from);
		from += 4;
	}
	if (traits & (MRC_IS_SEQUENCED | MRC_HAS_DETH | MRC_HAS_IMM))
		parse_data(header, from, traits);
	else if (traits & MRC_HAS_SETH)
		parse_seth(header, from);
	else if (traits & MRC_HAS_NETH)
		parse_neth(header, from);
	else if (traits & MRC_HAS_PETH)
		parse_peth(header, from);
	else if (traits & MRC_HAS_ERTH)
		parse_erth(header, from);
	else if (traits & MRC_HAS_EETH)
		parse_eeth(header, from);
	return header_size;
}

bool mrc_header_follows(const u8 *first, const u8 *next, unsigned int size, u32 count,
			u32 payload_size, bool *ack_request)
{
	u32 flags_and_psn = get_unaligned_be32(first + 8);
	u64 difference = get_unaligned_be64(first) ^ get_unaligned_be64(next);
	unsigned int offset;

	*ack_request = next[8] & BTH_ACK_REQUEST;
	flags_and_psn = (flags_and_psn & ~MRC_PSN_MASK) | ((flags_and_psn + count) & MRC_PSN_MASK);
	difference |= (flags_and_psn ^ get_unaligned_be32(next + 8)) << 1;
	if (opcodes[first[0]].traits & MRC_HAS_RETH) {
		size -= RETH_SIZE;
		difference |= (get_unaligned_be64(first + size) + (u64)count * payload_size) ^
			      get_unaligned_be64(next + size);
		difference |= get_unaligned_be64(first + size + 8) ^
			      get_unaligned_be64(next + size + 8);
	}
	for (offset = MRC_BTH_SIZE; offset < size; offset += 4)
		difference |= get_unaligned_be32(first + offset) ^
			      get_unaligned_be32(next + offset);
	return !difference;
}

void mrc_header_step(u8 *to, const u8 *from, unsigned int size, u32 payload_size, bool ack_request)
{
	memcpy(to, from, size);
	put_unaligned_be32(get_unaligned_be32(from + 8) + 1, to + 8);
	to[8] = (from[8] & ~BTH_ACK_REQUEST) | (ack_request ? BTH_ACK_REQUEST : 0);
	if (opcodes[from[0]].traits & MRC_HAS_RETH)
		put_unaligned_be64(get_unaligned_be64(from + size - RETH_SIZE) + payload_size,
				   to + size - RETH_SIZE);
}

bool mrc_header_parse_trimmed(struct mrc_header *header, const u8 *from, unsigned int size)
{
	const unsigned int tseth_offset = MRC_BTH_SIZE + 4;

	if (size < MRC_BTH_SIZE || (from[1] & BTH_VERSION_MASK))
		return false;
	memset(header, 0, sizeof(*header));
	parse_bth(header, from);
	if (has_tseth(header) && size >= tseth_offset + TSETH_SIZE)
		parse_timestamp(header, from + tseth_offset);
	else
		header->has_timestamp = false;
	return true;
}
