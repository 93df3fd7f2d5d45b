// SPDX-License-Identifier: GPL-2.0
#include "control/events.h"
#include "control/lifetime.h"
#include "control/netdev.h"
#include "control/plain_ip.h"
#include "control/ports.h"
#include "control/receive.h"
#include "verbs/registration.h"

/* Long enough for the ib_unregister_driver() that took the device to have finished. */
#define REREGISTER_DELAY	HZ

static struct workqueue_struct *lifetime_queue;

/* Unloading rdma_rxe unregisters every device with its driver id, and so ours too. */
static void rdma_unregistered(struct mrc_transport *transport)
{
	queue_delayed_work(lifetime_queue, &mrc_device_of(transport->net)->reconcile,
			   REREGISTER_DELAY);
}

static void set_rdma(struct mrc_device *device, struct mrc_rdma *rdma)
{
	rtnl_lock();
	device->rdma = rdma;
	rtnl_unlock();
}

static void drop_rdma(struct mrc_device *device)
{
	struct mrc_rdma *rdma = device->rdma;

	set_rdma(device, NULL);
	mrc_rdma_unregister(rdma);
	mrc_rdma_put(rdma);
}

static void add_rdma(struct mrc_device *device)
{
	struct mrc_rdma *rdma = mrc_rdma_create(&device->transport, rdma_unregistered);
	int err = PTR_ERR_OR_ZERO(rdma);

	if (!err) {
		set_rdma(device, rdma);
		device->had_rdma = true;
	} else if (device->had_rdma) {
		if (err != device->rdma_error)
			netdev_warn(device->net.netdev,
				    "cannot register the RDMA device again (%pe); still trying\n", rdma);
		queue_delayed_work(lifetime_queue, &device->reconcile, REREGISTER_DELAY);
	}
	device->rdma_error = err;
}

static void reconcile(struct work_struct *work)
{
	struct mrc_device *device = container_of(work, struct mrc_device, reconcile.work);

	if (READ_ONCE(device->net.netdev->dismantle))
		return;
	if (device->rdma && !mrc_rdma_refresh(device->rdma)) {
		netdev_warn(device->net.netdev,
			    "the RDMA device was removed, as unloading rdma_rxe does; registering it again\n");
		drop_rdma(device);
	}
	if (!device->rdma)
		add_rdma(device);
}

/* Frees all but the netdev, once that is unregistered. */
static void free_parts(struct mrc_device *device)
{
	cancel_work_sync(&device->speed_reader);
	mrc_device_release(device);
}

static void release(struct work_struct *work)
{
	struct mrc_device *device = container_of(work, struct mrc_device, release);

	if (device->rdma)
		drop_rdma(device);
	/* It cannot be running, since the queue is ordered. */
	cancel_delayed_work_sync(&device->reconcile);
	/* Whoever removed the netdev waits for the last of its senders; so must we. */
	synchronize_net();
	free_parts(device);
	netdev_put(device->net.netdev, &device->tracker);
}

/* The netdev is being unregistered. It lives until the last reference is put. */
static void mrc_netdev_uninit(struct net_device *netdev)
{
	struct mrc_device *device = netdev_priv(netdev);

	if (!device->registered)
		return;
	mrc_ports_detach_all(&device->net);
	netdev_rx_handler_unregister(netdev);
	queue_work(lifetime_queue, &device->release);
}

static const struct net_device_ops mrc_netdev_ops = {
	.ndo_uninit = mrc_netdev_uninit,
	.ndo_start_xmit = mrc_ip_transmit,
};

