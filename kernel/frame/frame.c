// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <linux/hash.h>
#include <net/ip6_checksum.h>
#include <net/sock.h>
#include <net/udp.h>

#include "frame/address.h"
#include "frame/frame.h"

#define TRAILER_SIZE		(3 + MRC_ICRC_SIZE)

/* In the byte that the iCRC leaves out. */
#define BTH_BACKWARD_CONGESTION	0x40

/* A payload up to this size lies beside its headers, in the skb's linear part. */
#define SMALL_PAYLOAD		256

/* Enough for a window of payloads, at 32 KiB each. */
#define SCRATCH_PAGES		32

/*
 * Where each CPU puts payloads, trailers and a burst's later headers. Pages are used
 * again once their frames have left, since many kernels clear each one that is allocated.
 */
struct scratch {
	struct page_frag pages[SCRATCH_PAGES];	/* the one being filled, then ever older ones */
};

static DEFINE_PER_CPU(struct scratch, scratches);

void mrc_frame_exit(void)
{
	int cpu, i;

	for_each_possible_cpu(cpu) {
		struct page_frag *pages = per_cpu_ptr(&scratches, cpu)->pages;

		for (i = 0; i < SCRATCH_PAGES; i++)
			if (pages[i].page)
				put_page(pages[i].page);
	}
}

/* Takes the latest page that is free, which the cache may still have; or replaces the oldest. */
static bool refill_scratch(unsigned int size)
{
	struct page_frag *pages = this_cpu_ptr(&scratches)->pages, chosen = pages[0];
	unsigned int i;

	for (i = 1; i < SCRATCH_PAGES && chosen.page && page_ref_count(chosen.page) > 1; i++)
		swap(chosen, pages[i]);
	pages[0] = chosen;
	pages[0].offset = chosen.size;
	return skb_page_frag_refill(size, pages, GFP_ATOMIC | __GFP_NOWARN);
}

static __always_inline void attach(struct mrc_frame *frame, struct page *page, unsigned int offset,
				   unsigned int size)
{
	struct sk_buff *skb = frame->skb;

	if (unlikely(skb_shinfo(skb)->nr_frags == MAX_SKB_FRAGS)) {
		frame->failed = true;
		return;
	}
	get_page(page);
	skb_fill_page_desc_noacc(skb, skb_shinfo(skb)->nr_frags, page, offset, size);
	skb_len_add(skb, size);
}

static void grow_last_frag(struct sk_buff *skb, unsigned int size)
{
	skb_frag_size_add(&skb_shinfo(skb)->frags[skb_shinfo(skb)->nr_frags - 1], size);
	skb_len_add(skb, size);
}

/*
 * Returns where to write the frame's next *@size bytes, or NULL. It may grant fewer, though
 * never fewer than SMALL_PAYLOAD.
 */
static __always_inline u8 *extend(struct mrc_frame *frame, unsigned int *size)
{
	struct page_frag *scratch = this_cpu_ptr(&scratches.pages[0]);
	unsigned int least = min_t(unsigned int, *size, SMALL_PAYLOAD);
	struct sk_buff *skb = frame->skb;
	u8 *room;

	if (frame->failed)
		return NULL;
	if (*size <= skb_tailroom(skb))
		return __skb_put(skb, *size);
	if (unlikely(scratch->offset + least > scratch->size || !scratch->page)) {
		frame->frag_end = NULL;
		frame->failed = !refill_scratch(least);
		if (frame->failed)
			return NULL;
	}
	*size = min(*size, scratch->size - scratch->offset);
	room = page_address(scratch->page) + scratch->offset;
	if (room == frame->frag_end)
		grow_last_frag(skb, *size);
	else
		attach(frame, scratch->page, scratch->offset, *size);
	frame->frag_end = room + *size;
	scratch->offset += *size;
	return room;
}

