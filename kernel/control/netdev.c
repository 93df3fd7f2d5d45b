// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/jhash.h>
#include <net/addrconf.h>

#include "control/netdev.h"

#define OFFLOADS	(NETIF_F_SG | NETIF_F_HW_CSUM | NETIF_F_TSO | NETIF_F_TSO6 | NETIF_F_TSO_ECN)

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
	/* Until it is set. udev would replace one that is marked as random. */
	netdev->addr_assign_type = NET_ADDR_STOLEN;
	mrc_netdev_set_local_lockless(netdev);
	netdev->ethtool_ops = &mrc_ethtool_ops;
	netdev->rtnl_link_ops = &mrc_link_ops;
	netdev->needs_free_netdev = true;
	netdev->flags = IFF_NOARP;
	/* Transmitting changes the skb, and takes locks that need interrupts enabled. */
	netdev->priv_flags &= ~IFF_TX_SKB_SHARING;
	netdev->priv_flags |= IFF_NO_QUEUE | IFF_DISABLE_NETPOLL | IFF_LIVE_ADDR_CHANGE;
	/* A packet's route names its peer. */
	netif_keep_dst(netdev);
	netdev->hw_features = OFFLOADS;
	netdev->features |= OFFLOADS | NETIF_F_VLAN_CHALLENGED;
	netdev->needed_headroom = MRC_IP_OVERHEAD;
	netif_set_tso_max_size(netdev, GSO_LEGACY_MAX_SIZE - MRC_IP_OVERHEAD - HH_DATA_ALIGN(ETH_HLEN));
	netdev->min_mtu = IPV6_MIN_MTU;
	netdev->max_mtu = MRC_PLANELESS_MTU - MRC_IP_OVERHEAD;
	netdev->mtu = netdev->max_mtu;
}

void mrc_netdev_follow_mac(struct mrc_net *net)
{
	put_unaligned_be16(0xfe80, net->link_local.bytes);
	addrconf_addr_eui48(net->link_local.bytes + 8, net->netdev->dev_addr);
}

/* The name counts too, because the ports of two devices may be VLANs on one NIC. */
void mrc_netdev_derive_mac(struct mrc_plane *plane)
{
	struct net_device *netdev = plane->net->netdev;
	u32 seed = jhash(netdev->name, strlen(netdev->name), 0);
	u8 mac[ETH_ALEN];

	if (plane->net->attached_planes != BIT(plane->index) || netif_running(netdev) ||
	    netdev->addr_assign_type != NET_ADDR_STOLEN)
		return;
	put_unaligned_be32(jhash(plane->port->dev_addr, ETH_ALEN, seed), mac);
	put_unaligned_be16(jhash(plane->port->dev_addr, ETH_ALEN, ~seed), mac + 4);
	mac[0] = (mac[0] & ~1) | 2;	/* unicast, and locally assigned */
	eth_hw_addr_set(netdev, mac);
	plane->gave_mac = plane->port->addr_assign_type != NET_ADDR_RANDOM;
	call_netdevice_notifiers(NETDEV_CHANGEADDR, netdev);
}

bool mrc_netdev_mac_is_derived(const struct mrc_net *net)
{
	return net->netdev->addr_assign_type == NET_ADDR_STOLEN && net->attached_planes &&
	       mrc_plane_at(net, __ffs(net->attached_planes))->gave_mac;
}
