// SPDX-License-Identifier: GPL-2.0
#include <net/ip6_route.h>
#include <net/ndisc.h>
#include <net/route.h>

#include "fabric/discovery.h"
#include "fabric/line.h"
#include "fabric/neighbours.h"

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

/* Until it is confirmed, each frame stamps a neighbour as used. That paces us to one a second. */
static bool is_due_for_solicitation(const struct neighbour *neighbour)
{
	u8 state = READ_ONCE(neighbour->nud_state);

	if (likely(state & NUD_CONNECTED))
		return false;
	return state == NUD_NONE || time_before(READ_ONCE(neighbour->used), rounddown(jiffies, HZ));
}

bool mrc_neighbour_transmit(struct mrc_plane *plane, const union mrc_address *hop,
			    struct sk_buff *skb, bool counted)
{
	bool ipv4_hop = mrc_address_is_ipv4(hop);
	struct neighbour *neighbour;
	bool other_family, solicit, known;
	int verdict;

	if (ipv4_hop)
		neighbour = ip_neigh_gw4(plane->port, mrc_address_ipv4(hop));
	else
		neighbour = ip_neigh_gw6(plane->port, mrc_address_in6(hop));
	if (IS_ERR(neighbour)) {
		kfree_skb(skb);
		return true;
	}
	skb->dev = plane->port;
	known = READ_ONCE(neighbour->nud_state) & NUD_VALID;
	if (known && counted)
		mrc_line_charge(plane, skb);
	/* The neighbour's cached Ethernet header names its own family. */
	other_family = ipv4_hop != (skb->protocol == htons(ETH_P_IP));
	solicit = !ipv4_hop && is_due_for_solicitation(neighbour);
	verdict = neigh_output(neighbour, skb, other_family);
	if (unlikely(solicit))
		mrc_discovery_solicit(plane, neighbour);
	return !known || !net_xmit_eval(verdict);
}
