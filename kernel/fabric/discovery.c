// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <net/addrconf.h>
#include <net/arp.h>
#include <net/ip6_checksum.h>
#include <net/ndisc.h>

#include "fabric/discovery.h"

/* No router can have forwarded a message that still has it. */
#define ND_HOP_LIMIT		255

struct arp_message {
	struct arphdr header;
	u8 sender_mac[ETH_ALEN];
	__be32 sender;
	u8 target_mac[ETH_ALEN];
	__be32 target;
} __packed __aligned(2);

/* A solicitation or an advertisement. One that arrives may have other options, or none. */
struct nd_message {
	struct ipv6hdr ip;
	struct icmp6hdr icmp;
	struct in6_addr target;
	struct nd_opt_hdr option;
	u8 mac[ETH_ALEN];
};

#define ND_PAYLOAD_SIZE		(sizeof(struct nd_message) - sizeof(struct ipv6hdr))

static bool answer_arp(const struct mrc_plane *plane, const struct sk_buff *skb)
{
	union mrc_address target, sender;
	struct arp_message request;
	struct neighbour *asker;
	struct sk_buff *reply;
	__be32 sender_ip;

	if (skb_copy_bits(skb, 0, &request, sizeof(request)) ||
	    request.header.ar_op != htons(ARPOP_REQUEST) ||
	    request.header.ar_pro != htons(ETH_P_IP) || request.header.ar_hln != ETH_ALEN ||
	    request.header.ar_pln != sizeof(sender_ip) || !is_valid_ether_addr(request.sender_mac))
		return false;
	sender_ip = request.sender;
	mrc_address_set_ipv4(&sender, sender_ip);
	mrc_address_set_ipv4(&target, request.target);
	if (!mrc_net_owns(plane->net, &target) || mrc_net_owns(plane->net, &sender))
		return false;

	/* Whoever asks is about to send, and will want an answer. */
	asker = sender_ip ? neigh_event_ns(&arp_tbl, request.sender_mac, &sender_ip, plane->port) :
			    NULL;
	if (asker)
		neigh_release(asker);
	reply = arp_create(ARPOP_REPLY, ETH_P_ARP, sender_ip, plane->port, request.target,
			   request.sender_mac, NULL, request.sender_mac);
	if (reply)
		dev_queue_xmit(reply);
	return true;
}

/* The caller has set the addresses, the types and the flags of @message. */
static void send_nd(struct net_device *port, const u8 *to_mac, struct nd_message *message)
{
	struct sk_buff *skb = alloc_skb(LL_RESERVED_SPACE(port) + sizeof(*message) +
					port->needed_tailroom, GFP_ATOMIC | __GFP_NOWARN);

	if (!skb)
		return;
	ip6_flow_hdr(&message->ip, 0, 0);
	message->ip.payload_len = htons(ND_PAYLOAD_SIZE);
	message->ip.nexthdr = IPPROTO_ICMPV6;
	message->ip.hop_limit = ND_HOP_LIMIT;
	message->option.nd_opt_len = 1;
	memcpy(message->mac, port->dev_addr, ETH_ALEN);
	message->icmp.icmp6_cksum =
		csum_ipv6_magic(&message->ip.saddr, &message->ip.daddr, ND_PAYLOAD_SIZE,
				IPPROTO_ICMPV6, csum_partial(&message->icmp, ND_PAYLOAD_SIZE, 0));

	skb_reserve(skb, LL_RESERVED_SPACE(port));
	skb_reset_network_header(skb);
	skb_set_transport_header(skb, sizeof(message->ip));
	skb_put_data(skb, message, sizeof(*message));
	skb->dev = port;
	skb->protocol = htons(ETH_P_IPV6);
	if (dev_hard_header(skb, port, ETH_P_IPV6, to_mac, NULL, skb->len) < 0)
		kfree_skb(skb);
	else
		dev_queue_xmit(skb);
}

