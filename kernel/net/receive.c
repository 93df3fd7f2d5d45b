// SPDX-License-Identifier: GPL-2.0
#include <linux/if_vlan.h>

#include "net/endpoint.h"
#include "net/icrc.h"
#include "net/ip.h"
#include "net/neighbour.h"
#include "net/packet.h"
#include "net/receive.h"
#include "proto/paths.h"

#define PKEY_BASE_MASK		0x7fff

/* A frame being taken apart. @packet is reused for each packet in it. */
struct arrival {
	struct mrc_net *net;
	const u8 *inner;	/* the inner IP and UDP headers */
	bool burst;
	struct mrc_packet packet;
	u8 envelope_copy[MRC_MAX_ENVELOPE_SIZE];
};

/* Returns whether the frame is MRC and for this device. */
static bool open_envelope(struct arrival *arrival, struct mrc_net *net, struct sk_buff *skb)
{
	unsigned int size = min_t(unsigned int, skb->len, MRC_MAX_ENVELOPE_SIZE);
	const u8 *bytes = skb_header_pointer(skb, 0, size, arrival->envelope_copy);
	struct mrc_envelope *envelope = &arrival->packet.envelope;

	if (!bytes || !mrc_envelope_parse(envelope, bytes, size) ||
	    envelope->dest_port != READ_ONCE(net->settings.udp_port) ||
	    envelope->ipv4 != mrc_address_is_ipv4(&envelope->dest) ||
	    !mrc_net_owns(net, &envelope->dest))
		return false;
	arrival->net = net;
	arrival->inner = bytes + mrc_envelope_outer_size(envelope);
	arrival->burst = skb_is_gso(skb);
	arrival->packet.skb = skb;
	return true;
}

/* Parses packet number @index, the @size bytes at @offset. Returns the counter of its fault. */
static int check_packet(struct arrival *arrival, unsigned int offset, unsigned int size,
			unsigned int index)
{
	struct mrc_packet *packet = &arrival->packet;
	unsigned int inner_size = mrc_envelope_inner_size(&packet->envelope);
	unsigned int covered = size - MRC_ICRC_SIZE, header_size;
	u8 headers[MRC_ICRC_HEADERS_SIZE];
	const __le32 *icrc;
	__le32 icrc_copy;
	u32 crc;

	if (size < MRC_BTH_SIZE + MRC_ICRC_SIZE || size % 4)
		return MRC_COUNT_RX_MALFORMED;
	header_size = min_t(unsigned int, covered, MRC_MAX_HEADER_SIZE);
	if (skb_copy_bits(packet->skb, offset, headers + inner_size, header_size))
		return MRC_COUNT_RX_MALFORMED;
	header_size = mrc_header_parse(&packet->header, headers + inner_size, header_size);
	if (!header_size || header_size + packet->header.pad > covered)
		return MRC_COUNT_RX_MALFORMED;

	memcpy(headers, arrival->inner, inner_size);
	if (arrival->burst)
		mrc_inner_to_segment(headers, packet->envelope.ipv4, size, index);
	crc = mrc_icrc_begin(headers, inner_size + header_size, packet->envelope.ipv4);
	if (covered > header_size)
		crc = mrc_icrc_add_skb(crc, packet->skb, offset + header_size,
				       covered - header_size);
	icrc = skb_header_pointer(packet->skb, offset + covered, MRC_ICRC_SIZE, &icrc_copy);
	if (!icrc || get_unaligned(icrc) != mrc_icrc_end(crc))
		return MRC_COUNT_RX_BAD_ICRC;

	packet->traits = mrc_opcode_traits(packet->header.opcode);
	packet->size = size;
	packet->payload_offset = offset + header_size;
	packet->payload_size = covered - header_size - packet->header.pad;
	if ((packet->header.pkey & PKEY_BASE_MASK) != (MRC_DEFAULT_PKEY & PKEY_BASE_MASK))
		return MRC_COUNT_RX_BAD_PKEY;
	if (!packet->traits || (packet->payload_size && !(packet->traits & MRC_HAS_PAYLOAD)))
		return MRC_COUNT_RX_MALFORMED;
	return -1;
}

static void dispatch(struct mrc_net *net, const struct mrc_packet *packet)
{
	if (packet->traits & (MRC_HAS_ERTH | MRC_HAS_EETH))
		mrc_endpoint_receive(net, packet);
	else if (packet->header.opcode == MRC_OP_IP)
		mrc_ip_receive(net, packet);
	else
		net->ops->packet(net, packet);
}

/*
 * A switch that trims writes a DSCP, and may or may not shorten the IP length. Returns
 * whether the frame is what it left of a stream's packet. There is no iCRC to check.
 */
