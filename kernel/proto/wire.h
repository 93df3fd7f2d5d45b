/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The transport headers: the BTH and what follows it, up to the payload.
 * Documentation/protocol.md has the layouts.
 */
#ifndef MRC_PROTO_WIRE_H
#define MRC_PROTO_WIRE_H

#include "proto/base.h"

#define MRC_DEFAULT_UDP_PORT	4971
#define MRC_ROCE_UDP_PORT	4791
#define MRC_DEFAULT_PKEY	0xffff
#define MRC_ENDPOINT_QPN	2
#define MRC_BTH_SIZE		12
#define MRC_ICRC_SIZE		4
#define MRC_MAX_HEADER_SIZE	48	/* a SACK, or an atomic with a timestamp */
#define MRC_MAX_DATA_HEADER_SIZE 40	/* a timestamped write with immediate */
#define MRC_MAX_PAYLOAD		4096

#define MRC_CNP_PADDING		16

/* Plain RoCE's opcode for a SEND, a WRITE, a READ or an atomic; and for a datagram. */
#define MRC_ROCE_OP(opcode)		((opcode) - 0xc0)
#define MRC_ROCE_DATAGRAM_OP(opcode)	((opcode) - 0x80)

/* Those marked "ours" are unassigned in MRC 1.0. */
enum mrc_opcode {
	MRC_OP_ROCE_READ_FIRST	= 0x0d,	/* plain RoCE's others; these four are replies */
	MRC_OP_ROCE_READ_MIDDLE	= 0x0e,
	MRC_OP_ROCE_READ_LAST	= 0x0f,
	MRC_OP_ROCE_READ_ONLY	= 0x10,
	MRC_OP_ROCE_ACK		= 0x11,
	MRC_OP_ROCE_ATOMIC_REPLY = 0x12,
	MRC_OP_ROCE_FLUSH	= 0x1c,
	MRC_OP_ROCE_ATOMIC_WRITE = 0x1d,
	MRC_OP_ROCE_CNP		= 0x81,	/* a congestion notification */

	MRC_OP_SEND_FIRST	= 0xc0,	/* ours, as are all sends */
	MRC_OP_SEND_MIDDLE	= 0xc1,
	MRC_OP_SEND_LAST	= 0xc2,
	MRC_OP_SEND_LAST_IMM	= 0xc3,
	MRC_OP_SEND_ONLY	= 0xc4,
	MRC_OP_SEND_ONLY_IMM	= 0xc5,
	MRC_OP_WRITE_FIRST	= 0xc6,
	MRC_OP_WRITE_MIDDLE	= 0xc7,
	MRC_OP_WRITE_LAST	= 0xc8,
	MRC_OP_WRITE_LAST_IMM	= 0xc9,
	MRC_OP_WRITE_ONLY	= 0xca,
	MRC_OP_WRITE_ONLY_IMM	= 0xcb,
	MRC_OP_READ		= 0xcc,	/* ours */
	MRC_OP_READ_REPLY	= 0xce,	/* ours */
	MRC_OP_READ_REPLY_LAST	= 0xcf,	/* ours */
	MRC_OP_ACK		= 0xd1,
	MRC_OP_ATOMIC_REPLY	= 0xd2,	/* ours */
	MRC_OP_COMPARE_SWAP	= 0xd3,	/* ours */
	MRC_OP_FETCH_ADD	= 0xd4,	/* ours */
	MRC_OP_FLUSH		= 0xd5,	/* ours */
	MRC_OP_SEND_LAST_INV	= 0xd6,
	MRC_OP_SEND_ONLY_INV	= 0xd7,
	MRC_OP_ENDPOINT_REQUEST	= 0xd8,
	MRC_OP_ENDPOINT_RESPONSE = 0xd9,
	MRC_OP_REPLY_SACK	= 0xda,	/* ours */
	MRC_OP_REPLY_NACK	= 0xdb,	/* ours */
	MRC_OP_SACK		= 0xdc,
	MRC_OP_NACK		= 0xdd,
	MRC_OP_PROBE		= 0xde,
	MRC_OP_REPLY_PROBE	= 0xdf,	/* ours */
	MRC_OP_DATAGRAM		= 0xe4,	/* ours */
	MRC_OP_DATAGRAM_IMM	= 0xe5,	/* ours */
	MRC_OP_IP		= 0xe8,	/* ours, as are the rest */
	MRC_OP_TCP		= 0xe9,
	MRC_OP_TCP_RECEIPT	= 0xea,
};

