// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <net/arp.h>
#include <net/ndisc.h>
#include <net/route.h>

#include "fabric/discovery.h"
#include "fabric/link_messages.h"

/* The answers of a node's ports to one request all come within this time. */
#define ROUND_OF_ANSWERS	(HZ / 10)

struct neighbour *mrc_discovery_entry(const struct mrc_plane *plane,
				      const union mrc_address *address)
{
	if (mrc_address_is_ipv4(address))
		return __ipv4_neigh_lookup_noref(plane->port,
						 (__force u32)mrc_address_ipv4(address));
	return __ipv6_neigh_lookup_noref(plane->port, address);
}

void mrc_discovery_solicit(const struct mrc_plane *plane, const union mrc_address *address,
			   const u8 *mac)
{
	struct mrc_link_message request = { .subject = *address, .asker = plane->net->link_local };

	if (mrc_address_is_ipv4(address))
		mrc_address_set_ipv4(&request.asker,
				     inet_select_addr(plane->port, mrc_address_ipv4(address),
						      RT_SCOPE_LINK));
	mrc_link_message_send(plane->port, mac, &request);
}

static bool is_link_local(const union mrc_address *address)
{
	return ipv6_addr_type(mrc_address_in6(address)) & IPV6_ADDR_LINKLOCAL;
}

void mrc_discovery_announce(const struct mrc_plane *plane, const u8 *mac)
{
	const struct mrc_net *net = plane->net;
	struct mrc_link_message message = {
		.subject = net->link_local,
		.label = mrc_label_make(plane, 0),
		.is_answer = true,
	};
	const struct in_device *ipv4 = __in_dev_get_rcu(net->netdev);
	const struct inet6_dev *ipv6 = __in6_dev_get(net->netdev);
	const struct mrc_pod_address *pod;
	const struct inet6_ifaddr *ifa6;
	const struct in_ifaddr *ifa;
	unsigned int bucket;

	if (!netif_running(net->netdev) || !ipv4 || (plane->port->flags & IFF_NOARP))
		return;
	mrc_link_message_send(plane->port, mac, &message);
	in_dev_for_each_ifa_rcu(ifa, ipv4) {
		mrc_address_set_ipv4(&message.subject, ifa->ifa_local);
		mrc_link_message_send(plane->port, mac, &message);
	}
	hash_for_each_rcu(net->pods.addresses, bucket, pod, node) {
		message.subject = pod->address;
		if (!is_link_local(&pod->address) && netif_running(pod->link))
			mrc_link_message_send(plane->port, mac, &message);
	}
	if (!ipv6)
		return;
	list_for_each_entry_rcu(ifa6, &ipv6->addr_list, if_list) {
		mrc_address_set(&message.subject, &ifa6->addr);
		if (!mrc_address_equal(&message.subject, &net->link_local))
			mrc_link_message_send(plane->port, mac, &message);
	}
}

/*
 * Linux would take any request between two nodes as news of the asker's link address, and so
 * send to whichever of its ports spoke last.
 */
static bool is_between_other_nodes(const struct mrc_net *net, const struct mrc_link_message *request)
{
	const struct in_device *ipv4 = __in_dev_get_rcu(net->netdev);
	__be32 subject = mrc_address_ipv4(&request->subject);
	__be32 asker = mrc_address_ipv4(&request->asker);
	const struct in_ifaddr *ifa;

	if (!ipv4 || !mrc_address_is_ipv4(&request->subject) || subject == asker)
		return false;
	in_dev_for_each_ifa_rcu(ifa, ipv4)
		if (inet_ifa_match(subject, ifa) && inet_ifa_match(asker, ifa))
			return inet_addr_type(dev_net(net->netdev), subject) != RTN_LOCAL;
	return false;
}

/* Whoever asks by ARP is about to send, and will want an answer. Any of its ports will do for that. */
static void remember_asker(const struct mrc_plane *plane, struct mrc_link_message *request)
{
	struct neighbour *entry = mrc_discovery_entry(plane, &request->asker);
	__be32 asker = mrc_address_ipv4(&request->asker);

	if (!asker || (entry && (READ_ONCE(entry->nud_state) & NUD_VALID)))
		return;
	entry = neigh_event_ns(&arp_tbl, request->mac, &asker, plane->port);
	if (entry)
		neigh_release(entry);
}