static struct mrc_device *alloc_device(struct net *namespace, const char *name,
				       const struct mrc_settings *settings)
{
	struct net_device *netdev =
		alloc_netdev(sizeof(struct mrc_device), name, NET_NAME_USER, mrc_netdev_setup);
	struct mrc_device *device;

	if (!netdev)
		return NULL;
	netdev->netdev_ops = &mrc_netdev_ops;
	dev_net_set(netdev, namespace);
	device = netdev_priv(netdev);
	INIT_DELAYED_WORK(&device->reconcile, reconcile);
	INIT_WORK(&device->release, release);
	INIT_WORK(&device->speed_reader, mrc_ports_read_speeds);
	if (!mrc_device_init(device, netdev, settings, mrc_event_announce))
		return device;
	free_netdev(netdev);
	return NULL;
}

/* Consumes the device if it fails. Otherwise the caller gets a reference to the netdev. */
static int register_device(struct mrc_device *device)
{
	struct net_device *netdev = device->net.netdev;
	int err;

	rtnl_lock();
	mrc_planes_update(&device->net);
	err = netdev_rx_handler_register(netdev, mrc_receive_loopback, &device->net) ?:
	      register_netdevice(netdev);
	device->registered = !err;
	if (err) {
		free_parts(device);
		/* Under RTNL, this copes with a netdev that got halfway. */
		free_netdev(netdev);
	} else {
		netdev_hold(netdev, &device->tracker, GFP_KERNEL);
		dev_hold(netdev);
		mod_delayed_work(lifetime_queue, &device->reconcile, 0);
	}
	rtnl_unlock();
	return err;
}

/* Puts the caller's reference, and removes the netdev if it got no RDMA device. */
static int await_rdma(struct mrc_device *device)
{
	struct net_device *netdev = device->net.netdev;
	int err;

	flush_delayed_work(&device->reconcile);
	rtnl_lock();
	err = device->had_rdma ? 0 : device->rdma_error;
	if (err && netdev->reg_state == NETREG_REGISTERED)
		unregister_netdevice(netdev);
	dev_put(netdev);
	rtnl_unlock();
	return err;
}

int mrc_device_create(struct net *namespace, const char *name, const struct mrc_settings *settings,
		      struct netlink_ext_ack *extack)
{
	struct mrc_device *device;
	int err;

	if (!dev_valid_name(name) || strchr(name, '%')) {
		NL_SET_ERR_MSG(extack, "the name is not valid for a network interface");
		return -EINVAL;
	}
	device = alloc_device(namespace, name, settings);
	if (!device)
		return -ENOMEM;
	err = register_device(device);
	if (err == -EEXIST)
		NL_SET_ERR_MSG(extack, "a network interface has this name");
	if (err)
		return err;

	err = await_rdma(device);
	if (err != -ENFILE && err != -EEXIST)
		return err;
	NL_SET_ERR_MSG(extack, "an RDMA device has this name; those names are shared by all namespaces");
	return -EEXIST;
}

static int netdev_event(struct notifier_block *notifier, unsigned long event, void *info)
{
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	struct mrc_plane *plane = mrc_plane_of(netdev);
	struct mrc_net *net = mrc_net_of(netdev);

	if (plane)
		return mrc_port_event(plane, event);
	if (net && (event == NETDEV_UP || event == NETDEV_DOWN))
		mod_delayed_work(lifetime_queue, &mrc_device_of(net)->reconcile, 0);
	return NOTIFY_DONE;
}

static struct notifier_block netdev_notifier = {
	.notifier_call = netdev_event,
};

int mrc_devices_init(void)
{
	int err;

	lifetime_queue = alloc_ordered_workqueue("mrc_lifetime", 0);
	if (!lifetime_queue)
		return -ENOMEM;
	err = register_netdevice_notifier(&netdev_notifier);
	if (err)
		goto destroy_queue;
	err = rtnl_link_register(&mrc_link_ops);
	if (!err)
		return 0;

	unregister_netdevice_notifier(&netdev_notifier);
destroy_queue:
	destroy_workqueue(lifetime_queue);
	return err;
}

void mrc_devices_exit(void)
{
	rtnl_link_unregister(&mrc_link_ops);
	unregister_netdevice_notifier(&netdev_notifier);
	destroy_workqueue(lifetime_queue);
}
