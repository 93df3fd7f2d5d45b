// SPDX-License-Identifier: GPL-2.0
#include <net/ip6_checksum.h>
#include <net/ip6_route.h>
#include <net/ipv6_stubs.h>
#include <net/ndisc.h>
#include <net/route.h>

#include "net/neighbours.h"

static void find_ipv4_gateway(const struct net_device *port, __be32 dest, union mrc_address *hop)
{
	struct flowi4 flow = { .flowi4_oif = port->ifindex, .daddr = dest };
	struct rtable *route = __ip_route_output_key(dev_net(port), &flow);

	if (IS_ERR(route))
		return;
	if (route->dst.dev == port && route->rt_gw_family == AF_INET)
		mrc_address_set_ipv4(hop, route->rt_gw4);
	else if (route->dst.dev == port && route->rt_gw_family == AF_INET6)
		mrc_address_set(hop, &route->rt_gw6);
	ip_rt_put(route);
}

static void find_ipv6_gateway(const struct net_device *port, const struct in6_addr *dest,
			      union mrc_address *hop)
{
	struct flowi6 flow = { .flowi6_oif = port->ifindex, .daddr = *dest };
	struct dst_entry *dst = ip6_route_output(dev_net(port), NULL, &flow);
	const struct rt6_info *route = container_of(dst, struct rt6_info, dst);

	if (!dst->error && dst->dev == port && (route->rt6i_flags & RTF_GATEWAY))
		mrc_address_set(hop, &route->rt6i_gateway);
	dst_release(dst);
}

void mrc_neighbour_find_gateway(const struct mrc_plane *plane, const union mrc_address *dest,
				union mrc_address *hop)
{
	if (plane->has_via)
		*hop = plane->via;
	else if (mrc_address_is_ipv4(dest))
		find_ipv4_gateway(plane->port, mrc_address_ipv4(dest), hop);
	else
		find_ipv6_gateway(plane->port, mrc_address_in6(dest), hop);
}

bool mrc_neighbour_transmit(const struct mrc_plane *plane, const union mrc_address *hop,
			    struct sk_buff *skb)
{
	bool ipv4_hop = mrc_address_is_ipv4(hop);
	struct neighbour *neighbour;
	bool other_family;
	int verdict;

	if (ipv4_hop)
		neighbour = ip_neigh_gw4(plane->port, mrc_address_ipv4(hop));
	else
		neighbour = ip_neigh_gw6(plane->port, mrc_address_in6(hop));
	if (IS_ERR(neighbour)) {
		kfree_skb(skb);
		return false;
	}
	skb->dev = plane->port;
	/* The neighbour's cached Ethernet header names its own family. */
	other_family = ipv4_hop != (skb->protocol == htons(ETH_P_IP));
	verdict = neigh_output(neighbour, skb, other_family);
	return !net_xmit_eval(verdict);
}

void mrc_neighbour_answer(const struct mrc_plane *plane, const struct sk_buff *skb)
{
	struct {
		struct ipv6hdr ip;
		struct icmp6hdr icmp;
		union mrc_address target;
	} solicitation;
	const struct ipv6hdr *ip = &solicitation.ip;
	unsigned int length;

	if (skb_copy_bits(skb, 0, &solicitation, sizeof(solicitation)) ||
	    ip->nexthdr != IPPROTO_ICMPV6 || ip->hop_limit != 255 ||
	    solicitation.icmp.icmp6_type != NDISC_NEIGHBOUR_SOLICITATION ||
	    solicitation.icmp.icmp6_code || !(ipv6_addr_type(&ip->saddr) & IPV6_ADDR_UNICAST) ||
	    mrc_address_is_ipv4(&solicitation.target) ||
	    !mrc_net_owns(plane->net, &solicitation.target))
		return;

	length = ntohs(ip->payload_len);
	if (length > skb->len - sizeof(*ip) ||
	    csum_ipv6_magic(&ip->saddr, &ip->daddr, length, IPPROTO_ICMPV6,
			    skb_checksum(skb, sizeof(*ip), length, 0)))
		return;
	if (__in6_dev_get(plane->port))
		ipv6_stub->ndisc_send_na(plane->port, &ip->saddr,
					 mrc_address_in6(&solicitation.target), false, true, true,
					 true);
}
