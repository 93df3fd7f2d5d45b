// SPDX-License-Identifier: GPL-2.0
#include <linux/ethtool.h>
#include <linux/if_arp.h>

#include "control/device.h"
#include "control/ports.h"
#include "control/receive.h"

struct mrc_plane *mrc_plane_of(const struct net_device *port)
{
	if (rcu_access_pointer(port->rx_handler) != mrc_receive)
		return NULL;
	return rtnl_dereference(port->rx_handler_data);
}

static void update(struct mrc_net *net)
{
	if (mrc_planes_update(net))
		mrc_peers_announce(&mrc_device_of(net)->peers);
}

static u32 port_speed_mbps(struct net_device *port)
{
	struct ethtool_link_ksettings link;

	if (__ethtool_get_link_ksettings(port, &link) || link.base.speed == (u32)SPEED_UNKNOWN)
		return 0;
	return link.base.speed;
}

/*
 * A notifier may hold the instance lock of its port, or of one beneath that, and reading a speed
 * takes it. So this is work of its own, which holds RTNL alone.
 */
void mrc_ports_read_speeds(struct work_struct *work)
{
	struct mrc_net *net = &container_of(work, struct mrc_device, speed_reader)->net;
	bool changed = false;
	unsigned int index;

	rtnl_lock();
	for (index = 0; index < MRC_MAX_PLANES; index++) {
		struct mrc_plane *plane = rtnl_dereference(net->planes[index]);
		u32 speed_mbps;

		if (!plane)
			continue;
		speed_mbps = port_speed_mbps(plane->port);
		changed |= speed_mbps != plane->speed_mbps;
		WRITE_ONCE(plane->speed_mbps, speed_mbps);
	}
	if (changed)
		update(net);
	rtnl_unlock();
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

int mrc_port_attach(struct mrc_net *net, struct net_device *port, int index,
		    const union mrc_address *via, struct netlink_ext_ack *extack)
{
	struct mrc_plane *plane;
	int err;

	err = check_port(port, extack);
	if (err)
		return err;
	plane = mrc_plane_create(net, port, index, via, extack);
	if (IS_ERR(plane))
		return PTR_ERR(plane);
	plane->speed_mbps = port_speed_mbps(port);
	err = mrc_gate_init(plane);
	if (err)
		goto free;
	err = take_port(plane, extack);
	if (err)
		goto release_gate;
	mrc_plane_publish(plane);
	update(net);
	return 0;

release_gate:
	mrc_gate_release(plane);
free:
	mrc_plane_free(plane);
	return err;
}

void mrc_port_detach(struct mrc_plane *plane)
{
	mrc_plane_withdraw(plane);
	update(plane->net);
	/* Waits for a grace period, which also ends every sender's use of the plane. */
	netdev_rx_handler_unregister(plane->port);
	dev_set_allmulti(plane->port, -1);
	mrc_gate_release(plane);
	mrc_plane_free(plane);
}

void mrc_ports_detach_all(struct mrc_net *net)
{
	while (net->attached_planes)
		mrc_port_detach(rtnl_dereference(net->planes[__ffs(net->attached_planes)]));
}

void mrc_port_set_drained(struct mrc_plane *plane, bool drained)
{
	plane->drained = drained;
	update(plane->net);
}

/* Only NETDEV_UNREGISTER is sure to come without the port's instance lock. */
int mrc_port_event(struct mrc_plane *plane, unsigned long event)
{
	switch (event) {
	case NETDEV_UP:
	case NETDEV_DOWN:
	case NETDEV_CHANGE:
		queue_work(system_dfl_wq, &mrc_device_of(plane->net)->speed_reader);
		fallthrough;
	case NETDEV_CHANGEMTU:
		update(plane->net);
		break;
	case NETDEV_PRE_TYPE_CHANGE:
		return NOTIFY_BAD;
	case NETDEV_UNREGISTER:
		mrc_port_detach(plane);
		break;
	}
	return NOTIFY_DONE;
}
