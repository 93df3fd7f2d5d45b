// SPDX-License-Identifier: GPL-2.0
#include <linux/ethtool.h>
#include <linux/if_arp.h>

#include "net/peer.h"
#include "net/plane.h"
#include "net/receive.h"
#include "net/routes.h"
#include "net/tally.h"
#include "net/trace.h"

#define MAX_PAUSE_DOUBLINGS	10

/* A frame must fit in an IP length, and in the fragments of one skb. */
#define MAX_USED_PORT_MTU	16384

struct mrc_plane *mrc_plane_of(const struct net_device *port)
{
	if (rcu_access_pointer(port->rx_handler) != mrc_receive)
		return NULL;
	return rtnl_dereference(port->rx_handler_data);
}

enum mrc_plane_state mrc_plane_state(const struct mrc_plane *plane)
{
	const struct net_device *port = plane->port;

	if (!netif_running(port) || !netif_carrier_ok(port) || port->mtu < MRC_MIN_PORT_MTU)
		return MRC_PLANE_DOWN;
	return plane->drained ? MRC_PLANE_DRAINED : MRC_PLANE_UP;
}

static void note_state(struct mrc_plane *plane, enum mrc_plane_state state)
{
	struct mrc_event event = {
		.kind = MRC_EVENT_PLANE,
		.plane = { .index = plane->index, .state = state },
	};

	if (state == plane->told_state)
		return;
	plane->told_state = state;
	plane->since_ns = ktime_get_ns();
	strscpy(event.plane.port, plane->port->name, sizeof(event.plane.port));
	trace_mrc_plane_state(plane->net, &event.plane);
	mrc_history_record(plane->net, &event);
}

static u32 port_speed_mbps(struct net_device *port)
{
	struct ethtool_link_ksettings link;

	if (__ethtool_get_link_ksettings(port, &link) || link.base.speed == (u32)SPEED_UNKNOWN)
		return 0;
	return link.base.speed;
}

/* The netdev's MTU follows the ports, unless the operator has chosen a lower one. */
static void set_mtus(struct mrc_net *net, unsigned int port_mtu)
{
	unsigned int max_mtu = round_down(port_mtu - MRC_IP_OVERHEAD, 4);
	struct net_device *netdev = net->netdev;
	bool follows = netdev->mtu == netdev->max_mtu || netdev->mtu > max_mtu;

	WRITE_ONCE(net->rdma_mtu,
		   min_t(u32, rounddown_pow_of_two(port_mtu - MRC_RDMA_OVERHEAD), MRC_MAX_PAYLOAD));
	netdev->max_mtu = max_mtu;
	if (follows && netdev->reg_state == NETREG_REGISTERED)
		dev_set_mtu(netdev, max_mtu);
}

void mrc_planes_update(struct mrc_net *net)
{
	unsigned int port_mtu = UINT_MAX, speed_mbps = 0, index, class;
	u16 attached = 0, were_up = net->up_planes[0], up[MRC_MTU_CLASSES] = {};

	for (index = 0; index < MRC_MAX_PLANES; index++) {
		struct mrc_plane *plane = rtnl_dereference(net->planes[index]);

		if (!plane)
			continue;
		attached |= BIT(index);
		note_state(plane, mrc_plane_state(plane));
		plane->speed_mbps = port_speed_mbps(plane->port);
		if (plane->port->mtu >= MRC_MIN_PORT_MTU)
			port_mtu =
				min3(port_mtu, plane->port->mtu, (unsigned int)MAX_USED_PORT_MTU);
		if (mrc_plane_state(plane) != MRC_PLANE_UP)
			continue;
		speed_mbps += plane->speed_mbps;
		for (class = 0; class < MRC_MTU_CLASSES; class++)
			if (plane->port->mtu >= (256 << class) + MRC_RDMA_OVERHEAD)
				up[class] |= BIT(index);
	}

	WRITE_ONCE(net->attached_planes, attached);
	for (class = 0; class < MRC_MTU_CLASSES; class++)
		WRITE_ONCE(net->up_planes[class], up[class]);
	WRITE_ONCE(net->speed_mbps, speed_mbps);
	set_mtus(net, port_mtu == UINT_MAX ? MRC_PLANELESS_MTU : port_mtu);
	mrc_net_changed(net);
	if (up[0] != were_up)
		mrc_peers_announce(net);
}

static int check_port(struct net_device *port, struct netlink_ext_ack *extack)
{
	if (port->type != ARPHRD_ETHER || mrc_net_of(port)) {
		NL_SET_ERR_MSG(extack, "a plane must be an Ethernet port");
		return -EINVAL;
	}
	if (mrc_plane_of(port)) {
		NL_SET_ERR_MSG(extack, "the port is already a plane: free it with 'mrcctl plane del'");
		return -EBUSY;
	}
	if (netdev_is_rx_handler_busy(port) || (port->priv_flags & IFF_NO_RX_HANDLER)) {
		NL_SET_ERR_MSG(extack,
			       "the port is in use by a bridge, bond, macvlan or the like: release it");
		return -EBUSY;
	}
	static_assert(MRC_MIN_PORT_MTU == 1408);
	if (port->mtu < MRC_MIN_PORT_MTU) {
		NL_SET_ERR_MSG(extack, "the port's MTU is too small: a plane needs at least 1408");
		return -EINVAL;
	}
	return 0;
}

