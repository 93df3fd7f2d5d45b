// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <net/dsfield.h>
#include <net/dst_metadata.h>
#include <net/ip6_route.h>
#include <net/route.h>
#include <net/sock.h>

#include "compat/compat.h"
#include "control/device.h"
#include "control/ip_send.h"
#include "fabric/discovery.h"
#include "peer/plain.h"
#include "peer/tcp.h"

/* A shorter segment is not worth a receipt. */
#define LEAST_SPRAYED	1024

enum outcome {
	SENT,
	SENT_INTO_QUEUE,	/* its sender should slow down */
	REFUSED,		/* by a full port */
	LOST,
};

/* Where a packet is going. */
struct destination {
	struct mrc_peer *peer;
	const struct mrc_view *view;
	struct mrc_class class;
};

/* A forwarded packet's source is not ours, and the peer's answers need an address that is. */
static bool find_ipv4_ends(struct mrc_net *net, __be32 source, __be32 hop, struct mrc_peer_key *key)
{
	if (ipv4_is_multicast(hop) || ipv4_is_lbcast(hop))
		return false;
	mrc_address_set_ipv4(&key->remote, hop);
	mrc_address_set_ipv4(&key->local, source);
	if (mrc_net_owns(net, &key->local))
		return true;
	mrc_address_set_ipv4(&key->local, inet_select_addr(net->netdev, hop, RT_SCOPE_LINK));
	return mrc_net_owns(net, &key->local);
}

static bool find_ipv6_ends(struct mrc_net *net, const struct in6_addr *source,
			   const struct in6_addr *hop, struct mrc_peer_key *key)
{
	struct in6_addr own;

	if (!(ipv6_addr_type(hop) & IPV6_ADDR_UNICAST))
		return false;
	mrc_address_set(&key->remote, hop);
	mrc_address_set(&key->local, source);
	if (!ipv6_addr_v4mapped(source) && mrc_net_owns(net, &key->local))
		return true;
	if (ipv6_dev_get_saddr(dev_net(net->netdev), net->netdev, hop, 0, &own))
		return false;
	mrc_address_set(&key->local, &own);
	return mrc_net_owns(net, &key->local);
}

/* The peer is the packet's next hop. */
static bool find_ends(struct mrc_net *net, struct sk_buff *skb, struct mrc_peer_key *key)
{
	int family = skb_valid_dst(skb) ? skb_dst(skb)->ops->family : AF_UNSPEC;
	const struct ipv6hdr *ipv6 = ipv6_hdr(skb);
	const struct iphdr *ipv4 = ip_hdr(skb);
	const struct rtable *route;

	if (skb->protocol == htons(ETH_P_IPV6)) {
		const struct in6_addr *hop = &ipv6->daddr;

		if (family == AF_INET6)
			hop = rt6_nexthop(container_of(skb_dst(skb), struct rt6_info, dst), hop);
		return find_ipv6_ends(net, &ipv6->saddr, hop, key);
	}
	if (family != AF_INET)
		return find_ipv4_ends(net, ipv4->saddr, ipv4->daddr, key);
	route = skb_rtable(skb);
	if (route->rt_gw_family == AF_INET6)
		return find_ipv6_ends(net, &in6addr_any, &route->rt_gw6, key);
	return find_ipv4_ends(net, ipv4->saddr, rt_nexthop(route, ipv4->daddr), key);
}

static bool find_destination(struct mrc_net *net, struct sk_buff *skb, struct destination *to)
{
	bool ipv4 = skb->protocol == htons(ETH_P_IP);
	struct mrc_class asked = {};
	struct mrc_peer_key key;

	if ((!ipv4 && skb->protocol != htons(ETH_P_IPV6)) ||
	    !pskb_may_pull(skb, ipv4 ? sizeof(struct iphdr) : sizeof(struct ipv6hdr)) ||
	    !find_ends(net, skb, &key))
		return false;
	asked.dscp = (ipv4 ? ipv4_get_dsfield(ip_hdr(skb)) : ipv6_get_dsfield(ipv6_hdr(skb))) >> 2;
	to->class = mrc_data_class(&net->settings, asked);
	to->peer = mrc_peer_for_datagram(&mrc_device_of(net)->peers, &key, &to->view);
	return to->peer;
}