static bool take_trimmed(struct arrival *arrival, unsigned int offset)
{
	const struct mrc_settings *settings = &arrival->net->settings;
	struct mrc_packet *packet = &arrival->packet;
	unsigned int size = min_t(unsigned int, packet->skb->len - offset,
				  packet->envelope.transport_size);
	u8 dscp = packet->envelope.traffic_class >> 2;
	u8 headers[MRC_MAX_HEADER_SIZE];

	if (likely(packet->envelope.udp_length <= MRC_UDP_SIZE + size) ||
	    (dscp != READ_ONCE(settings->dscp_trimmed) &&
	     dscp != READ_ONCE(settings->dscp_trimmed_last_hop)))
		return false;
	size = min_t(unsigned int, size, sizeof(headers));
	if (skb_copy_bits(packet->skb, offset, headers, size) ||
	    !mrc_header_parse_trimmed(&packet->header, headers, size))
		return false;
	packet->traits = mrc_opcode_traits(packet->header.opcode);
	/* A NACK borrows its trigger's UDP length, and may share its class. */
	if (packet->traits & MRC_HAS_NETH)
		return false;

	mrc_count(arrival->net, MRC_COUNT_TRIMMED_RECEIVED);
	packet->trimmed = dscp == READ_ONCE(settings->dscp_trimmed) ? MRC_NACK_TRIMMED :
								      MRC_NACK_TRIMMED_LAST_HOP;
	if (packet->traits & MRC_IS_SEQUENCED)
		arrival->net->ops->packet(arrival->net, packet);
	return true;
}

/* Consumes the skb, and returns the number of packets in it. */
static unsigned int take_frame(struct arrival *arrival, unsigned int plane)
{
	struct mrc_packet *packet = &arrival->packet;
	const struct mrc_envelope *envelope = &packet->envelope;
	unsigned int offset = mrc_envelope_size(envelope);
	unsigned int end = offset + envelope->transport_size;
	struct sk_buff *skb = packet->skb;
	unsigned int segment_size = arrival->burst ? skb_shinfo(skb)->gso_size : end - offset;
	unsigned int index;

	packet->path = mrc_path_id(plane, mrc_path_slot(envelope->source_port));
	packet->memory = skb->truesize;
	packet->trimmed = 0;
	if (take_trimmed(arrival, offset)) {
		consume_skb(skb);
		return 1;
	}
	if (end > skb->len || !segment_size || (envelope->has_srh && envelope->segments_left) ||
	    (arrival->burst && !(skb_shinfo(skb)->gso_type & SKB_GSO_UDP_L4))) {
		mrc_count(arrival->net, MRC_COUNT_RX_MALFORMED);
		kfree_skb(skb);
		return 1;
	}
	if (arrival->burst) {
		packet->memory /= DIV_ROUND_UP(end - offset, segment_size) ?: 1;
		mrc_count(arrival->net, MRC_COUNT_RX_BURSTS);
	}

	for (index = 0; offset < end; index++, offset += segment_size) {
		int fault = check_packet(arrival, offset, min(segment_size, end - offset), index);

		if (likely(fault < 0))
			dispatch(arrival->net, packet);
		else
			mrc_count(arrival->net, fault);
	}
	consume_skb(skb);
	return index ?: 1;
}

/*
 * This sits below IP and UDP, which would discard zero IPv6 checksums and trimmed
 * packets, and could not tell that an outer address is meant for us.
 */
rx_handler_result_t mrc_receive(struct sk_buff **pskb)
{
	struct sk_buff *skb = *pskb;
	struct mrc_plane *plane = rcu_dereference(skb->dev->rx_handler_data);
	bool ipv6 = skb->protocol == htons(ETH_P_IPV6);
	unsigned int packets, bytes = skb->len;
	struct arrival arrival;

	if ((!ipv6 && skb->protocol != htons(ETH_P_IP)) || skb->pkt_type == PACKET_OTHERHOST ||
	    (skb_vlan_tag_present(skb) && skb_vlan_tag_get_id(skb)))
		return RX_HANDLER_PASS;
	if (skb->pkt_type != PACKET_HOST || !open_envelope(&arrival, plane->net, skb)) {
		if (ipv6)
			mrc_neighbour_answer(plane, skb);
		return RX_HANDLER_PASS;
	}

	packets = take_frame(&arrival, plane->index);
	if (unlikely(mrc_packet_congested(&arrival.packet)))
		this_cpu_add(plane->counters[MRC_PLANE_RX_ECN_MARKED], packets);
	if (unlikely(arrival.packet.trimmed))
		this_cpu_inc(plane->counters[MRC_PLANE_RX_TRIMMED]);
	this_cpu_add(plane->counters[MRC_PLANE_RX_PACKETS], packets);
	this_cpu_add(plane->counters[MRC_PLANE_RX_BYTES],
		     bytes + (packets - 1) * mrc_envelope_size(&arrival.packet.envelope));
	return RX_HANDLER_CONSUMED;
}

rx_handler_result_t mrc_receive_loopback(struct sk_buff **pskb)
{
	struct sk_buff *skb = *pskb;
	struct arrival arrival;

	/* Anything else is plain IP that has just been unwrapped, and must not be so twice. */
	if (skb->pkt_type != PACKET_LOOPBACK ||
	    !open_envelope(&arrival, rcu_dereference(skb->dev->rx_handler_data), skb))
		return RX_HANDLER_PASS;
	take_frame(&arrival, 0);
	return RX_HANDLER_CONSUMED;
}
