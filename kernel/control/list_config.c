// SPDX-License-Identifier: GPL-2.0
/* Lists what the operator has set up: devices, planes and routes. */
#include "control/attributes.h"
#include "control/dump.h"
#include "control/listings.h"
#include "control/netdev.h"
#include "control/settings.h"
#include "fabric/plane.h"
#include "fabric/routes.h"

static bool put_counters(struct sk_buff *message, const u64 __percpu *counters,
			 const char *const *names, unsigned int count)
{
	unsigned int i;

	for (i = 0; i < count; i++)
		if (mrc_nla_put_counter(message, names[i], mrc_counter_sum(counters, i)))
			return true;
	return false;
}

/* The attribute of the value follows that of the peer. */
static bool put_mismatch(struct sk_buff *message, struct mrc_net *net, enum mrc_mismatch_kind kind,
			 u32 ours, int type)
{
	struct mrc_mismatch found;

	return mrc_mismatch_get(&net->mismatches, kind, ours, &found) &&
	       (mrc_nla_put_address(message, type, &found.peer) ||
		(kind != MRC_MISMATCH_ROCE && nla_put_u32(message, type + 1, found.value)));
}

static bool put_mismatches(struct sk_buff *message, struct mrc_net *net)
{
	u32 udp_port = net->settings.udp_port;

	return put_mismatch(message, net, MRC_MISMATCH_ROCE, udp_port, MRC_A_DEV_ROCE_PEER) ||
	       put_mismatch(message, net, MRC_MISMATCH_UDP_PORT, udp_port,
			    MRC_A_DEV_UDP_PORT_PEER) ||
	       put_mismatch(message, net, MRC_MISMATCH_RDMA_MTU, net->rdma_mtu,
			    MRC_A_DEV_RDMA_MTU_PEER);
}

static bool put_place(struct mrc_dump *dump)
{
	const struct mrc_rdma *rdma = dump->device->rdma;
	struct sk_buff *message = dump->message;

	return (mrc_dump_is_for_pod(dump) &&
		nla_put_string(message, MRC_A_DEV_HOST_NAME, dump->device->net.netdev->name)) ||
	       (rdma && nla_put_string(message, MRC_A_DEV_RDMA_NAME, rdma->ib.name)) ||
	       (rdma && !rdma_dev_access_netns(&rdma->ib, dev_net(dump->link)) &&
		nla_put_flag(message, MRC_A_DEV_RDMA_ELSEWHERE));
}

static bool list_device(struct mrc_dump *dump)
{
	struct mrc_net *net = &dump->device->net;
	struct sk_buff *message = dump->message;
	bool overflowed;

	overflowed = mrc_dump_begin(dump) || put_place(dump) ||
		     nla_put_u8(message, MRC_A_DEV_UP, netif_running(net->netdev)) ||
		     nla_put_u32(message, MRC_A_DEV_PLANES, hweight16(net->attached_planes)) ||
		     nla_put_u32(message, MRC_A_DEV_PLANES_UP, hweight16(net->up_planes[0])) ||
		     nla_put_u32(message, MRC_A_MTU, dump->link->mtu) ||
		     nla_put_u32(message, MRC_A_DEV_RDMA_MTU, net->rdma_mtu) ||
		     nla_put_u32(message, MRC_A_SPEED_MBPS, net->speed_mbps) ||
		     (mrc_netdev_mac_is_derived(net) && nla_put_flag(message, MRC_A_DEV_MAC_DERIVED)) ||
		     mrc_settings_put(message, &net->settings) || put_mismatches(message, net) ||
		     put_counters(message, net->counters, mrc_counter_names, MRC_COUNTERS);
	return mrc_dump_end(dump, overflowed);
}

int mrc_cmd_dev_get(struct sk_buff *message, struct netlink_callback *callback)
{
	return mrc_dump_devices(message, callback, list_device, MRC_FOR_PODS_TOO);
}

static bool put_round_trips(struct sk_buff *message, const u64 __percpu *counters)
{
	u64 buckets[MRC_RTT_BUCKETS];
	unsigned int i;

	for (i = 0; i < MRC_RTT_BUCKETS; i++)
		buckets[i] = mrc_counter_sum(counters, MRC_PLANE_RTT_BUCKET(i));
	return nla_put_64bit(message, MRC_A_RTT_BUCKETS, sizeof(buckets), buckets, MRC_A_PAD) ||
	       nla_put_u64_64bit(message, MRC_A_RTT_SUM_NS,
				 mrc_counter_sum(counters, MRC_PLANE_RTT_SUM), MRC_A_PAD);
}

