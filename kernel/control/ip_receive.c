// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <net/ip_tunnels.h>

#include "control/ip_receive.h"
#include "fabric/link_messages.h"
#include "fabric/routes.h"
#include "peer/tcp.h"

static struct mrc_peer *sender_of(struct mrc_device *device, const struct mrc_packet *packet)
{
	struct mrc_peer_key key = { packet->envelope.dest, packet->envelope.source };

	return mrc_peer_find(&device->peers, &key, 0);
}

static void note_ability(struct mrc_peer *peer, bool takes_tcp)
{
	if (!peer)
		return;
	mrc_peer_note_ours(peer);
	if (READ_ONCE(peer->tcp.understood) != takes_tcp)
		WRITE_ONCE(peer->tcp.understood, takes_tcp);
}

/* Leaves the IP packet at @offset alone in @skb, behind an Ethernet header for the link at @dest. */
static bool unwrap(struct sk_buff *skb, unsigned int offset, unsigned int size,
		   const struct mrc_net *net, const union mrc_address *dest)
{
	const struct net_device *link = mrc_net_link_of(net, dest);
	struct net_device *netdev = net->netdev;
	struct ethhdr *ethernet;
	u8 version;

	if (!link || pskb_trim_rcsum(skb, offset + size) || !pskb_may_pull(skb, offset + 1) ||
	    skb_unclone(skb, GFP_ATOMIC) || iptunnel_pull_offloads(skb))
		return false;
	version = *(u8 *)skb_pull_rcsum(skb, offset) >> 4;
	if (version != 4 && version != 6)
		return false;
	/* That speaks of the envelope. */
	if (skb->ip_summed == CHECKSUM_UNNECESSARY)
		skb->ip_summed = CHECKSUM_NONE;

	ethernet = __skb_push(skb, ETH_HLEN);
	ether_addr_copy(ethernet->h_dest, link->dev_addr);
	eth_zero_addr(ethernet->h_source);
	ethernet->h_proto = version == 4 ? htons(ETH_P_IP) : htons(ETH_P_IPV6);
	skb->protocol = eth_type_trans(skb, netdev);
	skb->transport_header = (typeof(skb->transport_header))~0U;
	skb_reset_network_header(skb);
	__skb_tunnel_rx(skb, netdev, dev_net(netdev));
	skb_clear_hash(skb);
	DEV_STATS_INC(netdev, rx_packets);
	DEV_STATS_ADD(netdev, rx_bytes, skb->len);
	return true;
}

static void drop(struct sk_buff *skb, struct net_device *netdev)
{
	DEV_STATS_INC(netdev, rx_dropped);
	kfree_skb(skb);
}

static void receive_packet(struct mrc_device *device, const struct mrc_packet *packet)
{
	struct sk_buff *skb = skb_clone(packet->skb, GFP_ATOMIC);
	const struct mrc_net *net = &device->net;
	struct mrc_tcp_segment segment;

	note_ability(sender_of(device, packet), packet->header.in_turn);
	if (skb)
		skb->ip_summed = CHECKSUM_NONE;
	if (!skb || skb_is_gso(skb) ||
	    !unwrap(skb, packet->payload_offset, packet->payload_size, net, &packet->envelope.dest))
		drop(skb, net->netdev);
	else if (mrc_tcp_read(&segment, skb))
		mrc_ip_order_add(device->ip_order, skb, &segment, 0);
	else
		netif_rx(skb);
}

void mrc_ip_receive(struct mrc_device *device, const struct mrc_packet *packet)
{
	struct mrc_peer *peer;

	if (packet->header.opcode == MRC_OP_IP) {
		receive_packet(device, packet);
	} else if (packet->header.opcode == MRC_OP_TCP_RECEIPT) {
		peer = sender_of(device, packet);
		if (peer)
			mrc_peer_take_receipt(peer, packet);
	} else {
		mrc_count(&device->net, MRC_COUNT_RX_MALFORMED);
	}
}

static bool unwrap_tcp(struct sk_buff *skb, struct mrc_packet *packet, const struct mrc_net *net)
{
	const struct mrc_envelope *envelope = &packet->envelope;
	unsigned int offset = mrc_envelope_size(envelope), size = envelope->transport_size;
	u8 header[MRC_TCP_HEADER_SIZE];

	return size > sizeof(header) && offset + size <= skb->len &&
	       !(envelope->has_srh && envelope->segments_left) &&
	       (!skb_is_gso(skb) || skb_is_gso_tcp(skb)) &&
	       !skb_copy_bits(skb, offset, header, sizeof(header)) &&
	       mrc_header_parse(&packet->header, header, sizeof(header)) &&
	       unwrap(skb, offset + sizeof(header), size - sizeof(header), net, &envelope->dest);
}

unsigned int mrc_tcp_receive(struct mrc_device *device, struct mrc_packet *packet)
{
	struct sk_buff *skb = skb_share_check(packet->skb, GFP_ATOMIC);
	const struct mrc_header *header = &packet->header;
	struct mrc_tcp_segment segment;
	struct mrc_peer *peer;
	unsigned int segments;

	if (!skb || !unwrap_tcp(skb, packet, &device->net) || !mrc_tcp_read(&segment, skb)) {
		mrc_count(&device->net, MRC_COUNT_RX_MALFORMED);
		kfree_skb(skb);
		return 1;
	}
	peer = segment.end == header->data.immediate ? sender_of(device, packet) : NULL;
	note_ability(peer, true);
	if (peer && header->ack_request)
		mrc_peer_send_receipt(peer, packet);
	segments = skb_shinfo(skb)->gso_segs ?: 1;
	mrc_ip_order_add(device->ip_order, skb, &segment, mrc_tcp_patience_ns(header->psn));
	return segments;
}

static bool read_ends(struct sk_buff *skb, struct mrc_peer_key *ends)
{
	if (skb->protocol == htons(ETH_P_IP) && pskb_may_pull(skb, sizeof(struct iphdr))) {
		mrc_address_set_ipv4(&ends->local, ip_hdr(skb)->daddr);
		mrc_address_set_ipv4(&ends->remote, ip_hdr(skb)->saddr);
		return true;
	}
	if (skb->protocol != htons(ETH_P_IPV6) || !pskb_may_pull(skb, sizeof(struct ipv6hdr)))
		return false;
	mrc_address_set(&ends->local, &ipv6_hdr(skb)->daddr);
	mrc_address_set(&ends->remote, &ipv6_hdr(skb)->saddr);
	return true;
}

/* Left on the port, it would fail a reverse-path filter, and never reach a pod. */
bool mrc_ip_claim_plain(struct mrc_net *net, struct sk_buff *skb)
{
	struct mrc_link_message message;
	const struct net_device *link;
	struct mrc_peer_key ends;

	if (likely(!READ_ONCE(net->routes.roce_count)) || skb->pkt_type != PACKET_HOST ||
	    skb_shared(skb) || !read_ends(skb, &ends))
		return false;
	link = mrc_net_link_of(net, &ends.local);
	if (!link || !mrc_route_is_roce(net, &ends.remote) || mrc_link_message_read(&message, skb) ||
	    skb_cow_head(skb, 0))
		return false;
	ether_addr_copy(eth_hdr(skb)->h_dest, link->dev_addr);
	skb->dev = net->netdev;
	DEV_STATS_INC(net->netdev, rx_packets);
	DEV_STATS_ADD(net->netdev, rx_bytes, skb->len);
	return true;
}
