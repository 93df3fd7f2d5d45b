// SPDX-License-Identifier: GPL-2.0
#include "control/device.h"
#include "control/netdev.h"
#include "fabric/denial.h"

LIST_HEAD(mrc_devices);
struct workqueue_struct *mrc_reconcile_queue;

int mrc_device_init(struct mrc_device *device, struct net_device *netdev, mrc_announce announce)
{
	struct mrc_net *net = &device->net;

	net->netdev = netdev;
	spin_lock_init(&net->mismatches.lock);
	spin_lock_init(&net->pods.lock);
	INIT_LIST_HEAD(&net->denials);
	mrc_profiles_init(net);
	mrc_line_init(net);
	mrc_netdev_follow_mac(net);

	net->counters = mrc_counters_alloc(MRC_COUNTERS);
	if (!net->counters)
		return -ENOMEM;
	if (mrc_history_init(&net->history, announce))
		goto free_counters;
	if (mrc_routes_init(net))
		goto release_history;
	if (mrc_peers_init(&device->peers, net))
		goto release_routes;
	if (mrc_transport_init(&device->transport, &device->peers))
		goto release_peers;
	device->ip_order = mrc_ip_order_create(netdev);
	if (device->ip_order)
		return 0;

	mrc_transport_release(&device->transport);
release_peers:
	mrc_peers_release(&device->peers);
release_routes:
	mrc_routes_release(net);
release_history:
	mrc_history_release(&net->history);
free_counters:
	free_percpu(net->counters);
	return -ENOMEM;
}

void mrc_device_release(struct mrc_device *device)
{
	struct mrc_net *net = &device->net;

	mrc_ip_order_destroy(device->ip_order);
	mrc_line_release(net);
	mrc_transport_release(&device->transport);
	mrc_peers_release(&device->peers);
	mrc_denials_release(net);
	mrc_profiles_release(net);
	mrc_routes_release(net);
	mrc_history_release(&net->history);
	free_percpu(net->counters);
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
		if (mrc_is_pod_link(netdev))
			NL_SET_ERR_MSG(extack, "that is a pod's link: name the mrc device on the host");
		else
			NL_SET_ERR_MSG(extack, "that interface is not an mrc device");
		return ERR_PTR(-ENODEV);
	}
	return mrc_device_of(mrc_net_of(netdev));
}