void mrc_discovery_solicit(const struct mrc_plane *plane, struct neighbour *neighbour)
{
	const struct in6_addr *target = (const struct in6_addr *)neighbour->primary_key;
	struct nd_message solicitation = {
		.ip.saddr = *mrc_address_in6(&plane->net->link_local),
		.ip.daddr = *target,
		.icmp.icmp6_type = NDISC_NEIGHBOUR_SOLICITATION,
		.target = *target,
		.option.nd_opt_type = ND_OPT_SOURCE_LL_ADDR,
	};
	char mac[MAX_ADDR_LEN];

	if (READ_ONCE(neighbour->nud_state) & NUD_VALID) {
		neigh_ha_snapshot(mac, neighbour, plane->port);
	} else {
		addrconf_addr_solict_mult(target, &solicitation.ip.daddr);
		ipv6_eth_mc_map(&solicitation.ip.daddr, mac);
	}
	send_nd(plane->port, mac, &solicitation);
}

static void advertise(struct net_device *port, const struct nd_message *solicitation,
		      const u8 *asker_mac)
{
	struct nd_message advertisement = {
		.ip.saddr = solicitation->target,
		.ip.daddr = solicitation->ip.saddr,
		.icmp.icmp6_type = NDISC_NEIGHBOUR_ADVERTISEMENT,
		.icmp.icmp6_solicited = true,
		.icmp.icmp6_override = true,
		.target = solicitation->target,
		.option.nd_opt_type = ND_OPT_TARGET_LL_ADDR,
	};

	if (is_valid_ether_addr(asker_mac))
		send_nd(port, asker_mac, &advertisement);
}

/* The answer to a unicast solicitation need not repeat the link address. */
static void learn(struct net_device *port, const struct nd_message *advertisement)
{
	struct neighbour *neighbour = neigh_lookup(&nd_tbl, &advertisement->target, port);
	bool has_mac = advertisement->option.nd_opt_type == ND_OPT_TARGET_LL_ADDR &&
		       advertisement->option.nd_opt_len == 1;
	u32 flags = NEIGH_UPDATE_F_WEAK_OVERRIDE;

	if (!neighbour)
		return;
	if (advertisement->icmp.icmp6_override)
		flags |= NEIGH_UPDATE_F_OVERRIDE;
	neigh_update(neighbour, has_mac ? advertisement->mac : NULL,
		     advertisement->icmp.icmp6_solicited ? NUD_REACHABLE : NUD_STALE, flags, 0);
	neigh_release(neighbour);
}

/* Returns whether @skb is sound as neighbour discovery, whatever its type. */
static bool read_nd(struct nd_message *message, const struct sk_buff *skb)
{
	const struct ipv6hdr *ip = &message->ip;
	unsigned int length;

	if (skb_copy_bits(skb, 0, message, offsetof(struct nd_message, option)) ||
	    ip->nexthdr != IPPROTO_ICMPV6 || ip->hop_limit != ND_HOP_LIMIT ||
	    message->icmp.icmp6_code || !(ipv6_addr_type(&ip->saddr) & IPV6_ADDR_UNICAST) ||
	    ipv6_addr_v4mapped(&message->target))
		return false;
	length = ntohs(ip->payload_len);
	if (length > skb->len - sizeof(*ip) || length < sizeof(struct nd_msg) ||
	    csum_ipv6_magic(&ip->saddr, &ip->daddr, length, IPPROTO_ICMPV6,
			    skb_checksum(skb, sizeof(*ip), length, 0)))
		return false;
	return length < ND_PAYLOAD_SIZE || !skb_copy_bits(skb, 0, message, sizeof(*message));
}

static bool receive_nd(const struct mrc_plane *plane, const struct sk_buff *skb)
{
	struct nd_message message = {};
	union mrc_address target;

	if (!read_nd(&message, skb))
		return false;
	mrc_address_set(&target, &message.target);
	if (message.icmp.icmp6_type == NDISC_NEIGHBOUR_SOLICITATION &&
	    mrc_net_owns(plane->net, &target)) {
		advertise(plane->port, &message, eth_hdr(skb)->h_source);
		return true;
	}
	if (message.icmp.icmp6_type == NDISC_NEIGHBOUR_ADVERTISEMENT &&
	    ipv6_addr_equal(&message.ip.daddr, mrc_address_in6(&plane->net->link_local))) {
		learn(plane->port, &message);
		return true;
	}
	return false;
}

bool mrc_discovery_receive(const struct mrc_plane *plane, const struct sk_buff *skb)
{
	if (skb->protocol == htons(ETH_P_ARP))
		return answer_arp(plane, skb);
	return skb->protocol == htons(ETH_P_IPV6) && receive_nd(plane, skb);
}
