// SPDX-License-Identifier: GPL-2.0
#include "fabric/plane.h"
#include "fabric/routes.h"
#include "fabric/trace.h"

/* A frame must fit in an IP length, and in the fragments of one skb. */
#define MAX_USED_PORT_MTU	16384

enum mrc_plane_state mrc_plane_state(const struct mrc_plane *plane)
{
	const struct net_device *port = plane->port;

	if (!netif_running(port) || !netif_carrier_ok(port) || port->mtu < MRC_MIN_PORT_MTU)
		return MRC_PLANE_DOWN;
	return plane->drained ? MRC_PLANE_DRAINED : MRC_PLANE_UP;
}

static void note_state(struct mrc_plane *plane, enum mrc_plane_state state)
{
	struct mrc_event event = {
		.kind = MRC_EVENT_PLANE,
		.plane = { .index = plane->index, .state = state },
	};

	if (state == plane->told_state)
		return;
	plane->told_state = state;
	plane->since_ns = ktime_get_ns();
	strscpy(event.plane.port, plane->port->name, sizeof(event.plane.port));
	trace_mrc_plane_state(plane->net, &event.plane);
	mrc_history_record(&plane->net->history, &event);
}

/* The netdev's MTU follows the ports, unless the operator has chosen a lower one. */
static void set_mtus(struct mrc_net *net, unsigned int port_mtu)
{
	unsigned int max_mtu = round_down(port_mtu - MRC_IP_OVERHEAD, 4);
	struct net_device *netdev = net->netdev;
	bool follows = netdev->mtu == netdev->max_mtu || netdev->mtu > max_mtu;

	WRITE_ONCE(net->rdma_mtu,
		   min_t(u32, rounddown_pow_of_two(port_mtu - MRC_RDMA_OVERHEAD), MRC_MAX_PAYLOAD));
	netdev->max_mtu = max_mtu;
	if (follows && netdev->reg_state == NETREG_REGISTERED)
		dev_set_mtu(netdev, max_mtu);
}

bool mrc_planes_update(struct mrc_net *net)
{
	unsigned int port_mtu = UINT_MAX, speed_mbps = 0, index, class;
	u16 attached = 0, were_up = net->up_planes[0], up[MRC_MTU_CLASSES] = {};

	for (index = 0; index < MRC_MAX_PLANES; index++) {
		struct mrc_plane *plane = rtnl_dereference(net->planes[index]);

		if (!plane)
			continue;
		attached |= BIT(index);
		note_state(plane, mrc_plane_state(plane));
		if (plane->port->mtu >= MRC_MIN_PORT_MTU)
			port_mtu =
				min3(port_mtu, plane->port->mtu, (unsigned int)MAX_USED_PORT_MTU);
		if (mrc_plane_state(plane) != MRC_PLANE_UP)
			continue;
		speed_mbps += plane->speed_mbps;
		WRITE_ONCE(net->top_port_mbps, max(net->top_port_mbps, plane->speed_mbps));
		for (class = 0; class < MRC_MTU_CLASSES; class++)
			if (plane->port->mtu >= (256 << class) + MRC_RDMA_OVERHEAD)
				up[class] |= BIT(index);
	}

	WRITE_ONCE(net->attached_planes, attached);
	for (class = 0; class < MRC_MTU_CLASSES; class++)
		WRITE_ONCE(net->up_planes[class], up[class]);
	WRITE_ONCE(net->speed_mbps, speed_mbps);
	mrc_probe_budget_set_rate(&net->probe_budget, speed_mbps);
	set_mtus(net, port_mtu == UINT_MAX ? MRC_PLANELESS_MTU : port_mtu);
	mrc_net_changed(net);
	return up[0] != were_up;
}

static int choose_index(struct mrc_net *net, int index, struct netlink_ext_ack *extack)
{
	if (net->attached_planes == GENMASK(MRC_MAX_PLANES - 1, 0)) {
		NL_SET_ERR_MSG(extack, "the device already has 16 planes, the most it can have");
		return -ENOSPC;
	}
	if (index < 0)
		index = ffz(net->attached_planes);
	if (net->attached_planes & BIT(index)) {
		NL_SET_ERR_MSG(extack, "the plane index is in use");
		return -EEXIST;
	}
	if (!mrc_routes_hold_plane(net, index)) {
		NL_SET_ERR_MSG(extack,
			       "a route's plane field is too narrow for this index: widen it first");
		return -ERANGE;
	}
	return index;
}

struct mrc_plane *mrc_plane_create(struct mrc_net *net, struct net_device *port, int index,
				   const union mrc_address *via, struct netlink_ext_ack *extack)
{
	struct mrc_plane *plane;

	index = choose_index(net, index, extack);
	if (index < 0)
		return ERR_PTR(index);
	plane = kzalloc(sizeof(*plane), GFP_KERNEL);
	if (!plane)
		return ERR_PTR(-ENOMEM);
	plane->counters = mrc_counters_alloc(MRC_PLANE_ALL_COUNTERS);
	plane->net = net;
	plane->port = port;
	netdev_hold(port, &plane->port_tracker, GFP_KERNEL);
	if (!plane->counters || mrc_plane_cpus_set(&plane->cpus, port, NULL)) {
		mrc_plane_free(plane);
		return ERR_PTR(-ENOMEM);
	}
	plane->index = index;
	plane->latest_cpu = index % nr_cpu_ids;
	plane->told_state = MRC_PLANE_REMOVED;
	plane->has_via = via;
	if (via)
		plane->via = *via;
	return plane;
}

void mrc_plane_free(struct mrc_plane *plane)
{
	netdev_put(plane->port, &plane->port_tracker);
	free_percpu(plane->counters);
	kfree(rcu_access_pointer(plane->cpus));
	kfree(plane);
}

void mrc_plane_publish(struct mrc_plane *plane)
{
	rcu_assign_pointer(plane->net->planes[plane->index], plane);
}

void mrc_plane_withdraw(struct mrc_plane *plane)
{
	note_state(plane, MRC_PLANE_REMOVED);
	RCU_INIT_POINTER(plane->net->planes[plane->index], NULL);
}