static bool list_plane(struct mrc_dump *dump, const struct mrc_plane *plane)
{
	const struct mrc_plane_cpus *cpus = rtnl_dereference(plane->cpus);
	struct sk_buff *message = dump->message;
	bool overflowed;

	overflowed =
		mrc_dump_begin(dump) || nla_put_u32(message, MRC_A_PLANE_INDEX, plane->index) ||
		nla_put_string(message, MRC_A_PORT_NAME, plane->port_name) ||
		(!plane->port && nla_put_flag(message, MRC_A_PLANE_MISSING)) ||
		(plane->has_via && mrc_nla_put_address(message, MRC_A_PLANE_VIA, &plane->via)) ||
		nla_put_u8(message, MRC_A_PLANE_STATE, mrc_plane_state(plane)) ||
		nla_put_u8(message, MRC_A_PLANE_DRAINED, plane->drained) ||
		nla_put_u32(message, MRC_A_MTU, plane->port ? plane->port->mtu : 0) ||
		nla_put_u32(message, MRC_A_SPEED_MBPS, plane->speed_mbps) ||
		nla_put_u64_64bit(message, MRC_A_STATE_AGE_MS, mrc_plane_age_ms(plane),
				  MRC_A_PAD) ||
		mrc_nla_put_cpus(message, mrc_plane_cpus_mask(cpus)) ||
		(cpus->chosen && nla_put_flag(message, MRC_A_PLANE_CPUS_CHOSEN)) ||
		put_round_trips(message, plane->counters) ||
		put_counters(message, plane->counters, mrc_plane_counter_names, MRC_PLANE_COUNTERS);
	return mrc_dump_end(dump, overflowed);
}

static bool list_planes(struct mrc_dump *dump)
{
	unsigned long *index = &dump->cursor->index;

	for (; *index < MRC_MAX_PLANES; (*index)++) {
		const struct mrc_plane *plane = mrc_plane_at(&dump->device->net, *index);

		if (plane && !list_plane(dump, plane))
			return false;
	}
	return true;
}

int mrc_cmd_plane_get(struct sk_buff *message, struct netlink_callback *callback)
{
	return mrc_dump_devices(message, callback, list_planes, MRC_FOR_PODS_TOO);
}

/* The attributes of the masks follow that of the @base. */
static bool put_template(struct sk_buff *message, int base, const struct mrc_usid_template *usid)
{
	return mrc_nla_put_bits(message, base, &usid->base) ||
	       mrc_nla_put_bits(message, base + 1, &usid->plane_mask) ||
	       mrc_nla_put_bits(message, base + 2, &usid->uplink_mask) ||
	       mrc_nla_put_bits(message, base + 3, &usid->host_mask);
}

static bool list_route(struct mrc_dump *dump, const struct mrc_route *route)
{
	const struct mrc_usid_template *usid = &route->usid;
	struct sk_buff *message = dump->message;
	bool overflowed;

	overflowed = mrc_dump_begin(dump) ||
		     mrc_nla_put_prefix(message, &route->prefix) ||
		     put_template(message, MRC_A_ROUTE_BASE, usid) ||
		     (mrc_route_has_srh(route) &&
		      put_template(message, MRC_A_ROUTE_SRH_BASE, &route->srh)) ||
		     (route->roce && nla_put_flag(message, MRC_A_ROUTE_ROCE)) ||
		     nla_put_u32(message, MRC_A_ROUTE_UPLINKS, usid->uplinks);
	return mrc_dump_end(dump, overflowed);
}

static bool list_routes(struct mrc_dump *dump)
{
	unsigned long *id = &dump->cursor->index;
	const struct mrc_route *route;

	xa_for_each_start(&dump->device->net.routes.by_id, *id, route, *id)
		if (!list_route(dump, route))
			return false;
	return true;
}

int mrc_cmd_route_get(struct sk_buff *message, struct netlink_callback *callback)
{
	return mrc_dump_devices(message, callback, list_routes, MRC_FOR_HOST);
}
