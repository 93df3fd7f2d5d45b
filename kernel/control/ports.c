// SPDX-License-Identifier: GPL-2.0
#include <linux/ethtool.h>
#include <linux/if_arp.h>
#include <linux/if_vlan.h>
#include <linux/pci.h>

#include "control/device.h"
#include "control/netdev.h"
#include "control/ports.h"
#include "control/receive.h"
#include "fabric/discovery.h"

struct mrc_plane *mrc_plane_of(const struct net_device *port)
{
	if (rcu_access_pointer(port->rx_handler) != mrc_receive)
		return NULL;
	return rcu_dereference_rtnl(port->rx_handler_data);
}

void mrc_ports_review(struct mrc_net *net)
{
	queue_work(system_dfl_wq, &mrc_device_of(net)->port_review);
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

static int check_port(struct mrc_net *net, struct net_device *port, struct netlink_ext_ack *extack)
{
	if (port->type != ARPHRD_ETHER || mrc_net_of(port)) {
		NL_SET_ERR_MSG(extack, "a plane must be an Ethernet port");
		return -EINVAL;
	}
	/* Each would follow the other's MTU. */
	if (netdev_has_upper_dev(net->netdev, port)) {
		NL_SET_ERR_MSG(extack, "the port lies on this very device");
		return -ELOOP;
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

/* The port has been checked. */
static int join(struct mrc_plane *plane, struct net_device *port, struct netlink_ext_ack *extack)
{
	int err = mrc_plane_hold_port(plane, port);

	if (err)
		return err;
	plane->speed_mbps = port_speed_mbps(port);
	err = mrc_gate_init(plane);
	if (err)
		goto put_port;
	err = take_port(plane, extack);
	if (err)
		goto release_gate;
	mrc_plane_publish(plane);
	update(plane->net);
	return 0;

release_gate:
	mrc_gate_release(plane);
put_port:
	mrc_plane_put_port(plane);
	return err;
}

static void leave(struct mrc_plane *plane, bool stays)
{
	mrc_plane_withdraw(plane, stays);
	update(plane->net);
	mrc_ports_review(plane->net);
	if (!plane->port)
		return;
	/* Waits for a grace period, which also ends every sender's use of the plane. */
	netdev_rx_handler_unregister(plane->port);
	dev_set_allmulti(plane->port, -1);
	mrc_gate_release(plane);
	mrc_plane_put_port(plane);
}

struct mrc_plane *mrc_port_find_missing(const struct mrc_net *net, const char *name)
{
	unsigned int index;

	for (index = 0; index < MRC_MAX_PLANES; index++)
		if (net->missing[index] && !strcmp(net->missing[index]->port_name, name))
			return net->missing[index];
	return NULL;
}

int mrc_port_attach(struct mrc_net *net, struct net_device *port, int index,
		    const union mrc_address *via, struct netlink_ext_ack *extack)
{
	struct mrc_plane *plane;
	int err;

	err = check_port(net, port, extack);
	if (err)
		return err;
	if (mrc_port_find_missing(net, port->name)) {
		NL_SET_ERR_MSG(extack, "the port is already a plane, and is about to rejoin");
		return -EBUSY;
	}
	plane = mrc_plane_create(net, index, via, extack);
	if (IS_ERR(plane))
		return PTR_ERR(plane);
	err = join(plane, port, extack);
	if (err) {
		mrc_plane_free(plane);
		return err;
	}
	mrc_netdev_derive_mac(plane);
	mrc_ports_review(net);
	return 0;
}

void mrc_port_detach(struct mrc_plane *plane)
{
	leave(plane, false);
	mrc_plane_free(plane);
}

void mrc_ports_detach_all(struct mrc_net *net)
{
	while (net->attached_planes)
		mrc_port_detach(mrc_plane_at(net, __ffs(net->attached_planes)));
}

void mrc_port_set_drained(struct mrc_plane *plane, bool drained)
{
	plane->drained = drained;
	update(plane->net);
	mrc_ports_review(plane->net);
}

/* A new port has a name of the kernel's until udev gives it another, and may not be ours after all. */
static void follow_name(struct mrc_plane *plane)
{
	struct net_device *port;

	if (plane->port && plane->on_trial && strcmp(plane->port->name, plane->port_name))
		leave(plane, true);
	if (plane->port)
		return;
	port = __dev_get_by_name(dev_net(plane->net->netdev), plane->port_name);
	if (!port || check_port(plane->net, port, NULL))
		return;
	plane->on_trial = true;
	join(plane, port, NULL);
}

static void follow_speed(struct mrc_plane *plane)
{
	u32 speed_mbps = plane->port ? port_speed_mbps(plane->port) : 0;

	if (speed_mbps == plane->speed_mbps)
		return;
	WRITE_ONCE(plane->speed_mbps, speed_mbps);
	update(plane->net);
}

static void announce(const struct mrc_plane *plane)
{
	local_bh_disable();
	rcu_read_lock();
	if (mrc_plane_state(plane) != MRC_PLANE_DOWN)
		mrc_discovery_announce(plane, NULL);
	rcu_read_unlock();
	local_bh_enable();
}

/*
 * A notifier may hold the instance lock of its port, or of one beneath that, and calling the driver
 * takes it. So this is work of its own, which holds RTNL alone.
 */
void mrc_ports_run_review(struct work_struct *work)
{
	struct mrc_device *device = container_of(work, struct mrc_device, port_review);
	struct mrc_net *net = &device->net;
	unsigned long planes;
	unsigned int index;

	rtnl_lock();
	planes = net->attached_planes;
	for_each_set_bit(index, &planes, MRC_MAX_PLANES) {
		follow_name(mrc_plane_at(net, index));
		follow_speed(mrc_plane_at(net, index));
	}
	for_each_set_bit(index, &planes, MRC_MAX_PLANES)
		announce(mrc_plane_at(net, index));
	mrc_device_reconcile(device);
	rtnl_unlock();
}

/* A virtio port's own device lies beneath the PCI device. */
static struct device *pci_device_of(const struct net_device *port)
{
	struct device *device = (is_vlan_dev(port) ? vlan_dev_real_dev(port) : port)->dev.parent;

	while (device && !dev_is_pci(device))
		device = device->parent;
	return device;
}

struct device *mrc_ports_pci_device(const struct mrc_net *net)
{
	struct device *device = NULL;
	unsigned int index;

	for (index = 0; index < MRC_MAX_PLANES && !device; index++) {
		const struct mrc_plane *plane = rtnl_dereference(net->planes[index]);

		device = plane ? pci_device_of(plane->port) : NULL;
	}
	return device;
}

/* Only NETDEV_UNREGISTER is sure to come without the port's instance lock. */
int mrc_port_event(struct mrc_plane *plane, unsigned long event)
{
	switch (event) {
	case NETDEV_CHANGENAME:
		if (!plane->on_trial)
			strscpy(plane->port_name, plane->port->name, sizeof(plane->port_name));
		mrc_ports_review(plane->net);
		break;
	case NETDEV_UP:
	case NETDEV_DOWN:
	case NETDEV_CHANGE:
	case NETDEV_CHANGEMTU:
		update(plane->net);
		fallthrough;
	case NETDEV_CHANGEADDR:
		mrc_ports_review(plane->net);
		break;
	case NETDEV_PRE_TYPE_CHANGE:
		return NOTIFY_BAD;
	case NETDEV_UNREGISTER:
		leave(plane, true);
		break;
	}
	return NOTIFY_DONE;
}
