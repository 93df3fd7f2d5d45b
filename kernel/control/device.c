// SPDX-License-Identifier: GPL-2.0
#include <net/addrconf.h>

#include "control/device.h"
#include "fabric/denial.h"

int mrc_device_init(struct mrc_device *device, struct net_device *netdev,
		    const struct mrc_settings *settings, mrc_announce *announce)
{
	struct mrc_net *net = &device->net;

	net->netdev = netdev;
	net->settings = *settings;
	INIT_LIST_HEAD(&net->denials);
	mrc_profiles_init(net);
	mrc_line_init(net);
	put_unaligned_be16(0xfe80, net->link_local.bytes);
	addrconf_addr_eui48(net->link_local.bytes + 8, netdev->dev_addr);

	net->counters = mrc_counters_alloc(MRC_COUNTERS);
	if (!net->counters)
		return -ENOMEM;
	if (mrc_history_init(&net->history, announce))
		goto free_counters;
	if (mrc_routes_init(net))
		goto release_history;
	if (mrc_peers_init(&device->peers, net))
		goto release_routes;
	if (!mrc_transport_init(&device->transport, &device->peers))
		return 0;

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
		NL_SET_ERR_MSG(extack, "that interface is not an mrc device");
		return ERR_PTR(-ENODEV);
	}
	return mrc_device_of(mrc_net_of(netdev));
}
