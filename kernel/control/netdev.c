// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <linux/ethtool.h>

#include "control/netdev.h"
#include "fabric/plane.h"

static int mrc_get_link_ksettings(struct net_device *netdev, struct ethtool_link_ksettings *link)
{
	const struct mrc_net *net = netdev_priv(netdev);

	link->base.speed = net->speed_mbps ?: SPEED_UNKNOWN;
	link->base.duplex = DUPLEX_FULL;
	link->base.port = PORT_OTHER;
	return 0;
}

static const struct ethtool_ops mrc_ethtool_ops = {
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = mrc_get_link_ksettings,
};

void mrc_netdev_setup(struct net_device *netdev)
{
	ether_setup(netdev);
	eth_hw_addr_random(netdev);
	mrc_netdev_set_local_lockless(netdev);
	netdev->ethtool_ops = &mrc_ethtool_ops;
	netdev->rtnl_link_ops = &mrc_link_ops;
	netdev->needs_free_netdev = true;
	netdev->flags = IFF_NOARP;
	/* Transmitting changes the skb, and takes locks that need interrupts enabled. */
	netdev->priv_flags &= ~IFF_TX_SKB_SHARING;
	netdev->priv_flags |= IFF_NO_QUEUE | IFF_DISABLE_NETPOLL;
	netdev->features |= NETIF_F_VLAN_CHALLENGED;
	netdev->min_mtu = IPV6_MIN_MTU;
	netdev->max_mtu = MRC_PLANELESS_MTU - MRC_IP_OVERHEAD;
	netdev->mtu = netdev->max_mtu;
}
