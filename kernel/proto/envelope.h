/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What surrounds the transport headers: an optional SRv6 outer header, IP and
 * UDP in front, and the iCRC behind.
 */
#ifndef MRC_PROTO_ENVELOPE_H
#define MRC_PROTO_ENVELOPE_H

#include "proto/base.h"

#define MRC_IPV4_SIZE		20
#define MRC_IPV6_SIZE		40
#define MRC_SRH_SIZE		24	/* with its one entry */
#define MRC_UDP_SIZE		8
#define MRC_MAX_INNER_SIZE	(MRC_IPV6_SIZE + MRC_UDP_SIZE)
#define MRC_MAX_ENVELOPE_SIZE	(MRC_IPV6_SIZE + MRC_SRH_SIZE + MRC_MAX_INNER_SIZE)

/* Another sender's SRH may have more than our one entry. */
#define MRC_MAX_SRH_EXTRA	(7 * 16)
#define MRC_MAX_READ_ENVELOPE	(MRC_MAX_ENVELOPE_SIZE + MRC_MAX_SRH_EXTRA)

#define MRC_ECN_MASK		3
#define MRC_ECN_CAPABLE		2	/* ECT(0) */
#define MRC_ECN_CONGESTED	3

/* The CRC-32 register after the eight 0xff bytes that begin every iCRC. */
#define MRC_ICRC_SEED		0xdebb20e3U

/* An IPv6 address, or an IPv4 address mapped into one, in network order. */
union mrc_address {
	u8 bytes[16];
	u32 words[4];
	u64 halves[2];
};

struct mrc_envelope {
	union mrc_address source;	/* also of the outer header */
	union mrc_address dest;
	union mrc_address outer_dest;	/* if encapsulated */
	union mrc_address srh_entry;	/* if has_srh */
	u32 flow_label;			/* 0 from a parsed IPv4 packet */
	u16 source_port;
	u16 dest_port;
	u16 transport_size;		/* bytes after the UDP header, by the least IP length */
	u16 udp_length;			/* larger in trimmed packets and their NACKs */
	u8 traffic_class;		/* DSCP and ECN; an outer DSCP or mark prevails */
	u8 hop_limit;
	u8 segments_left;
	u8 srh_extra;			/* bytes after its first entry */
	bool ipv4;
	bool encapsulated;
	bool has_srh;
};

static inline bool mrc_address_equal(const union mrc_address *a, const union mrc_address *b)
{
	return a->halves[0] == b->halves[0] && a->halves[1] == b->halves[1];
}

static inline unsigned int mrc_envelope_outer_size(const struct mrc_envelope *envelope)
{
	if (!envelope->encapsulated)
		return 0;
	return MRC_IPV6_SIZE + (envelope->has_srh ? MRC_SRH_SIZE + envelope->srh_extra : 0);
}

/* IP and UDP: the part that the iCRC covers. */
static inline unsigned int mrc_envelope_inner_size(const struct mrc_envelope *envelope)
{
	return (envelope->ipv4 ? MRC_IPV4_SIZE : MRC_IPV6_SIZE) + MRC_UDP_SIZE;
}

static inline unsigned int mrc_envelope_size(const struct mrc_envelope *envelope)
{
	return mrc_envelope_outer_size(envelope) + mrc_envelope_inner_size(envelope);
}

static inline void mrc_envelope_set_size(struct mrc_envelope *envelope, u16 transport_size)
{
	envelope->transport_size = transport_size;
	envelope->udp_length = transport_size + MRC_UDP_SIZE;
}

/* The entropy that feedback echoes. The order of its halves is decided here alone. */
static inline u32 mrc_envelope_entropy(const struct mrc_envelope *envelope)
{
	return (envelope->ipv4 ? 0 : envelope->flow_label << 16) | envelope->source_port;
}

/* Writes mrc_envelope_size() bytes. */
void mrc_envelope_write(u8 *to, const struct mrc_envelope *envelope);

/*
 * Reads a UDP packet's envelope from the @size bytes that begin at its first IP
 * header. Returns false for anything else: other protocols, options, fragments,
 * or an outer length beyond the inner one.
 */
bool mrc_envelope_parse(struct mrc_envelope *envelope, const u8 *from, unsigned int size);

/*
 * Turns the inner IP and UDP headers of a GSO buffer into those of its segment
 * number @index, as segmentation would, except for the checksums.
 */
void mrc_inner_to_segment(u8 *inner, bool ipv4, u16 transport_size, u16 index);

/* In a copy of the inner IP, UDP and BTH headers, sets the bits that the iCRC ignores. */
void mrc_icrc_mask(u8 *inner, bool ipv4);

#endif