static void allocate(struct mrc_frame *frame, const struct mrc_header *header,
		     unsigned int header_size, u32 payload_size)
{
	unsigned int envelope_size = mrc_envelope_size(&frame->envelope);
	unsigned int size = MRC_FRAME_HEADROOM + envelope_size + header_size;
	struct sk_buff *skb;

	if (payload_size <= SMALL_PAYLOAD)
		size += payload_size + TRAILER_SIZE;
	skb = __alloc_skb(size, GFP_ATOMIC | __GFP_NOWARN, SKB_ALLOC_NAPI, NUMA_NO_NODE);
	frame->skb = skb;
	frame->failed = !skb;
	if (!skb)
		return;
	skb_reserve(skb, MRC_FRAME_HEADROOM);
	mrc_envelope_set_size(&frame->envelope, frame->segment_size);
	if (unlikely(header->opcode == MRC_OP_NACK || header->opcode == MRC_OP_REPLY_NACK))
		frame->envelope.udp_length = header->nack.udp_length ?: frame->envelope.udp_length;
	mrc_envelope_write(__skb_put(skb, envelope_size), &frame->envelope);
}

/* The iCRC covers the headers as they will be after segmentation. */
static void sum_envelope(struct mrc_frame *frame, unsigned int index)
{
	const u8 *inner = frame->skb->data + mrc_envelope_outer_size(&frame->envelope);

	frame->envelope_crc = mrc_icrc_begin(inner, frame->envelope.ipv4,
					     index ? frame->last_size : 0, index, frame->method);
}

static __always_inline void sum_header(struct mrc_frame *frame, const u8 *header, unsigned int size)
{
	frame->header = header;
	frame->crc = mrc_crc(frame->method, frame->envelope_crc ^ MRC_ICRC_ZERO_VARIANT_MASK,
			     header, size);
}

void mrc_frame_begin(struct mrc_frame *frame, struct mrc_header *header, u32 payload_size)
{
	unsigned int header_size = mrc_header_size(header), index = frame->packets++;
	u8 *room;

	header->pkey = header->pkey ?: MRC_DEFAULT_PKEY;
	header->pad = mrc_pad_size(payload_size);
	frame->pad = header->pad;
	frame->payload_size = payload_size;
	frame->missing_payload = payload_size;
	frame->repeats = 0;
	frame->last_size = mrc_packet_size(header_size, payload_size);
	if (!index) {
		frame->segment_size = frame->last_size;
		allocate(frame, header, header_size, payload_size);
		frame->method = mrc_icrc_section(frame->segment_size);
	}
	room = extend(frame, &header_size);
	if (!room)
		return;
	mrc_header_write(room, header);

	/* IPv4 numbers its segments. */
	if (!index || frame->envelope.ipv4 || frame->last_size != frame->segment_size)
		sum_envelope(frame, index);
	sum_header(frame, room, header_size);
	if (unlikely(header->opcode == MRC_OP_ROCE_CNP))
		room[MRC_ICRC_VARIANT_OFFSET] = BTH_BACKWARD_CONGESTION;
}

/* Ends the packet under way, which has no pad, and begins its repetition. */
static __always_inline bool begin_repeat(struct mrc_frame *frame)
{
	unsigned int size = frame->last_size - frame->payload_size;
	unsigned int header_size = size - MRC_ICRC_SIZE;
	u8 *room;

	frame->failed |= !frame->repeats;
	room = extend(frame, &size);
	if (!room)
		return false;
	put_unaligned(mrc_icrc_end(frame->crc), (__le32 *)room);
	room += MRC_ICRC_SIZE;
	mrc_header_step(room, frame->header, header_size, frame->payload_size,
			frame->ack_requests & 1);
	if (frame->envelope.ipv4)
		sum_envelope(frame, frame->packets - frame->repeats);
	sum_header(frame, room, header_size);
	frame->missing_payload = frame->payload_size;
	frame->ack_requests >>= 1;
	frame->repeats--;
	return true;
}

void mrc_frame_add(struct mrc_frame *frame, const void *data, unsigned int size)
{
	while (size && (frame->missing_payload || begin_repeat(frame))) {
		unsigned int piece = min(size, frame->missing_payload);
		void *room = extend(frame, &piece);

		if (!room)
			return;
		frame->crc = mrc_crc_copy(frame->method, frame->crc, room, data, piece);
		frame->missing_payload -= piece;
		data += piece;
		size -= piece;
	}
}

