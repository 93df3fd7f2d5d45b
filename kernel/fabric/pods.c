// SPDX-License-Identifier: GPL-2.0
#include <net/rtnetlink.h>

#include "fabric/pods.h"

static u32 key_of(const union mrc_address *address)
{
	return ipv6_addr_hash(mrc_address_in6(address));
}

bool mrc_is_pod_link(const struct net_device *link)
{
	const struct rtnl_link_ops *ops = link->rtnl_link_ops;

	return ops && (!strcmp(ops->kind, "macvlan") || !strcmp(ops->kind, "ipvlan"));
}

struct net_device *mrc_pod_lower(struct net_device *link)
{
	struct list_head *position = &link->adj_list.lower;

	return mrc_is_pod_link(link) ? netdev_next_lower_dev_rcu(link, &position) : NULL;
}

static bool is_listed(const struct mrc_pods *pods, const struct mrc_pod_address *new)
{
	const struct mrc_pod_address *entry;

	hash_for_each_possible(pods->addresses, entry, node, key_of(&new->address))
		if (entry->record == new->record)
			return true;
	return false;
}

bool mrc_pods_add(struct mrc_pods *pods, const struct mrc_pod_address *address)
{
	struct mrc_pod_address *entry = kmemdup(address, sizeof(*address), GFP_ATOMIC);
	u32 bucket = hash_min(key_of(&address->address), HASH_BITS(pods->addresses));

	if (!entry)
		return false;
	spin_lock_bh(&pods->lock);
	/*
	 * Unlinking clears the lower link before it calls mrc_pods_remove(), which the lock orders.
	 * IPv4 reports an address again when it is promoted. Of two holders, the first keeps it.
	 */
	if (mrc_pod_lower(entry->link) && !is_listed(pods, entry))
		hlist_add_tail_rcu(&entry->node, &pods->addresses[bucket]);
	else
		kfree(entry);
	spin_unlock_bh(&pods->lock);
	return true;
}

void mrc_pods_remove(struct mrc_pods *pods, const struct net_device *link, const void *record)
{
	struct mrc_pod_address *entry;
	struct hlist_node *next;
	unsigned int bucket;

	spin_lock_bh(&pods->lock);
	hash_for_each_safe(pods->addresses, bucket, next, entry, node) {
		if (entry->link != link || (record && entry->record != record))
			continue;
		hash_del_rcu(&entry->node);
		kfree_rcu(entry, rcu);
	}
	spin_unlock_bh(&pods->lock);
}

struct net_device *mrc_pods_find(const struct mrc_pods *pods, const union mrc_address *address)
{
	const struct mrc_pod_address *entry;

	hash_for_each_possible_rcu(pods->addresses, entry, node, key_of(address))
		if (mrc_address_equal(&entry->address, address) && netif_running(entry->link))
			return entry->link;
	return NULL;
}
