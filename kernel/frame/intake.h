/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A received frame being taken apart: its packets are checked, and joined into runs.
 *
 * The iCRCs of a batch of packets are checked before any of them is handed out, so that the
 * caller need hold no lock meanwhile. All of it runs with bottom halves disabled.
 */
#ifndef MRC_FRAME_INTAKE_H
#define MRC_FRAME_INTAKE_H

#include "frame/packet.h"

enum mrc_intake_fault {
	MRC_INTAKE_SOUND,
	MRC_INTAKE_BAD_ICRC,
	MRC_INTAKE_MALFORMED,
	MRC_INTAKE_BAD_PKEY,
};

struct mrc_intake {
	struct mrc_packet packet;	/* reused for each packet of the frame */
	const u8 *inner;		/* the inner IP and UDP headers */
	u8 envelope_copy[MRC_MAX_READ_ENVELOPE];	/* if the skb has it in pieces */

	u16 control_pkey;		/* the caller sets these three */
	bool takes_mrc;
	bool takes_roce;
	bool burst;
	unsigned int offset;		/* of the next packet, as are @reader and @index */
	unsigned int index;
	unsigned int end;
	unsigned int segment_size;
	struct mrc_reader reader;

	unsigned int batch_index;	/* of the batch's first packet */
	unsigned long good;		/* a bit for each of the batch whose iCRC is */
};

/* Reads an envelope at @offset, by way of @copy. */
bool mrc_envelope_read(struct mrc_envelope *envelope, const struct sk_buff *skb,
		       unsigned int offset, u8 copy[MRC_MAX_READ_ENVELOPE]);

/* Reads the envelope of @skb, which stays the caller's. Returns false if it has none. */
bool mrc_intake_open(struct mrc_intake *intake, struct sk_buff *skb);

/* The bytes that came after the envelope. A switch that trims may leave the IP length as it was. */
static inline unsigned int mrc_intake_size(const struct mrc_intake *intake)
{
	const struct mrc_packet *packet = &intake->packet;

	return min_t(unsigned int, packet->skb->len - mrc_envelope_size(&packet->envelope),
		     packet->envelope.transport_size);
}

static inline bool mrc_intake_is_short(const struct mrc_intake *intake)
{
	return intake->packet.envelope.udp_length > MRC_UDP_SIZE + mrc_intake_size(intake);
}

/* That of the frame's first packet, or 0. */
static inline u8 mrc_intake_opcode(const struct mrc_intake *intake)
{
	const struct mrc_packet *packet = &intake->packet;
	const u8 *opcode;
	u8 copy;

	opcode = skb_header_pointer(packet->skb, mrc_envelope_size(&packet->envelope), 1, &copy);
	return opcode ? *opcode : 0;
}

/* Describes a short frame as what a switch left of a packet, if it can be. It has no iCRC. */
bool mrc_intake_take_trimmed(struct mrc_intake *intake, enum mrc_nack_reason reason);

/* For any other frame. Returns false if it is malformed as a whole. */
bool mrc_intake_begin(struct mrc_intake *intake);

static inline bool mrc_intake_has_more(const struct mrc_intake *intake)
{
	return intake->offset < intake->end;
}

void mrc_intake_check_batch(struct mrc_intake *intake);

static inline bool mrc_intake_batch_has_more(const struct mrc_intake *intake)
{
	return intake->index - intake->batch_index < BITS_PER_LONG && mrc_intake_has_more(intake);
}

/* Passes the batch's next packet or run, which @packet then describes if it is sound. */
enum mrc_intake_fault mrc_intake_next(struct mrc_intake *intake);

#endif