/* What an opcode implies. The headers are in their order on the wire. */
enum mrc_trait {
	MRC_HAS_METH		= BIT(0),
	MRC_HAS_DETH		= BIT(1),
	MRC_HAS_RETH		= BIT(2),
	MRC_HAS_ATOMIC		= BIT(3),
	MRC_HAS_RESULT		= BIT(4),
	MRC_HAS_IMM		= BIT(5),
	MRC_HAS_INV		= BIT(6),
	MRC_HAS_AETH		= BIT(7),
	MRC_HAS_SETH		= BIT(8),
	MRC_HAS_NETH		= BIT(9),
	MRC_HAS_PETH		= BIT(10),
	MRC_HAS_ERTH		= BIT(11),
	MRC_HAS_EETH		= BIT(12),
	MRC_HAS_PAYLOAD		= BIT(13),

	MRC_IS_FIRST		= BIT(14),	/* begins a message */
	MRC_IS_LAST		= BIT(15),	/* ends one */
	MRC_IS_SEND		= BIT(16),
	MRC_IS_WRITE		= BIT(17),
	MRC_IS_SEQUENCED	= BIT(18),	/* takes a PSN */
	MRC_IS_REPLY_STREAM	= BIT(19),	/* a reply, or feedback about replies */
	MRC_IS_ROCE		= BIT(20),
	MRC_HAS_FETH		= BIT(21),	/* it comes before the RETH */
};

/* The reliability headers, whose P_Key may be a special one. */
#define MRC_CONTROL_TRAITS	(MRC_HAS_SETH | MRC_HAS_NETH | MRC_HAS_PETH | MRC_HAS_ERTH | \
				 MRC_HAS_EETH)

enum mrc_syndrome {
	MRC_SYNDROME_ACK		= 0x1f,
	MRC_SYNDROME_RNR		= 0x20,	/* ours; the low 5 bits are the delay's code */
	MRC_SYNDROME_SEQUENCE_ERROR	= 0x60,	/* only on plain RoCE */
	MRC_SYNDROME_INVALID_REQUEST	= 0x61,
	MRC_SYNDROME_ACCESS_ERROR	= 0x62,
	MRC_SYNDROME_OPERATION_ERROR	= 0x63,
};

#define MRC_SYNDROME_KIND_MASK	0xe0
#define MRC_SYNDROME_CODE_MASK	0x1f

enum mrc_nack_reason {
	MRC_NACK_TRIMMED		= 0x01,
	MRC_NACK_TRIMMED_LAST_HOP	= 0x02,
	MRC_NACK_NO_BITMAP		= 0x06,
	MRC_NACK_NO_BUFFER		= 0x07,
	MRC_NACK_NO_RESOURCE		= 0x0a,
	MRC_NACK_OUTSIDE_WINDOW		= 0x0b,
	MRC_NACK_UNEXPECTED		= 0x19,
};

enum mrc_sack_mark {
	MRC_MARK_NONE,
	MRC_MARK_SKIP_ONCE,	/* the trigger met congestion */
	MRC_MARK_ALWAYS_SKIP,
};

enum mrc_endpoint_op {
	MRC_ENDPOINT_PORT_STATUS,
	MRC_ENDPOINT_PROBE,
};

/* The fields of requests, replies and datagrams; the opcode says which apply. */
struct mrc_data {
	u64 address;		/* of this packet's payload, or the atomic's word */
	u64 operand;		/* to swap in or add; in a reply, the word's old value */
	u64 compare;
	u32 key;		/* R_Key, or a datagram's Q_Key */
	u32 length;		/* of the whole message */
	u32 immediate;		/* or the key to invalidate, or a flush's level and type */
	u32 source_qpn;
	u16 msn;
	u16 receive_msn;	/* counts the messages that take a receive request */
};

struct mrc_ack {
	u32 msn;
	u8 syndrome;
};

struct mrc_sack {
	u64 bitmap;		/* bit i: cumulative_psn + bitmap_offset + i has arrived */
	u32 entropy;		/* of the packet that triggered it */
	u32 cumulative_psn;
	u32 received_units;	/* running total, in units of 256 nominal bytes */
	s16 trigger_offset;	/* from cumulative_psn; or the probe's id */
	s16 bitmap_offset;
	u16 out_of_order;	/* packets that have arrived beyond cumulative_psn */
	u8 mark;
	u8 mpr;
	u8 window_penalty;
	bool restore_window;
	bool answers_probe;
};