/* Copies @skb, which has its checksums, into one packet. */
static bool send_copy(const struct destination *to, u16 path, const struct sk_buff *skb)
{
	struct mrc_header header = {
		.opcode = MRC_OP_IP,
		.dest_qpn = MRC_ENDPOINT_QPN,
		.in_turn = true,
	};
	struct mrc_reader reader;
	struct mrc_frame frame;
	const u8 *data;
	u32 size;

	mrc_transmit_open(to->view, path, &frame, to->class);
	mrc_frame_begin(&frame, &header, skb->len);
	mrc_reader_init(&reader, skb);
	while ((size = mrc_reader_take(&reader, U32_MAX, &data)))
		mrc_frame_add(&frame, data, size);
	mrc_frame_end(&frame);
	/* TCP keeps little in a port's queue as long as its socket pays for what is there. */
	if (frame.skb && !to->view->local && skb->sk && sk_fullsock(skb->sk) && sk_is_tcp(skb->sk))
		skb_set_owner_w(frame.skb, skb->sk);
	return mrc_peer_send_datagram(to->peer, to->view, path, mrc_frame_finish(&frame),
				      MRC_TRAFFIC_OTHER);
}

/* Consumes @skb. Returns a list of packets that have their checksums, or NULL. */
static struct sk_buff *do_offloads(struct sk_buff *skb)
{
	struct sk_buff *packets = NULL;

	if (skb_is_gso(skb))
		packets = skb_gso_segment(skb, NETIF_F_SG);
	else if (skb->ip_summed != CHECKSUM_PARTIAL || !skb_checksum_help(skb))
		return skb;
	consume_skb(skb);
	return IS_ERR(packets) ? NULL : packets;
}

/*
 * As any release takes them, or bare to a plain RoCE peer: one packet at a time, on one path for
 * each flow. Consumes @skb.
 */
static enum outcome send_copies(const struct destination *to, struct sk_buff *skb)
{
	u16 path = to->view->roce ? mrc_plain_pin(to->peer, to->view, skb_get_hash(skb), 0) :
				    mrc_peer_pin(to->peer, to->view, skb_get_hash(skb), 0);
	unsigned int mtu = READ_ONCE(skb->dev->mtu);
	struct sk_buff *packets = do_offloads(skb), *next;
	bool sent = packets && path != MRC_NO_PATH;

	skb_list_walk_safe(packets, skb, next) {
		skb_mark_not_on_list(skb);
		sent = sent && skb->len <= mtu;
		if (sent && to->view->roce) {
			skb_dst_drop(skb);
			sent = mrc_peer_send_datagram(to->peer, to->view, path, skb, MRC_TRAFFIC_OTHER);
			continue;
		}
		sent = sent && send_copy(to, path, skb);
		consume_skb(skb);
	}
	return sent ? SENT : LOST;
}

static struct mrc_cut cut_of(const struct sk_buff *skb, const struct mrc_tcp_segment *segment,
			     const struct mrc_view *view)
{
	unsigned int payload = skb->len - segment->header_size;
	unsigned int size = skb_shinfo(skb)->gso_size ?: payload;

	return (struct mrc_cut){
		.packets = skb_is_gso(skb) ? DIV_ROUND_UP(payload, size) ?: 1 : 1,
		.header_size = mrc_envelope_size(&view->envelope) + MRC_TCP_HEADER_SIZE +
			       segment->header_size,
		.segment_size = min(size, payload),
	};
}

/* Consumes @skb. */
static bool send_wrapped(const struct destination *to, u16 path, struct sk_buff *skb,
			 const struct mrc_tcp_segment *segment, struct mrc_header *header)
{
	struct mrc_way way = mrc_way_of(to->view, path, MRC_TRAFFIC_OTHER);
	struct mrc_cut cut = cut_of(skb, segment, to->view);
	struct mrc_envelope envelope;

	mrc_view_envelope(to->view, path, &envelope);
	mrc_class_apply(&envelope, to->class);
	if (path != MRC_NO_PATH && mrc_tcp_wrap(skb, segment, &envelope, header))
		return mrc_transmit_skb(&way, skb, cut);
	kfree_skb(skb);
	return false;
}