static bool answer(const struct mrc_plane *plane, struct mrc_link_message *message, bool unicast)
{
	if (!mrc_net_owns(plane->net, &message->subject))
		return is_between_other_nodes(plane->net, message);
	if (mrc_net_owns(plane->net, &message->asker) || !is_valid_ether_addr(message->mac))
		return true;
	if (mrc_address_is_ipv4(&message->subject))
		remember_asker(plane, message);
	message->is_answer = true;
	message->solicited = true;
	message->label = mrc_label_make(plane, unicast ? MRC_LABEL_SOLE_ANSWER : 0);
	mrc_link_message_send(plane->port, message->mac, message);
	return true;
}

/* Takes any of the node's ports at first, and its partner for good. */
static void choose_port(const struct mrc_plane *plane, const struct mrc_link_message *message)
{
	struct neighbour *entry = mrc_discovery_entry(plane, &message->subject);
	bool is_partner = mrc_label_is_partner(plane, &message->label);

	if (!entry)
		return;
	if (is_partner || !mrc_entry_confirmed_within(entry, ROUND_OF_ANSWERS))
		neigh_update(entry, message->mac, NUD_REACHABLE, NEIGH_UPDATE_F_OVERRIDE, 0);
	if (!is_partner && (message->label.flags & MRC_LABEL_SOLE_ANSWER))
		mrc_discovery_solicit(plane, &message->subject, NULL);
}

static void hear_node(struct mrc_plane *plane, const struct mrc_link_message *message, bool unicast)
{
	bool differs;

	if (mrc_net_owns(plane->net, &message->subject) || !is_valid_ether_addr(message->mac))
		return;
	WRITE_ONCE(plane->met_node, true);
	differs = mrc_label_compare(plane->net, &message->subject, &message->label);
	choose_port(plane, message);
	/* Of a node's announcements, one is of its link-local address. */
	if (!unicast && (differs || (message->label.flags & MRC_LABEL_LONELY)) &&
	    is_link_local(&message->subject))
		mrc_discovery_announce(plane, message->mac);
}

/* Linux would drop an answer to the device's link-local address, which the port does not have. */
static void hear_other(const struct mrc_plane *plane, const struct mrc_link_message *message)
{
	struct neighbour *entry = mrc_discovery_entry(plane, &message->subject);

	if (entry)
		neigh_update(entry, is_valid_ether_addr(message->mac) ? message->mac : NULL,
			     message->solicited ? NUD_REACHABLE : NUD_STALE,
			     NEIGH_UPDATE_F_WEAK_OVERRIDE |
			     (message->overrides ? NEIGH_UPDATE_F_OVERRIDE : 0), 0);
}

bool mrc_discovery_receive(struct mrc_plane *plane, const struct sk_buff *skb)
{
	bool unicast = skb->pkt_type == PACKET_HOST;
	struct mrc_link_message message;

	if (!mrc_link_message_read(&message, skb))
		return false;
	if (!message.is_answer)
		return answer(plane, &message, unicast);
	if (mrc_label_is_valid(&message.label))
		hear_node(plane, &message, unicast);
	else if (mrc_address_equal(&message.asker, &plane->net->link_local))
		hear_other(plane, &message);
	else
		return false;
	return true;
}

/*
 * The netdev goes by a packet's route, and needs no link addresses. But a macvlan or an ipvlan
 * keeps what is sent to a link address that it knows, so the answer is one that nobody has. A pod
 * beside the asker may answer too, and two answers that differ would fail rdma_cm's connections.
 */
bool mrc_discovery_answer_pod(const struct mrc_net *net, const struct sk_buff *skb)
{
	static const u8 everybody_else[ETH_ALEN] = { 0x02, 'm', 'r', 'c', 0, 0 };
	const struct net_device *pod, *sibling;
	struct mrc_link_message message;

	if (!mrc_link_message_read(&message, skb))
		return false;
	pod = mrc_pods_find(&net->pods, &message.asker);
	sibling = mrc_pods_find(&net->pods, &message.subject);
	/* A pod asks for its own address to learn whether another has it. */
	if (message.is_answer || !pod || pod == sibling)
		return true;
	message.is_answer = true;
	message.solicited = true;
	message.label = (struct mrc_label){};
	mrc_link_message_deliver(net->netdev, sibling ? sibling->dev_addr : everybody_else,
				 message.mac, &message);
	return true;
}
