// SPDX-License-Identifier: GPL-2.0
#include <net/addrconf.h>
#include <rdma/ib_marshall.h>
#include <rdma/uverbs_ioctl.h>

#include "compat/rdma.h"
#include "mrc_ioctl.h"
#include "qp/engine.h"
#include "queue/abi.h"
#include "verbs/operations.h"
#include "verbs/registration.h"

/*
 * We never call ib_device_set_netdev(): rdma_rxe looks devices up by netdev and driver
 * id, and would take ours for one of its own.
 */
static struct net_device *mrc_get_netdev(struct ib_device *device, u32 port)
{
	struct net_device *netdev = mrc_transport_of(device)->net->netdev;

	if (READ_ONCE(netdev->dismantle))
		return NULL;
	dev_hold(netdev);
	return netdev;
}

static void mrc_dealloc_driver(struct ib_device *device)
{
	struct mrc_rdma *rdma = mrc_rdma_of(device);

	if (rdma->unregistered)
		rdma->unregistered(rdma->transport);
}

static const struct ib_device_ops mrc_device_ops = {
	.owner = THIS_MODULE,
	.driver_id = MRC_ABI_DRIVER,
	.uverbs_abi_ver = MRC_ABI_VERSION,

	.dealloc_driver = mrc_dealloc_driver,
	.get_netdev = mrc_get_netdev,
};

static void set_guid(struct ib_device *device, const struct net_device *netdev)
{
	addrconf_addr_eui48((u8 *)&device->node_guid, netdev->dev_addr);
	device->attrs.sys_image_guid = device->node_guid;
}

static void describe(struct ib_device *device, const struct net_device *netdev)
{
	device->node_type = RDMA_NODE_IB_CA;
	device->phys_port_cnt = 1;
	device->num_comp_vectors = num_possible_cpus();
	strscpy(device->node_desc, MRC_NODE_DESCRIPTION, sizeof(device->node_desc));
	set_guid(device, netdev);
	device->driver_def = mrc_ioctls;
	/* The provider's doorbell is a POST_SEND with no request. */
	device->uverbs_cmd_mask |= BIT_ULL(IB_USER_VERBS_CMD_POST_SEND) |
				   BIT_ULL(IB_USER_VERBS_CMD_REQ_NOTIFY_CQ);

	ib_set_device_ops(device, &mrc_device_ops);
	ib_set_device_ops(device, &mrc_context_ops);
	ib_set_device_ops(device, &mrc_attribute_ops);
	ib_set_device_ops(device, &mrc_ah_ops);
	ib_set_device_ops(device, &mrc_cq_ops);
	ib_set_device_ops(device, &mrc_mr_ops);
	ib_set_device_ops(device, &mrc_port_counter_ops);
	ib_set_device_ops(device, &mrc_qp_ops);
	ib_set_device_ops(device, &mrc_srq_ops);
}

struct mrc_rdma *mrc_rdma_create(struct mrc_transport *transport,
				 void (*unregistered)(struct mrc_transport *transport))
{
	struct net_device *netdev = transport->net->netdev;
	struct mrc_rdma *rdma = ib_alloc_device_with_net(mrc_rdma, ib, dev_net(netdev));
	char name[IFNAMSIZ];
	int err;

	if (!rdma)
		return ERR_PTR(-ENOMEM);
	rdma->transport = transport;
	rdma->unregistered = unregistered;
	describe(&rdma->ib, netdev);
	rtnl_lock();
	strscpy(name, netdev->name, sizeof(name));
	rdma->port_active = netif_running(netdev);
	rtnl_unlock();

	/* Once it is registered, `rmmod rdma_rxe` may unregister and free it at any time. */
	get_device(&rdma->ib.dev);
	err = ib_register_device(&rdma->ib, name, NULL);
	if (!err)
		return rdma;
	rdma->unregistered = NULL;
	ib_dealloc_device(&rdma->ib);
	mrc_rdma_put(rdma);
	return ERR_PTR(err);
}

/* If someone else has begun to unregister it, this waits for them to finish. */
void mrc_rdma_unregister(struct mrc_rdma *rdma)
{
	ib_unregister_device(&rdma->ib);
}

void mrc_rdma_put(struct mrc_rdma *rdma)
{
	put_device(rdma->pci_device);
	put_device(&rdma->ib.dev);
}

static void announce(struct ib_device *device, enum ib_event_type type)
{
	struct ib_event event = { .device = device, .element.port_num = MRC_PORT, .event = type };

	ib_dispatch_event(&event);
}

static void link_folder(struct device *folder, struct device *target, bool changed)
{
	if (changed)
		sysfs_remove_link(&folder->kobj, "device");
	/* It fails if the link is there already. */
	if (target && sysfs_create_link_nowarn(&folder->kobj, &target->kobj, "device") == -ENOMEM)
		dev_warn(folder, "no memory for the link to its PCI device\n");
}

/*
 * A parent would get this link, but could not go before its child. Each other namespace sees the
 * device in a folder of its own.
 */
static void link_pci_device(struct mrc_rdma *rdma, struct device *target)
{
	bool changed = target != rdma->pci_device;
	struct ib_core_device *copy;
	unsigned long index;

	put_device(rdma->pci_device);
	rdma->pci_device = get_device(target);
	link_folder(&rdma->ib.dev, target, changed);
	mutex_lock(&rdma->ib.compat_devs_mutex);
	xa_for_each(&rdma->ib.compat_devs, index, copy)
		link_folder(&copy->dev, target, changed);
	mutex_unlock(&rdma->ib.compat_devs_mutex);
}

bool mrc_rdma_refresh(struct mrc_rdma *rdma, struct device *pci_device)
{
	bool active = netif_running(rdma->transport->net->netdev);

	if (!ib_device_try_get(&rdma->ib))
		return false;
	set_guid(&rdma->ib, rdma->transport->net->netdev);
	link_pci_device(rdma, pci_device);
	if (active != rdma->port_active)
		announce(&rdma->ib, active ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR);
	rdma->port_active = active;
	ib_device_put(&rdma->ib);
	return true;
}

static int adopt_if_ours(struct ib_device *device)
{
	return device->ops.dealloc_driver == mrc_dealloc_driver ? 0 : -EOPNOTSUPP;
}

/* Once ib_uverbs has let go, a program's queues stay silent, so flush them first. */
static void fail_before_removal(struct ib_device *device, void *unused)
{
	mrc_transport_fail_all(mrc_transport_of(device));
	announce(device, IB_EVENT_DEVICE_FATAL);
}

/*
 * Being a client of our own devices is the only way to hear of a removal that someone
 * else began. Clients are told in reverse order, so we hear of it before ib_uverbs.
 */
static struct ib_client removal_watcher = {
	.name = KBUILD_MODNAME,
	.add = adopt_if_ours,
	.remove = fail_before_removal,
};

/* Needing a symbol of ib_uverbs keeps it from being reloaded, and so becoming a later client. */
static typeof(ib_copy_qp_attr_to_user) * const hold_ib_uverbs __used = ib_copy_qp_attr_to_user;

int mrc_rdma_init(void)
{
	return ib_register_client(&removal_watcher);
}

void mrc_rdma_exit(void)
{
	ib_unregister_client(&removal_watcher);
}
