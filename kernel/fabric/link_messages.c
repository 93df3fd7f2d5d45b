// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <net/addrconf.h>
#include <net/arp.h>
#include <net/ip6_checksum.h>
#include <net/ndisc.h>

#include "fabric/link_messages.h"

/* No router can have forwarded a message that still has it. */
#define ND_HOP_LIMIT		255

/* RFC 4727 sets it aside for experiments. Others pass over an option that they do not know. */
#define ND_OPT_LABEL		253

/* The label lies where Ethernet would pad. */
struct arp_message {
	struct arphdr header;
	u8 sender_mac[ETH_ALEN];
	__be32 sender;
	u8 target_mac[ETH_ALEN];
	__be32 target;
	struct mrc_label label;
} __packed __aligned(2);

/* A solicitation or an advertisement. One that arrives may have other options, or none. */
struct nd_message {
	struct ipv6hdr ip;
	struct icmp6hdr icmp;
	struct in6_addr target;
	struct nd_opt_hdr mac_option;
	u8 mac[ETH_ALEN];
	struct nd_opt_hdr label_option;
	struct mrc_label label;
};

static bool read_arp(struct mrc_link_message *message, const struct sk_buff *skb)
{
	struct arp_message arp = {};

	if (skb->len < offsetof(struct arp_message, label) ||
	    skb_copy_bits(skb, 0, &arp, min_t(size_t, skb->len, sizeof(arp))) ||
	    arp.header.ar_pro != htons(ETH_P_IP) || arp.header.ar_hln != ETH_ALEN ||
	    arp.header.ar_pln != sizeof(arp.sender) || !is_valid_ether_addr(arp.sender_mac))
		return false;
	message->is_answer = arp.header.ar_op == htons(ARPOP_REPLY);
	mrc_address_set_ipv4(&message->subject, message->is_answer ? arp.sender : arp.target);
	mrc_address_set_ipv4(&message->asker, message->is_answer ? arp.target : arp.sender);
	message->solicited = arp.sender != arp.target;
	message->label = arp.label;
	memcpy(message->mac, arp.sender_mac, ETH_ALEN);
	return message->is_answer || arp.header.ar_op == htons(ARPOP_REQUEST);
}

static bool is_sound_nd(struct nd_message *nd, const struct sk_buff *skb)
{
	const struct ipv6hdr *ip = &nd->ip;
	unsigned int length;

	if (skb_copy_bits(skb, 0, nd, offsetof(struct nd_message, mac_option)) ||
	    ip->nexthdr != IPPROTO_ICMPV6 || ip->hop_limit != ND_HOP_LIMIT || nd->icmp.icmp6_code ||
	    !(ipv6_addr_type(&ip->saddr) & IPV6_ADDR_UNICAST) || ipv6_addr_v4mapped(&nd->target))
		return false;
	length = ntohs(ip->payload_len);
	return length <= skb->len - sizeof(*ip) && length >= sizeof(struct nd_msg) &&
	       !csum_ipv6_magic(&ip->saddr, &ip->daddr, length, IPPROTO_ICMPV6,
				skb_checksum(skb, sizeof(*ip), length, 0)) &&
	       !skb_copy_bits(skb, 0, nd, min(sizeof(*ip) + length, sizeof(*nd)));
}

static bool read_nd(struct mrc_link_message *message, const struct sk_buff *skb)
{
	struct nd_message nd = {};

	if (!is_sound_nd(&nd, skb))
		return false;
	mrc_address_set(&message->subject, &nd.target);
	if (nd.icmp.icmp6_type == NDISC_NEIGHBOUR_SOLICITATION) {
		mrc_address_set(&message->asker, &nd.ip.saddr);
		memcpy(message->mac, eth_hdr(skb)->h_source, ETH_ALEN);
		return true;
	}
	mrc_address_set(&message->asker, &nd.ip.daddr);
	message->is_answer = true;
	message->solicited = nd.icmp.icmp6_solicited;
	message->overrides = nd.icmp.icmp6_override;
	/* The answer to a unicast solicitation need not repeat the link address. */
	if (nd.mac_option.nd_opt_type == ND_OPT_TARGET_LL_ADDR && nd.mac_option.nd_opt_len == 1) {
		memcpy(message->mac, nd.mac, ETH_ALEN);
		if (nd.label_option.nd_opt_type == ND_OPT_LABEL)
			message->label = nd.label;
	}
	return nd.icmp.icmp6_type == NDISC_NEIGHBOUR_ADVERTISEMENT;
}

bool mrc_link_message_read(struct mrc_link_message *message, const struct sk_buff *skb)
{
	memset(message, 0, sizeof(*message));
	if (skb->protocol == htons(ETH_P_ARP))
		return read_arp(message, skb);
	return skb->protocol == htons(ETH_P_IPV6) && read_nd(message, skb);
}

/* Between which link addresses a message goes. @to is NULL for all who may care. */
struct macs {
	const u8 *from;
	const u8 *to;
};