static int choose_index(struct mrc_net *net, int index, struct netlink_ext_ack *extack)
{
	if (net->attached_planes == GENMASK(MRC_MAX_PLANES - 1, 0)) {
		NL_SET_ERR_MSG(extack, "the device already has 16 planes, the most it can have");
		return -ENOSPC;
	}
	if (index < 0)
		index = ffz(net->attached_planes);
	if (net->attached_planes & BIT(index)) {
		NL_SET_ERR_MSG(extack, "the plane index is in use");
		return -EEXIST;
	}
	if (!mrc_routes_hold_plane(net, index)) {
		NL_SET_ERR_MSG(extack,
			       "a route's plane field is too narrow for this index: widen it first");
		return -ERANGE;
	}
	return index;
}

static int take_port(struct mrc_plane *plane, struct netlink_ext_ack *extack)
{
	/* Neighbour solicitations for our addresses go to groups that the port has not joined. */
	int err = dev_set_allmulti(plane->port, 1);

	if (!err) {
		err = netdev_rx_handler_register(plane->port, mrc_receive, plane);
		if (err)
			dev_set_allmulti(plane->port, -1);
	}
	if (err)
		NL_SET_ERR_MSG(extack, "cannot receive on the port");
	return err;
}

static void free_plane(struct mrc_plane *plane)
{
	free_percpu(plane->counters);
	kfree(plane);
}

int mrc_plane_add(struct mrc_net *net, struct net_device *port, int index,
		  const union mrc_address *via, struct netlink_ext_ack *extack)
{
	struct mrc_plane *plane;
	int err;

	err = check_port(port, extack);
	if (err)
		return err;
	index = choose_index(net, index, extack);
	if (index < 0)
		return index;

	plane = kzalloc(sizeof(*plane), GFP_KERNEL);
	if (!plane)
		return -ENOMEM;
	plane->net = net;
	plane->port = port;
	plane->index = index;
	plane->told_state = MRC_PLANE_REMOVED;
	plane->has_via = via;
	if (via)
		plane->via = *via;
	plane->counters = mrc_counters_alloc(MRC_PLANE_ALL_COUNTERS);
	err = plane->counters ? take_port(plane, extack) : -ENOMEM;
	if (err) {
		free_plane(plane);
		return err;
	}

	netdev_hold(port, &plane->port_tracker, GFP_KERNEL);
	rcu_assign_pointer(net->planes[index], plane);
	mrc_planes_update(net);
	return 0;
}

void mrc_plane_remove(struct mrc_plane *plane)
{
	note_state(plane, MRC_PLANE_REMOVED);
	RCU_INIT_POINTER(plane->net->planes[plane->index], NULL);
	mrc_planes_update(plane->net);
	/* Waits for a grace period, which also ends every sender's use of the plane. */
	netdev_rx_handler_unregister(plane->port);
	dev_set_allmulti(plane->port, -1);
	netdev_put(plane->port, &plane->port_tracker);
	free_plane(plane);
}

void mrc_planes_remove_all(struct mrc_net *net)
{
	while (net->attached_planes)
		mrc_plane_remove(rtnl_dereference(net->planes[__ffs(net->attached_planes)]));
}

void mrc_plane_set_drained(struct mrc_plane *plane, bool drained)
{
	plane->drained = drained;
	mrc_planes_update(plane->net);
}

u16 mrc_planes_ready(struct mrc_net *net, u16 planes, u64 now_ns)
{
	unsigned long busy = READ_ONCE(net->busy_planes) & planes;
	unsigned int index;

	for_each_set_bit(index, &busy, MRC_MAX_PLANES) {
		const struct mrc_plane *plane = rcu_dereference(net->planes[index]);

		if (plane && now_ns < READ_ONCE(plane->busy_until_ns))
			planes &= ~BIT(index);
		else
			clear_bit(index, &net->busy_planes);
	}
	return planes;
}

void mrc_plane_sent(struct mrc_plane *plane, unsigned int packets, unsigned int bytes)
{
	this_cpu_add(plane->counters[MRC_PLANE_TX_PACKETS], packets);
	this_cpu_add(plane->counters[MRC_PLANE_TX_BYTES], bytes);
	if (unlikely(READ_ONCE(plane->refusals)))
		WRITE_ONCE(plane->refusals, 0);
}

/* A full queue soon has room again. A port that refuses everything is tried ever less. */
void mrc_plane_refused(struct mrc_plane *plane)
{
	u32 refusals = READ_ONCE(plane->refusals);
	u64 now_ns = ktime_get_ns();

	this_cpu_inc(plane->counters[MRC_PLANE_TX_REFUSED]);
	if (now_ns < READ_ONCE(plane->busy_until_ns))
		return;
	WRITE_ONCE(plane->busy_until_ns, now_ns + (MRC_PLANE_PAUSE_NS << refusals));
	WRITE_ONCE(plane->refusals, min_t(u32, refusals + 1, MAX_PAUSE_DOUBLINGS));
	set_bit(plane->index, &plane->net->busy_planes);
}

static int mrc_netdev_event(struct notifier_block *notifier, unsigned long event, void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct mrc_plane *plane = mrc_plane_of(netdev);
	struct mrc_net *net = mrc_net_of(netdev);

	switch (event) {
	case NETDEV_UP:
	case NETDEV_DOWN:
		if (net)
			net->ops->port_changed(net);
		fallthrough;
	case NETDEV_CHANGE:
	case NETDEV_CHANGEMTU:
		if (plane)
			mrc_planes_update(plane->net);
		break;
	case NETDEV_PRE_TYPE_CHANGE:
		return plane ? NOTIFY_BAD : NOTIFY_DONE;
	case NETDEV_UNREGISTER:
		if (plane)
			mrc_plane_remove(plane);
		break;
	}
	return NOTIFY_DONE;
}

struct notifier_block mrc_netdev_notifier = {
	.notifier_call = mrc_netdev_event,
};