void mrc_frame_end(struct mrc_frame *frame)
{
	unsigned int size = frame->pad + MRC_ICRC_SIZE;
	u8 *trailer;

	if (frame->missing_payload || frame->repeats)
		frame->failed = true;
	trailer = extend(frame, &size);
	if (!trailer)
		return;
	if (frame->pad) {
		memset(trailer, 0, frame->pad);
		frame->crc = crc32_le(frame->crc, trailer, frame->pad);
	}
	put_unaligned(mrc_icrc_end(frame->crc), (__le32 *)(trailer + frame->pad));
}

void mrc_frame_add_padded(struct mrc_frame *frame, struct mrc_header *header, unsigned int padding)
{
	mrc_frame_begin(frame, header, padding);
	while (frame->missing_payload && !frame->failed)
		mrc_frame_add(frame, page_address(ZERO_PAGE(0)),
			      min_t(u32, frame->missing_payload, PAGE_SIZE));
	mrc_frame_end(frame);
}

static __be16 ip_protocol(bool ipv4)
{
	return ipv4 ? htons(ETH_P_IP) : htons(ETH_P_IPV6);
}

/* GSO insists on a real UDP checksum, where a lone packet has MRC's zero. */
static void mark_as_burst(struct mrc_frame *frame)
{
	struct mrc_envelope *envelope = &frame->envelope;
	unsigned int udp_offset = mrc_envelope_size(envelope) - MRC_UDP_SIZE;
	struct sk_buff *skb = frame->skb;
	struct udphdr *udp = (struct udphdr *)(skb->data + udp_offset);
	unsigned int udp_size = skb->len - udp_offset;

	mrc_envelope_set_size(envelope, udp_size - MRC_UDP_SIZE);
	mrc_envelope_write(skb->data, envelope);
	if (envelope->ipv4)
		udp->check = ~udp_v4_check(udp_size, mrc_address_ipv4(&envelope->source),
					   mrc_address_ipv4(&envelope->dest), 0);
	else
		udp->check = ~udp_v6_check(udp_size, mrc_address_in6(&envelope->source),
					   mrc_address_in6(&envelope->dest), 0);
	skb->ip_summed = CHECKSUM_PARTIAL;
	skb->csum_start = skb_headroom(skb) + udp_offset;
	skb->csum_offset = offsetof(struct udphdr, check);
	skb_shinfo(skb)->gso_size = frame->segment_size;
	skb_shinfo(skb)->gso_segs = frame->packets;
	skb_shinfo(skb)->gso_type = SKB_GSO_UDP_L4;
	if (!envelope->encapsulated)
		return;

	skb_shinfo(skb)->gso_type |= SKB_GSO_IPXIP6;
	skb->encapsulation = 1;
	skb_set_inner_mac_header(skb, mrc_envelope_outer_size(envelope));
	skb_set_inner_network_header(skb, mrc_envelope_outer_size(envelope));
	skb_set_inner_transport_header(skb, udp_offset);
	skb_set_inner_protocol(skb, ip_protocol(envelope->ipv4));
}

void mrc_frame_describe(struct sk_buff *skb, const struct mrc_envelope *envelope)
{
	bool ipv4_outermost = envelope->ipv4 && !envelope->encapsulated;

	skb->protocol = ip_protocol(ipv4_outermost);
	/* As on RoCE NICs, the class selector is the priority, by which VLANs and qdiscs go. */
	skb->priority = envelope->traffic_class >> 5;
	skb_reset_network_header(skb);
	skb_set_transport_header(skb, ipv4_outermost ? MRC_IPV4_SIZE : MRC_IPV6_SIZE);
	/*
	 * Spares a dissection, and keeps each path on one transmit queue and so in order. Labels are
	 * hashed in this way already, so by them alone a plane's paths would crowd onto few queues.
	 */
	__skb_set_sw_hash(skb, __hash_32(envelope->flow_label + envelope->source_port), true);
}

struct sk_buff *mrc_frame_finish(struct mrc_frame *frame)
{
	struct sk_buff *skb = frame->skb;

	mrc_crc_end(frame->method);
	if (frame->failed) {
		kfree_skb(skb);
		return NULL;
	}
	mrc_frame_describe(skb, &frame->envelope);
	if (frame->packets > 1)
		mark_as_burst(frame);
	return skb;
}