struct mrc_nack {
	u32 entropy;
	u32 psn;
	u16 udp_length;		/* of a trimmed trigger, for the NACK's own UDP header; or 0 */
	u8 reason;
};

struct mrc_endpoint {
	u32 port_mask;
	u8 op;
};

struct mrc_header {
	u32 dest_qpn;
	u32 psn;
	u16 pkey;
	u8 opcode;
	u8 pad;			/* bytes after the payload, 0 to 3 */
	bool solicited;
	bool ack_request;
	bool resent;
	/*
	 * Ours. A WRITE: do not place it early. An answer: we heed that. A SACK for a probe: replies
	 * wait. Any other SACK: let the queues drain. An IP packet: we take MRC_OP_TCP.
	 */
	bool in_turn;

	/* Requests and probes may carry a timestamp; feedback always echoes one. */
	bool has_timestamp;
	bool private_timestamp;
	u16 timestamp;

	/* In SACKs, NACKs and probes: the low bits of both ends' QP numbers. */
	u16 sender_id;
	u16 receiver_id;

	/* A reply of plain RoCE has both @ack and @data.operand, which do not overlap. */
	union {
		struct mrc_data data;
		struct mrc_ack ack;
		struct mrc_sack sack;
		struct mrc_nack nack;
		struct mrc_endpoint endpoint;
		u16 probe_id;
	};
};

/* The enum mrc_trait bits of an opcode, or 0 if it is unknown. */
u32 mrc_opcode_traits(u8 opcode);

unsigned int mrc_header_size(const struct mrc_header *header);

/* Writes at most MRC_MAX_HEADER_SIZE bytes, and returns their number. */
unsigned int mrc_header_write(u8 *to, const struct mrc_header *header);

/*
 * Returns the size of the headers, or 0 if @size bytes do not hold them. Of an
 * unknown opcode it reads the BTH alone.
 */
unsigned int mrc_header_parse(struct mrc_header *header, const u8 *from, unsigned int size);

/*
 * Whether the @size bytes of headers at @next are those at @first, of a middle packet, but
 * @count packets of @payload_size further on. Sets *@ack_request, which may differ.
 */
bool mrc_header_follows(const u8 *first, const u8 *next, unsigned int size, u32 count,
			u32 payload_size, bool *ack_request);

/* Writes the headers that follow the @size bytes of them at @from, in the same sense. */
void mrc_header_step(u8 *to, const u8 *from, unsigned int size, u32 payload_size, bool ack_request);

/* Reads what a trimming switch leaves: the BTH, and the timestamp if that is there too. */
bool mrc_header_parse_trimmed(struct mrc_header *header, const u8 *from, unsigned int size);

#define MRC_TIMESTAMP_UNIT_NS	128

static inline u16 mrc_timestamp(u64 time_ns)
{
	return (u16)(time_ns / MRC_TIMESTAMP_UNIT_NS);
}

/* For feedback on a packet with this @timestamp, or 0, that waited here for @service_ns. */
static inline u16 mrc_timestamp_echo(u16 timestamp, bool is_private, u64 service_ns)
{
	u16 service = service_ns / MRC_TIMESTAMP_UNIT_NS > 0xffff ? 0xffff :
								    mrc_timestamp(service_ns);

	return timestamp + (is_private ? 0 : service);
}

/* A flush's header says how much it covers, and how far that must have come. */
#define MRC_FETH_TYPE_MASK	0x0f
#define MRC_FETH_LEVEL_MASK	0x30
#define MRC_FETH_LEVEL_SHIFT	4

static inline u32 mrc_feth(u8 level, u8 type)
{
	return (level << MRC_FETH_LEVEL_SHIFT & MRC_FETH_LEVEL_MASK) | (type & MRC_FETH_TYPE_MASK);
}

static inline u8 mrc_pad_size(u32 payload_size)
{
	return -payload_size & 3;
}

/* The bytes from the BTH to the iCRC, both included. */
static inline u32 mrc_packet_size(u32 header_size, u32 payload_size)
{
	return header_size + payload_size + mrc_pad_size(payload_size) + MRC_ICRC_SIZE;
}

/* What windows count: the UDP length plus 40, whatever the encapsulation. */
static inline u32 mrc_nominal_size(u32 packet_size)
{
	return packet_size + 8 + 40;
}

#endif