/* Under SRv6 a buffer has three IP headers, and a NIC can be told of only two. Consumes @skb. */
static bool send_buffer(const struct destination *to, u16 path, struct sk_buff *skb,
			const struct mrc_tcp_segment *segment, struct mrc_header *header)
{
	struct sk_buff *packets = to->view->envelope.encapsulated ? do_offloads(skb) : skb, *next;
	bool sent = false;

	skb_list_walk_safe(packets, skb, next) {
		skb_mark_not_on_list(skb);
		sent |= send_wrapped(to, path, skb, segment, header);
	}
	return sent;
}

/* Consumes @skb. */
static enum outcome send_tcp(const struct destination *to, struct sk_buff *skb,
			     const struct mrc_tcp_segment *segment)
{
	struct mrc_header header = { .opcode = MRC_OP_TCP, .dest_qpn = MRC_ENDPOINT_QPN };
	struct mrc_cut cut = cut_of(skb, segment, to->view);
	struct mrc_tcp_ticket ticket = {
		.size = segment->payload_size + cut.packets * cut.header_size,
		.segment_size = cut.header_size + cut.segment_size,
	};

	header.ack_request = segment->payload_size >= LEAST_SPRAYED &&
			     mrc_peer_spray_tcp(to->peer, to->view, &ticket);
	if (header.ack_request) {
		header.psn = ticket.psn;
	} else {
		ticket.path = mrc_peer_pin_tcp(to->peer, to->view, segment->flow);
		header.psn = mrc_peer_tcp_patience(to->peer);
	}
	if (send_buffer(to, ticket.path, skb, segment, &header))
		return ticket.congested ? SENT_INTO_QUEUE : SENT;
	if (header.ack_request)
		mrc_peer_tcp_refused(to->peer, &ticket);
	return ticket.path == MRC_NO_PATH ? LOST : REFUSED;
}

/* A SYN goes as any release takes it, so that its answer shows what the peer now runs. */
static bool may_wrap(const struct destination *to, const struct sk_buff *skb,
		     struct mrc_tcp_segment *segment)
{
	return READ_ONCE(to->peer->tcp.understood) && !to->view->local && !to->view->roce &&
	       !skb->encapsulation && mrc_tcp_read(segment, skb) && !segment->syn;
}

/* Consumes @skb, which begins after its Ethernet header. */
static enum outcome send_packet(struct mrc_net *net, struct sk_buff *skb)
{
	struct mrc_tcp_segment segment;
	struct destination to;

	if (!skb_is_gso(skb) && mrc_discovery_answer_pod(net, skb)) {
		consume_skb(skb);
		return SENT;
	}
	if (!find_destination(net, skb, &to)) {
		kfree_skb(skb);
		return LOST;
	}
	return may_wrap(&to, skb, &segment) ? send_tcp(&to, skb, &segment) : send_copies(&to, skb);
}

/*
 * As a qdisc does, this tells a local TCP when to slow down, and when to try again. It keeps quiet
 * about a loss: TCP outlasts many minutes of those, but only seconds of refusals.
 */
netdev_tx_t mrc_ip_transmit(struct sk_buff *skb, struct net_device *netdev)
{
	static const int verdicts[] = {
		[SENT] = NET_XMIT_SUCCESS,
		[SENT_INTO_QUEUE] = NET_XMIT_CN,
		[REFUSED] = NET_XMIT_DROP,
		[LOST] = NET_XMIT_SUCCESS,
	};
	unsigned int size = skb->len - ETH_HLEN;
	enum outcome outcome = LOST;

	if (pskb_may_pull(skb, ETH_HLEN)) {
		skb_reset_mac_header(skb);
		__skb_pull(skb, ETH_HLEN);
		skb_reset_network_header(skb);
		rcu_read_lock();
		outcome = send_packet(netdev_priv(netdev), skb);
		rcu_read_unlock();
	} else {
		kfree_skb(skb);
	}
	if (outcome == REFUSED || outcome == LOST) {
		DEV_STATS_INC(netdev, tx_dropped);
	} else {
		DEV_STATS_INC(netdev, tx_packets);
		DEV_STATS_ADD(netdev, tx_bytes, size);
	}
	return (netdev_tx_t)verdicts[outcome];
}
