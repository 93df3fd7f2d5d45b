// SPDX-License-Identifier: GPL-2.0
#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "fabric/net.h"

struct rtnl_link_ops mrc_link_ops __read_mostly = {
	.kind = KBUILD_MODNAME,
};

struct mrc_net *mrc_net_of(struct net_device *netdev)
{
	return netdev->rtnl_link_ops == &mrc_link_ops ? netdev_priv(netdev) : NULL;
}

struct mrc_net *mrc_net_beneath(struct net_device *link)
{
	struct net_device *lower = mrc_pod_lower(link);

	return lower ? mrc_net_of(lower) : NULL;
}

static bool owns_ipv4(const struct net_device *netdev, __be32 address)
{
	const struct in_device *in_dev = __in_dev_get_rcu(netdev);
	const struct in_ifaddr *ifa;

	if (!in_dev)
		return false;
	in_dev_for_each_ifa_rcu(ifa, in_dev)
		if (ifa->ifa_local == address)
			return true;
	return false;
}

static bool netdev_has(const struct mrc_net *net, const union mrc_address *address)
{
	if (mrc_address_is_ipv4(address))
		return owns_ipv4(net->netdev, mrc_address_ipv4(address));
	/* Tentative addresses count: they are GIDs already, and this link has no DAD. */
	return ipv6_chk_addr_and_flags(dev_net(net->netdev), mrc_address_in6(address), net->netdev,
				       false, true, 0) ||
	       mrc_address_equal(address, &net->link_local);
}

struct net_device *mrc_net_link_of(const struct mrc_net *net, const union mrc_address *address)
{
	if (!netif_running(net->netdev))
		return NULL;
	return netdev_has(net, address) ? net->netdev : mrc_pods_find(&net->pods, address);
}
