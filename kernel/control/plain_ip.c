// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <net/dst_metadata.h>
#include <net/ip6_route.h>
#include <net/route.h>
#include <net/sock.h>

#include "control/device.h"
#include "control/plain_ip.h"
#include "peer/transmit.h"

/*
 * The peer is the packet's next hop. A forwarded packet's source is not ours, and
 * the peer's answers to probes need an address that is.
 */
static bool find_ipv4_ends(struct mrc_net *net, struct sk_buff *skb, struct mrc_peer_key *key)
{
	const struct iphdr *ip = (const struct iphdr *)skb->data;
	__be32 hop = ip->daddr;

	if (skb_valid_dst(skb) && skb_dst(skb)->ops->family == AF_INET)
		hop = rt_nexthop(skb_rtable(skb), hop);
	if (ipv4_is_multicast(hop) || ipv4_is_lbcast(hop))
		return false;
	mrc_address_set_ipv4(&key->remote, hop);
	mrc_address_set_ipv4(&key->local, ip->saddr);
	if (mrc_net_owns(net, &key->local))
		return true;
	mrc_address_set_ipv4(&key->local, inet_select_addr(net->netdev, hop, RT_SCOPE_LINK));
	return mrc_net_owns(net, &key->local);
}

static bool find_ipv6_ends(struct mrc_net *net, struct sk_buff *skb, struct mrc_peer_key *key)
{
	const struct ipv6hdr *ip = (const struct ipv6hdr *)skb->data;
	const struct in6_addr *hop = &ip->daddr;
	struct in6_addr source;

	if (skb_valid_dst(skb) && skb_dst(skb)->ops->family == AF_INET6)
		hop = rt6_nexthop(container_of(skb_dst(skb), struct rt6_info, dst), hop);
	if (!(ipv6_addr_type(hop) & IPV6_ADDR_UNICAST))
		return false;
	mrc_address_set(&key->remote, hop);
	mrc_address_set(&key->local, &ip->saddr);
	if (mrc_net_owns(net, &key->local))
		return true;
	if (ipv6_dev_get_saddr(dev_net(net->netdev), net->netdev, hop, 0, &source))
		return false;
	mrc_address_set(&key->local, &source);
	return mrc_net_owns(net, &key->local);
}

static bool find_ends(struct mrc_net *net, struct sk_buff *skb, struct mrc_peer_key *key)
{
	if (skb->protocol == htons(ETH_P_IP))
		return skb->len >= sizeof(struct iphdr) && find_ipv4_ends(net, skb, key);
	return skb->protocol == htons(ETH_P_IPV6) && skb->len >= sizeof(struct ipv6hdr) &&
	       find_ipv6_ends(net, skb, key);
}

/*
 * TCP keeps little in a port's queue as long as its socket pays for what is there. Otherwise it
 * would fill the queue, and the queue pairs would yield to it.
 */
static void charge_sender(struct sk_buff *frame, const struct sk_buff *skb)
{
	if (frame && skb->sk && sk_fullsock(skb->sk) && sk_is_tcp(skb->sk))
		skb_set_owner_w(frame, skb->sk);
}

/* The netdev offers no offloads, so the skb is linear and has its checksums. */
static bool send_packet(struct mrc_net *net, struct sk_buff *skb)
{
	struct mrc_header header = { .opcode = MRC_OP_IP, .dest_qpn = MRC_ENDPOINT_QPN };
	u32 hash = skb_get_hash(skb);
	const struct mrc_view *view;
	struct mrc_peer_key key;
	struct mrc_frame frame;
	u16 path;

	if (skb_is_nonlinear(skb) || !skb_pull(skb, ETH_HLEN) ||
	    skb->len > READ_ONCE(net->netdev->mtu) || !find_ends(net, skb, &key))
		return false;
	view = mrc_peer_route_datagram(&mrc_device_of(net)->peers, &key, hash, 0, &path);
	if (!view)
		return false;
	mrc_transmit_open(view, path, &frame, READ_ONCE(net->settings.dscp_data) << 2);
	mrc_frame_begin(&frame, &header, skb->len);
	mrc_frame_add(&frame, skb->data, skb->len);
	mrc_frame_end(&frame);
	if (!view->local)
		charge_sender(frame.skb, skb);
	return mrc_transmit(view, path, &frame, MRC_TRAFFIC_OTHER);
}

netdev_tx_t mrc_ip_transmit(struct sk_buff *skb, struct net_device *netdev)
{
	bool sent;

	rcu_read_lock();
	sent = send_packet(netdev_priv(netdev), skb);
	rcu_read_unlock();
	if (sent) {
		DEV_STATS_INC(netdev, tx_packets);
		DEV_STATS_ADD(netdev, tx_bytes, skb->len);
		consume_skb(skb);
	} else {
		DEV_STATS_INC(netdev, tx_dropped);
		kfree_skb(skb);
	}
	return NETDEV_TX_OK;
}

/* Leaves the IP packet alone in @skb, behind an Ethernet header addressed to @netdev. */
static bool unwrap(struct sk_buff *skb, const struct mrc_packet *packet, struct net_device *netdev)
{
	struct ethhdr *ethernet;
	u8 version;

	skb->ip_summed = CHECKSUM_NONE;
	if (skb_is_gso(skb) || pskb_trim(skb, packet->payload_offset + packet->payload_size) ||
	    !pskb_may_pull(skb, packet->payload_offset + 1) || skb_cow_head(skb, 0))
		return false;
	version = *(u8 *)__skb_pull(skb, packet->payload_offset) >> 4;
	if (version != 4 && version != 6)
		return false;

	ethernet = __skb_push(skb, ETH_HLEN);
	ether_addr_copy(ethernet->h_dest, netdev->dev_addr);
	eth_zero_addr(ethernet->h_source);
	ethernet->h_proto = version == 4 ? htons(ETH_P_IP) : htons(ETH_P_IPV6);
	skb->protocol = eth_type_trans(skb, netdev);
	skb->transport_header = (typeof(skb->transport_header))~0U;
	skb_reset_network_header(skb);
	__skb_tunnel_rx(skb, netdev, dev_net(netdev));
	skb_clear_hash(skb);
	return true;
}

void mrc_ip_receive(struct mrc_net *net, const struct mrc_packet *packet)
{
	struct sk_buff *skb = skb_clone(packet->skb, GFP_ATOMIC);
	struct net_device *netdev = net->netdev;

	if (!skb || !unwrap(skb, packet, netdev)) {
		DEV_STATS_INC(netdev, rx_dropped);
		kfree_skb(skb);
		return;
	}
	DEV_STATS_INC(netdev, rx_packets);
	DEV_STATS_ADD(netdev, rx_bytes, skb->len);
	netif_rx(skb);
}