static struct sk_buff *frame(struct net_device *port, struct macs macs, u16 protocol,
			     const void *data, unsigned int size)
{
	struct sk_buff *skb = alloc_skb(LL_RESERVED_SPACE(port) + size + port->needed_tailroom,
					GFP_ATOMIC | __GFP_NOWARN);

	if (!skb)
		return NULL;
	skb_reserve(skb, LL_RESERVED_SPACE(port));
	skb_reset_network_header(skb);
	skb_put_data(skb, data, size);
	skb->dev = port;
	skb->protocol = htons(protocol);
	if (dev_hard_header(skb, port, protocol, macs.to, macs.from, skb->len) >= 0)
		return skb;
	kfree_skb(skb);
	return NULL;
}

/* Linux takes a reply for an announcement only if both halves are the same. */
static struct sk_buff *make_arp(struct net_device *port, struct macs macs,
				const struct mrc_link_message *message)
{
	__be32 subject = mrc_address_ipv4(&message->subject);
	__be32 asker = mrc_address_ipv4(&message->asker);
	struct arp_message arp = {
		.header = { htons(ARPHRD_ETHER), htons(ETH_P_IP), ETH_ALEN, sizeof(subject),
			    htons(message->is_answer ? ARPOP_REPLY : ARPOP_REQUEST) },
		.sender = message->is_answer ? subject : asker,
		.target = message->solicited ? asker : subject,
		.label = message->label,
	};

	memcpy(arp.sender_mac, macs.from, ETH_ALEN);
	if (message->is_answer)
		memcpy(arp.target_mac, message->solicited ? macs.to : macs.from, ETH_ALEN);
	macs.to = macs.to ?: port->broadcast;
	return frame(port, macs, ETH_P_ARP, &arp, sizeof(arp));
}

static void address_nd(struct nd_message *nd, const struct mrc_link_message *message, bool unicast)
{
	const struct in6_addr *asker = mrc_address_in6(&message->asker);

	nd->ip.saddr = message->is_answer ? nd->target : *asker;
	if (message->solicited)
		nd->ip.daddr = *asker;
	else if (message->is_answer)
		ipv6_addr_set(&nd->ip.daddr, htonl(0xff020000), 0, 0, htonl(1));
	else if (unicast)
		nd->ip.daddr = nd->target;
	else
		addrconf_addr_solict_mult(&nd->target, &nd->ip.daddr);
}

static struct sk_buff *make_nd(struct net_device *port, struct macs macs,
			       const struct mrc_link_message *message)
{
	bool is_answer = message->is_answer;
	unsigned int size = is_answer ? sizeof(struct nd_message) :
					offsetof(struct nd_message, label_option);
	unsigned int length = size - sizeof(struct ipv6hdr);
	struct nd_message nd = {
		.icmp.icmp6_type = is_answer ? NDISC_NEIGHBOUR_ADVERTISEMENT :
					       NDISC_NEIGHBOUR_SOLICITATION,
		.icmp.icmp6_solicited = message->solicited,
		.icmp.icmp6_override = is_answer,
		.target = *mrc_address_in6(&message->subject),
		.mac_option = { is_answer ? ND_OPT_TARGET_LL_ADDR : ND_OPT_SOURCE_LL_ADDR, 1 },
		.label_option = { ND_OPT_LABEL, 2 },
		.label = message->label,
	};
	char group_mac[MAX_ADDR_LEN];

	static_assert(sizeof(nd.label_option) + sizeof(nd.label) == 2 * 8);
	ip6_flow_hdr(&nd.ip, 0, 0);
	nd.ip.payload_len = htons(length);
	nd.ip.nexthdr = IPPROTO_ICMPV6;
	nd.ip.hop_limit = ND_HOP_LIMIT;
	address_nd(&nd, message, macs.to);
	memcpy(nd.mac, macs.from, ETH_ALEN);
	nd.icmp.icmp6_cksum = csum_ipv6_magic(&nd.ip.saddr, &nd.ip.daddr, length, IPPROTO_ICMPV6,
					      csum_partial(&nd.icmp, length, 0));
	ipv6_eth_mc_map(&nd.ip.daddr, group_mac);
	macs.to = macs.to ?: (const u8 *)group_mac;
	return frame(port, macs, ETH_P_IPV6, &nd, size);
}

static struct sk_buff *make(struct net_device *port, struct macs macs,
			    const struct mrc_link_message *message)
{
	if (mrc_address_is_ipv4(&message->subject))
		return make_arp(port, macs, message);
	return make_nd(port, macs, message);
}

void mrc_link_message_send(struct net_device *port, const u8 *to_mac,
			   const struct mrc_link_message *message)
{
	struct sk_buff *skb = make(port, (struct macs){ port->dev_addr, to_mac }, message);

	if (skb)
		dev_queue_xmit(skb);
}

void mrc_link_message_deliver(struct net_device *netdev, const u8 *from_mac, const u8 *to_mac,
			      const struct mrc_link_message *message)
{
	struct sk_buff *skb = make(netdev, (struct macs){ from_mac, to_mac }, message);

	if (!skb)
		return;
	skb->protocol = eth_type_trans(skb, netdev);
	netif_rx(skb);
}
