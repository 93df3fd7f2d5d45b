// SPDX-License-Identifier: GPL-2.0
#include <linux/inetdevice.h>
#include <net/addrconf.h>

#include "control/device.h"
#include "control/netdev.h"
#include "control/notifiers.h"
#include "control/ports.h"

static void own_event(struct mrc_net *net, unsigned long event)
{
	struct mrc_device *device = mrc_device_of(net);

	switch (event) {
	case NETDEV_REGISTER:
		list_add_tail(&device->node, &mrc_devices);
		netdev_hold(net->netdev, &device->tracker, GFP_KERNEL);
		mrc_device_reconcile(device);
		break;
	case NETDEV_CHANGEADDR:
		mrc_netdev_follow_mac(net);
		fallthrough;
	case NETDEV_UP:
	case NETDEV_DOWN:
		mrc_ports_review(net);
		break;
	}
}

/* It may be a plane's port that has returned, or that has become fit to rejoin. */
static void other_event(const struct net_device *port, unsigned long event)
{
	struct mrc_device *device;

	if (event != NETDEV_REGISTER && event != NETDEV_CHANGENAME && event != NETDEV_UP &&
	    event != NETDEV_CHANGEMTU && event != NETDEV_CHANGEUPPER)
		return;
	list_for_each_entry(device, &mrc_devices, node)
		if (net_eq(dev_net(port), dev_net(device->net.netdev)) &&
		    mrc_port_find_missing(&device->net, port->name))
			mrc_ports_review(&device->net);
}

static int netdev_event(struct notifier_block *notifier, unsigned long event, void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct mrc_plane *plane = mrc_plane_of(netdev);
	struct mrc_net *net = mrc_net_of(netdev);

	if (plane)
		return mrc_port_event(plane, event);
	if (net)
		own_event(net, event);
	else
		other_event(netdev, event);
	return NOTIFY_DONE;
}

/* A new address may have been another node's. */
static int address_event(struct net_device *netdev, unsigned long event)
{
	struct mrc_net *net = mrc_net_of(netdev);

	if (net && event == NETDEV_UP && netif_running(netdev))
		mrc_ports_review(net);
	return NOTIFY_DONE;
}

static int ipv4_event(struct notifier_block *notifier, unsigned long event, void *address)
{
	return address_event(((struct in_ifaddr *)address)->ifa_dev->dev, event);
}

static int ipv6_event(struct notifier_block *notifier, unsigned long event, void *address)
{
	return address_event(((struct inet6_ifaddr *)address)->idev->dev, event);
}

/* The RDMA core has just given it a folder for each device, which lacks the link to a PCI device. */
static int namespace_made(struct net *namespace)
{
	struct mrc_device *device;

	rtnl_lock();
	list_for_each_entry(device, &mrc_devices, node)
		if (mrc_ports_pci_device(&device->net))
			mrc_device_reconcile(device);
	rtnl_unlock();
	return 0;
}

static struct notifier_block netdev_notifier = { .notifier_call = netdev_event };
static struct notifier_block ipv4_notifier = { .notifier_call = ipv4_event };
static struct notifier_block ipv6_notifier = { .notifier_call = ipv6_event };
static struct pernet_operations namespace_operations = { .init = namespace_made };

int mrc_notifiers_init(void)
{
	int err = register_pernet_device(&namespace_operations);

	if (err)
		return err;
	err = register_netdevice_notifier(&netdev_notifier);
	if (err) {
		unregister_pernet_device(&namespace_operations);
		return err;
	}
	/* These fail only for a notifier that is registered already. */
	register_inetaddr_notifier(&ipv4_notifier);
	register_inet6addr_notifier(&ipv6_notifier);
	return 0;
}

void mrc_notifiers_exit(void)
{
	unregister_inet6addr_notifier(&ipv6_notifier);
	unregister_inetaddr_notifier(&ipv4_notifier);
	unregister_netdevice_notifier(&netdev_notifier);
	unregister_pernet_device(&namespace_operations);
}
