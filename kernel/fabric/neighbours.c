// SPDX-License-Identifier: GPL-2.0
#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <net/ip6_route.h>
#include <net/ndisc.h>
#include <net/route.h>

#include "fabric/discovery.h"
#include "fabric/line.h"
#include "fabric/neighbours.h"

/* How often a neighbour is asked for while its paths do not answer. */
#define DOUBT_INTERVAL	(HZ / 4)
/* And any of a plane's. Every host on the link hears it, and in a jam all are in doubt at once. */
#define PLANE_DOUBT_INTERVAL	(HZ / 8)

static bool find_ipv4_gateway(const struct net_device *port, __be32 source, __be32 dest,
			      union mrc_address *hop)
{
	struct flowi4 flow = {
		.flowi4_oif = port->ifindex,
		.flowi4_flags = FLOWI_FLAG_ANYSRC,	/* it may be a pod's */
		.saddr = source,
		.daddr = dest,
	};
	struct rtable *route = __ip_route_output_key(dev_net(port), &flow);
	bool found;

	if (IS_ERR(route))
		return false;
	found = route->dst.dev == port && route->rt_gw_family;
	if (found && route->rt_gw_family == AF_INET)
		mrc_address_set_ipv4(hop, route->rt_gw4);
	else if (found)
		mrc_address_set(hop, &route->rt_gw6);
	ip_rt_put(route);
	return found;
}

static bool find_ipv6_gateway(const struct net_device *port, const struct in6_addr *source,
			      const struct in6_addr *dest, union mrc_address *hop)
{
	struct flowi6 flow = { .flowi6_oif = port->ifindex, .saddr = *source, .daddr = *dest };
	struct dst_entry *dst = ip6_route_output_flags(dev_net(port), NULL, &flow,
						       RT6_LOOKUP_F_IFACE);
	const struct rt6_info *route = container_of(dst, struct rt6_info, dst);
	bool found = !dst->error && dst->dev == port && (route->rt6i_flags & RTF_GATEWAY);

	if (found)
		mrc_address_set(hop, &route->rt6i_gateway);
	dst_release(dst);
	return found;
}

/* A rule may choose by the packet's source. On hosts with many ports, most name the port's own. */
void mrc_neighbour_find_gateway(const struct mrc_plane *plane, const union mrc_address *source,
				const union mrc_address *dest, union mrc_address *hop)
{
	const struct net_device *port = plane->port;

	if (plane->has_via) {
		*hop = plane->via;
	} else if (mrc_address_is_ipv4(dest)) {
		__be32 to = mrc_address_ipv4(dest);

		if (!find_ipv4_gateway(port, mrc_address_ipv4(source), to, hop))
			find_ipv4_gateway(port, inet_select_addr(port, 0, RT_SCOPE_UNIVERSE), to, hop);
	} else {
		const struct in6_addr *to = mrc_address_in6(dest);
		struct in6_addr own;

		if (!find_ipv6_gateway(port, mrc_address_in6(source), to, hop) &&
		    !ipv6_dev_get_saddr(dev_net(port), port, to, 0, &own))
			find_ipv6_gateway(port, &own, to, hop);
	}
}

bool mrc_neighbour_is_known(const struct mrc_plane *plane, const union mrc_address *hop)
{
	const struct neighbour *entry = mrc_discovery_entry(plane, hop);

	return entry && (READ_ONCE(entry->nud_state) & NUD_VALID);
}

bool mrc_neighbour_is_hosts_too(const struct neighbour *entry)
{
	const struct in_device *ipv4 = __in_dev_get_rcu(entry->dev);
	const struct in_ifaddr *ifa;

	if (entry->tbl->family == AF_INET6)
		return ipv6_chk_prefix((const struct in6_addr *)entry->primary_key, entry->dev);
	if (!ipv4)
		return false;
	in_dev_for_each_ifa_rcu(ifa, ipv4)
		if (inet_ifa_match(*(const __be32 *)entry->primary_key, ifa))
			return true;
	return false;
}

/* Makes one if need be. Returns an ERR_PTR if the kernel's table is full. */
static struct neighbour *entry_for(const struct mrc_plane *plane, const union mrc_address *hop)
{
	if (mrc_address_is_ipv4(hop))
		return ip_neigh_gw4(plane->port, mrc_address_ipv4(hop));
	return ip_neigh_gw6(plane->port, mrc_address_in6(hop));
}

void mrc_neighbour_ask(const struct mrc_plane *plane, const union mrc_address *hop)
{
	if (!IS_ERR(entry_for(plane, hop)) && !(plane->port->flags & IFF_NOARP))
		mrc_discovery_solicit(plane, hop, NULL);
}

void mrc_neighbour_prepare(const struct mrc_plane *plane, const union mrc_address *hop)
{
	if (!mrc_discovery_entry(plane, hop))
		mrc_neighbour_ask(plane, hop);
}

void mrc_neighbour_doubt(struct mrc_plane *plane, const union mrc_address *hop)
{
	const struct neighbour *entry = mrc_discovery_entry(plane, hop);
	u8 state = entry ? READ_ONCE(entry->nud_state) : NUD_NONE;

	/* One that is unknown is being asked for anyway. */
	if (!(state & NUD_VALID) || (state & (NUD_PERMANENT | NUD_NOARP)) ||
	    mrc_entry_confirmed_within(entry, DOUBT_INTERVAL) ||
	    jiffies - READ_ONCE(plane->doubted) < PLANE_DOUBT_INTERVAL)
		return;
	WRITE_ONCE(plane->doubted, jiffies);
	mrc_discovery_solicit(plane, hop, NULL);
}

/*
 * Linux asks for an IPv6 neighbour only from a port that has a link-local address, and is slow to
 * ask for one that is stale. Until it is confirmed, each frame stamps a neighbour as used, which
 * paces us to one a second.
 */
static bool is_due_for_solicitation(const struct neighbour *neighbour, bool ipv4)
{
	u8 state = READ_ONCE(neighbour->nud_state);

	if (likely(state & NUD_CONNECTED) || (ipv4 && !(state & NUD_VALID)))
		return false;
	return state == NUD_NONE || state == NUD_STALE ||
	       time_before(READ_ONCE(neighbour->used), rounddown(jiffies, HZ));
}

static void solicit(const struct mrc_plane *plane, const union mrc_address *hop,
		    const struct neighbour *neighbour, bool known)
{
	char mac[MAX_ADDR_LEN];

	neigh_ha_snapshot(mac, neighbour, plane->port);
	mrc_discovery_solicit(plane, hop, known ? mac : NULL);
}

bool mrc_neighbour_transmit(struct mrc_plane *plane, const union mrc_address *hop,
			    struct sk_buff *skb, bool counted)
{
	bool ipv4_hop = mrc_address_is_ipv4(hop);
	struct neighbour *neighbour = entry_for(plane, hop);
	bool other_family, due, known;
	int verdict;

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
	due = is_due_for_solicitation(neighbour, ipv4_hop);
	verdict = neigh_output(neighbour, skb, other_family);
	if (unlikely(due))
		solicit(plane, hop, neighbour, known);
	return !known || !net_xmit_eval(verdict);
}
