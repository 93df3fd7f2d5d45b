/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Pods. A pod's link is a macvlan or an ipvlan on the mrc netdev, usually in another namespace.
 * The RDMA core gives its addresses GIDs, and the device takes them for its own.
 */
#ifndef MRC_FABRIC_PODS_H
#define MRC_FABRIC_PODS_H

#include <linux/hashtable.h>
#include <linux/netdevice.h>

#include "frame/address.h"

struct mrc_pod_address {
	struct hlist_node node;
	union mrc_address address;
	struct net_device *link;	/* not held: it leaves the table before it is unregistered */
	const void *record;		/* the kernel's own of the address; only ever compared */
	struct rcu_head rcu;
};

/* Read under RCU. */
struct mrc_pods {
	spinlock_t lock;		/* bottom halves off, since IPv6 adds addresses without RTNL */
	DECLARE_HASHTABLE(addresses, 7);
};

bool mrc_is_pod_link(const struct net_device *link);

/* The netdev that a pod's link lies on, or NULL if it is none. Under RCU. */
struct net_device *mrc_pod_lower(struct net_device *link);

/* Adds a copy. Returns false if there is no memory. */
bool mrc_pods_add(struct mrc_pods *pods, const struct mrc_pod_address *address);

/* Removes all the link's addresses if @record is NULL. */
void mrc_pods_remove(struct mrc_pods *pods, const struct net_device *link, const void *record);

/* The link that is up and has @address, or NULL. Under RCU. */
struct net_device *mrc_pods_find(const struct mrc_pods *pods, const union mrc_address *address);

#endif
