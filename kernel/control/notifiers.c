// SPDX-License-Identifier: GPL-2.0
#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <net/netevent.h>
#include <net/vxlan.h>

#include "control/device.h"
#include "control/netdev.h"
#include "control/notifiers.h"
#include "control/ports.h"
#include "fabric/neighbours.h"

/* A bridge or a bond would need link addresses to mean something. */
static int check_upper(struct netdev_notifier_changeupper_info *change)
{
	if (!change->linking || mrc_is_pod_link(change->upper_dev) ||
	    netif_is_l3_master(change->upper_dev) || netif_is_vxlan(change->upper_dev))
		return NOTIFY_DONE;
	NL_SET_ERR_MSG(netdev_notifier_info_to_extack(&change->info),
		       "an mrc device carries only IP, and takes only macvlan and ipvlan links");
	return notifier_from_errno(-EOPNOTSUPP);
}

static int own_event(struct mrc_net *net, unsigned long event, void *info)
{
	struct netdev_notifier_changeupper_info *change = info;
	struct mrc_device *device = mrc_device_of(net);

	switch (event) {
	case NETDEV_PRECHANGEUPPER:
		return check_upper(change);
	case NETDEV_CHANGEUPPER:
		if (!change->linking)
			mrc_pods_remove(&net->pods, change->upper_dev, NULL);
		break;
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
	return NOTIFY_DONE;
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
		return own_event(net, event, info);
	rcu_read_lock();
	net = event == NETDEV_UP ? mrc_net_beneath(netdev) : NULL;
	if (net)
		mrc_ports_review(net);
	rcu_read_unlock();
	other_event(netdev, event);
	return NOTIFY_DONE;
}

/* A new address may have been another node's, so a review announces it. */
static void follow_pod(struct mrc_net *net, const struct mrc_pod_address *pod, unsigned long event)
{
	if (event == NETDEV_DOWN)
		mrc_pods_remove(&net->pods, pod->link, pod->record);
	else if (!mrc_pods_add(&net->pods, pod))
		netdev_warn(pod->link, "no memory for %pI6c, which will not work\n", &pod->address);
	else
		mrc_ports_review(net);
}

static int address_event(const struct mrc_pod_address *address, unsigned long event)
{
	struct mrc_net *net = mrc_net_of(address->link);

	if (net && event == NETDEV_UP && netif_running(address->link))
		mrc_ports_review(net);
	rcu_read_lock();
	net = mrc_net_beneath(address->link);
	if (net)
		follow_pod(net, address, event);
	rcu_read_unlock();
	return NOTIFY_DONE;
}

static int ipv4_event(struct notifier_block *notifier, unsigned long event, void *info)
{
	const struct in_ifaddr *ifa = info;
	struct mrc_pod_address address = { .link = ifa->ifa_dev->dev, .record = ifa };

	mrc_address_set_ipv4(&address.address, ifa->ifa_local);
	return address_event(&address, event);
}

static int ipv6_event(struct notifier_block *notifier, unsigned long event, void *info)
{
	const struct inet6_ifaddr *ifa = info;
	struct mrc_pod_address address = { .link = ifa->idev->dev, .record = ifa };

	mrc_address_set(&address.address, &ifa->addr);
	return address_event(&address, event);
}

/*
 * rdma_cm fails a connection when its peer's neighbour entry gets another link address. It knows
 * the link by its ifindex alone, and a pod's link may have that of a port. So where there are pods,
 * news of the entries that only a plane uses goes no further.
 */
static int neighbour_event(struct notifier_block *notifier, unsigned long event, void *info)
{
	const struct neighbour *entry = info;
	const struct mrc_plane *plane;

	if (event != NETEVENT_NEIGH_UPDATE)
		return NOTIFY_DONE;
	plane = mrc_plane_of(entry->dev);
	if (!plane || hash_empty(plane->net->pods.addresses) || mrc_neighbour_is_hosts_too(entry))
		return NOTIFY_DONE;
	return NOTIFY_STOP;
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
static struct notifier_block neighbour_notifier = { .notifier_call = neighbour_event, .priority = 1 };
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
	register_netevent_notifier(&neighbour_notifier);
	return 0;
}

void mrc_notifiers_exit(void)
{
	unregister_netevent_notifier(&neighbour_notifier);
	unregister_inet6addr_notifier(&ipv6_notifier);
	unregister_inetaddr_notifier(&ipv4_notifier);
	unregister_netdevice_notifier(&netdev_notifier);
	unregister_pernet_device(&namespace_operations);
}
