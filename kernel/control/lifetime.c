// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>

#include "control/events.h"
#include "control/ip_send.h"
#include "control/lifetime.h"
#include "control/netdev.h"
#include "control/ports.h"
#include "qp/engine.h"
#include "verbs/registration.h"

/* Long enough for the ib_unregister_driver() that took the device to have finished. */
#define REREGISTER_DELAY	HZ

/* How long a request to remove a device waits for its clients. The removal goes on afterwards. */
#define REMOVAL_PATIENCE	(60 * HZ)

static DECLARE_WAIT_QUEUE_HEAD(removals);

/* A removal waits for a release, and both for a reconciling. On one queue they could fill it. */
static struct workqueue_struct *remove_queue, *release_queue;

/* Unloading rdma_rxe unregisters every device with its driver id, and so ours too. */
static void rdma_unregistered(struct mrc_transport *transport)
{
	struct mrc_device *device = mrc_device_of(transport->net);

	if (!READ_ONCE(device->leaving))
		queue_delayed_work(mrc_reconcile_queue, &device->reconcile, REREGISTER_DELAY);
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

static bool refresh_rdma(struct mrc_device *device)
{
	struct device *pci_device;
	bool alive;

	rtnl_lock();
	pci_device = get_device(mrc_ports_pci_device(&device->net));
	rtnl_unlock();
	alive = mrc_rdma_refresh(device->rdma, pci_device);
	put_device(pci_device);
	return alive;
}

static void add_rdma(struct mrc_device *device)
{
	struct mrc_rdma *rdma = mrc_rdma_create(&device->transport, rdma_unregistered);
	int err = PTR_ERR_OR_ZERO(rdma);

	if (!err) {
		set_rdma(device, rdma);
		refresh_rdma(device);
	} else {
		if (err != device->rdma_error)
			netdev_warn(device->net.netdev, "cannot register the RDMA device: %pe\n", rdma);
		queue_delayed_work(mrc_reconcile_queue, &device->reconcile, REREGISTER_DELAY);
	}
	WRITE_ONCE(device->rdma_error, err);
}

static void reconcile(struct work_struct *work)
{
	struct mrc_device *device = container_of(work, struct mrc_device, reconcile.work);
	struct net *namespace;

	if (READ_ONCE(device->leaving)) {
		if (device->rdma)
			drop_rdma(device);
		return;
	}
	/* A namespace that is ending can take no RDMA device, and is about to remove the netdev. */
	namespace = maybe_get_net(dev_net(device->net.netdev));
	if (!namespace)
		return;
	if (device->rdma && !refresh_rdma(device)) {
		netdev_warn(device->net.netdev,
			    "the RDMA device was removed, as unloading rdma_rxe does; registering it again\n");
		drop_rdma(device);
	}
	if (!device->rdma)
		add_rdma(device);
	put_net(namespace);
}

static void reconcile_now(struct mrc_device *device)
{
	mod_delayed_work(mrc_reconcile_queue, &device->reconcile, 0);
	flush_delayed_work(&device->reconcile);
}

/* Puts a reference to the netdev, first unregistering that if nobody else has. */
static void unregister_and_put(struct net_device *netdev)
{
	rtnl_lock();
	if (netdev->reg_state == NETREG_REGISTERED)
		unregister_netdevice(netdev);
	dev_put(netdev);
	rtnl_unlock();
}

/*
 * The GIDs go with the netdev, and without its GID a client cannot disconnect. NFS would then hold
 * on to the RDMA device for good.
 */
static void remove(struct work_struct *work)
{
	struct mrc_device *device = container_of(work, struct mrc_device, remove);

	reconcile_now(device);
	unregister_and_put(device->net.netdev);
	wake_up_all(&removals);
}

static void begin_removal(struct mrc_device *device)
{
	if (device->leaving)
		return;
	WRITE_ONCE(device->leaving, true);
	dev_hold(device->net.netdev);
	queue_work(remove_queue, &device->remove);
}

static void release(struct work_struct *work)
{
	struct mrc_device *device = container_of(work, struct mrc_device, release);

	reconcile_now(device);
	/* Whoever removed the netdev waits for the last of its senders; so must we. */
	synchronize_net();
	cancel_work_sync(&device->port_review);
	cancel_delayed_work_sync(&device->reconcile);
	mrc_device_release(device);
	netdev_put(device->net.netdev, &device->tracker);
}

static int mrc_netdev_init(struct net_device *netdev)
{
	struct mrc_device *device = netdev_priv(netdev);
	int err = mrc_device_init(device, netdev, mrc_event_announce);

	if (!err)
		mrc_planes_update(&device->net);
	return err;
}

/* The netdev is being unregistered, or its registration has failed. */
static void mrc_netdev_uninit(struct net_device *netdev)
{
	struct mrc_device *device = netdev_priv(netdev);

	WRITE_ONCE(device->leaving, true);
	mrc_ports_detach_all(&device->net);
	if (list_empty(&device->node)) {
		mrc_device_release(device);
		return;
	}
	list_del_init(&device->node);
	queue_work(release_queue, &device->release);
}

static const struct net_device_ops mrc_netdev_ops = {
	.ndo_init = mrc_netdev_init,
	.ndo_uninit = mrc_netdev_uninit,
	.ndo_start_xmit = mrc_ip_transmit,
	.ndo_set_mac_address = eth_mac_addr,
	.ndo_validate_addr = eth_validate_addr,
};

static void setup(struct net_device *netdev)
{
	struct mrc_device *device = netdev_priv(netdev);

	mrc_netdev_setup(netdev);
	netdev->netdev_ops = &mrc_netdev_ops;
	device->net.settings = mrc_default_settings;
	INIT_LIST_HEAD(&device->node);
	INIT_DELAYED_WORK(&device->reconcile, reconcile);
	INIT_WORK(&device->remove, remove);
	INIT_WORK(&device->release, release);
	INIT_WORK(&device->port_review, mrc_ports_run_review);
}

/* `ip link add` would be content with the owner of a user namespace. */
static int validate(struct nlattr *link[], struct nlattr *data[], struct netlink_ext_ack *extack)
{
	if (!capable(CAP_NET_ADMIN)) {
		NL_SET_ERR_MSG(extack, "this needs CAP_NET_ADMIN in the initial user namespace");
		return -EPERM;
	}
	if (link[IFLA_ADDRESS] && (nla_len(link[IFLA_ADDRESS]) != ETH_ALEN ||
				   !is_valid_ether_addr(nla_data(link[IFLA_ADDRESS])))) {
		NL_SET_ERR_MSG(extack, "the address must be a unicast Ethernet address");
		return -EADDRNOTAVAIL;
	}
	return 0;
}

/* This cannot wait under RTNL, so a device with clients in the kernel goes a moment later. */
static void dellink(struct net_device *netdev, struct list_head *doomed)
{
	struct mrc_device *device = netdev_priv(netdev);

	if (check_net(dev_net(netdev)) && mrc_transport_has_kernel_connections(&device->transport))
		begin_removal(device);
	else
		unregister_netdevice_queue(netdev, doomed);
}

/* Consumes the netdev if it fails. Otherwise the caller gets a reference. */
static int register_and_hold(struct net_device *netdev)
{
	int err;

	rtnl_lock();
	err = register_netdevice(netdev);
	/* Under RTNL, freeing copes with a netdev that got halfway. */
	if (err)
		free_netdev(netdev);
	else
		dev_hold(netdev);
	rtnl_unlock();
	return err;
}

/* Puts the caller's reference, and removes the netdev if it got no RDMA device. */
static int await_rdma(struct mrc_device *device)
{
	int err;

	flush_delayed_work(&device->reconcile);
	err = READ_ONCE(device->rdma_error);
	if (err)
		unregister_and_put(device->net.netdev);
	else
		dev_put(device->net.netdev);
	return err;
}

int mrc_device_create(struct net *namespace, const char *name, const struct mrc_settings *settings,
		      struct netlink_ext_ack *extack)
{
	struct mrc_device *device;
	struct net_device *netdev;
	int err;

	if (!dev_valid_name(name) || strchr(name, '%')) {
		NL_SET_ERR_MSG(extack, "the name is not valid for a network interface");
		return -EINVAL;
	}
	netdev = alloc_netdev(sizeof(*device), name, NET_NAME_USER, setup);
	if (!netdev)
		return -ENOMEM;
	dev_net_set(netdev, namespace);
	device = netdev_priv(netdev);
	device->net.settings = *settings;
	err = register_and_hold(netdev);
	if (err == -EEXIST)
		NL_SET_ERR_MSG(extack, "a network interface has this name");
	if (err)
		return err;

	err = await_rdma(device);
	if (err != -ENFILE && err != -EEXIST)
		return err;
	NL_SET_ERR_MSG(extack, "an RDMA device has this name, perhaps in another namespace");
	return -EEXIST;
}

static bool is_gone(struct net *namespace, int ifindex)
{
	bool gone;

	rcu_read_lock();
	gone = !dev_get_by_index_rcu(namespace, ifindex);
	rcu_read_unlock();
	return gone;
}

int mrc_device_delete(struct net *namespace, const struct nlattr *name,
		      struct netlink_ext_ack *extack)
{
	struct mrc_device *device;
	int ifindex = 0;

	rtnl_lock();
	device = mrc_device_find(namespace, name, extack);
	if (!IS_ERR(device)) {
		ifindex = device->net.netdev->ifindex;
		begin_removal(device);
	}
	rtnl_unlock();
	if (IS_ERR(device))
		return PTR_ERR(device);
	if (wait_event_killable_timeout(removals, is_gone(namespace, ifindex), REMOVAL_PATIENCE) > 0)
		return 0;
	NL_SET_ERR_MSG(extack, "a client such as NFS still holds the device, which goes once it is let go");
	return -EBUSY;
}

/* Each first finishes its works. */
static void destroy_queues(void)
{
	if (remove_queue)
		destroy_workqueue(remove_queue);
	if (release_queue)
		destroy_workqueue(release_queue);
	if (mrc_reconcile_queue)
		destroy_workqueue(mrc_reconcile_queue);
}

int mrc_devices_init(void)
{
	int err = -ENOMEM;

	mrc_reconcile_queue = alloc_workqueue("mrc_reconcile", WQ_UNBOUND, 0);
	remove_queue = alloc_workqueue("mrc_remove", WQ_UNBOUND, 0);
	release_queue = alloc_workqueue("mrc_release", WQ_UNBOUND, 0);
	mrc_link_ops.priv_size = sizeof(struct mrc_device);
	mrc_link_ops.setup = setup;
	mrc_link_ops.validate = validate;
	mrc_link_ops.dellink = dellink;
	if (mrc_reconcile_queue && remove_queue && release_queue)
		err = rtnl_link_register(&mrc_link_ops);
	if (err)
		destroy_queues();
	return err;
}

void mrc_devices_exit(void)
{
	struct mrc_device *device;

	rtnl_lock();
	list_for_each_entry(device, &mrc_devices, node)
		begin_removal(device);
	rtnl_unlock();
	flush_workqueue(remove_queue);
	/* This takes any that `ip link` has added meanwhile. */
	rtnl_link_unregister(&mrc_link_ops);
	destroy_queues();
}
