// SPDX-License-Identifier: GPL-2.0
#include "control/device.h"
#include "control/events.h"
#include "net/plane.h"
#include "transport/engine.h"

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

static void free_parts(struct mrc_device *device)
{
	mrc_transport_release(&device->transport);
	mrc_net_release(&device->net);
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

static struct mrc_qp *packet_arrived(struct mrc_net *net, const struct mrc_packet *packet,
				     struct mrc_qp *turn)
{
	return mrc_transport_receive(&mrc_device_of(net)->transport, packet, turn);
}

static void port_changed(struct mrc_net *net)
{
	mod_delayed_work(lifetime_queue, &mrc_device_of(net)->reconcile, 0);
}

static void netdev_removed(struct mrc_net *net)
{
	queue_work(lifetime_queue, &mrc_device_of(net)->release);
}

static const struct mrc_net_ops device_net_ops = {
	.packet = packet_arrived,
	.end_turn = mrc_qp_end_turn,
	.announce = mrc_event_announce,
	.port_changed = port_changed,
	.removed = netdev_removed,
};

static struct mrc_device *alloc_device(struct net *namespace, const char *name)
{
	struct mrc_net *net =
		mrc_net_alloc(namespace, name, sizeof(struct mrc_device), &device_net_ops);
	struct mrc_device *device;

	if (!net)
		return NULL;
	device = mrc_device_of(net);
	INIT_DELAYED_WORK(&device->reconcile, reconcile);
	INIT_WORK(&device->release, release);
	if (!mrc_transport_init(&device->transport, net))
		return device;
	mrc_net_release(net);
	free_netdev(net->netdev);
	return NULL;
}

/* Consumes the device if it fails. Otherwise the caller gets a reference to the netdev. */
static int register_device(struct mrc_device *device)
{
	struct net_device *netdev = device->net.netdev;
	int err;

	rtnl_lock();
	err = mrc_net_register(&device->net);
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
	device = alloc_device(namespace, name);
	if (!device)
		return -ENOMEM;
	device->net.settings = *settings;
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

struct mrc_device *mrc_device_find(struct net *namespace, const struct nlattr *name,
				   struct netlink_ext_ack *extack)
{
	struct net_device *netdev;

	if (!name) {
		NL_SET_ERR_MSG(extack, "the device's name is missing");
		return ERR_PTR(-EINVAL);
	}
	netdev = __dev_get_by_name(namespace, nla_data(name));
	if (!netdev) {
		NL_SET_ERR_MSG(extack, "no such device in this network namespace: see 'mrcctl dev'");
		return ERR_PTR(-ENODEV);
	}
	if (!mrc_net_of(netdev)) {
		NL_SET_ERR_MSG(extack, "that interface is not an mrc device");
		return ERR_PTR(-ENODEV);
	}
	return mrc_device_of(mrc_net_of(netdev));
}

int mrc_devices_init(void)
{
	int err;

	lifetime_queue = alloc_ordered_workqueue("mrc_lifetime", 0);
	if (!lifetime_queue)
		return -ENOMEM;
	err = register_netdevice_notifier(&mrc_netdev_notifier);
	if (err)
		goto destroy_queue;
	err = rtnl_link_register(&mrc_link_ops);
	if (!err)
		return 0;

	unregister_netdevice_notifier(&mrc_netdev_notifier);
destroy_queue:
	destroy_workqueue(lifetime_queue);
	return err;
}

void mrc_devices_exit(void)
{
	rtnl_link_unregister(&mrc_link_ops);
	unregister_netdevice_notifier(&mrc_netdev_notifier);
	destroy_workqueue(lifetime_queue);
}
