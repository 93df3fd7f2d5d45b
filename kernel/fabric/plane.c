// SPDX-License-Identifier: GPL-2.0
#include "fabric/plane.h"
#include "fabric/routes.h"
#include "fabric/trace.h"

/* A frame must fit in an IP length, and in the fragments of one skb. */
#define MAX_USED_PORT_MTU	16384

enum mrc_plane_state mrc_plane_state(const struct mrc_plane *plane)
{
	const struct net_device *port = plane->port;

	if (!port || !netif_running(port) || !netif_carrier_ok(port) || port->mtu < MRC_MIN_PORT_MTU)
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
	if (state == MRC_PLANE_DOWN) {
		WRITE_ONCE(plane->met_node, false);
		if (plane->told_state != MRC_PLANE_REMOVED)
			WRITE_ONCE(plane->net->plane_failures, plane->net->plane_failures + 1);
	}
	plane->told_state = state;
	plane->since_ns = ktime_get_ns();
	strscpy(event.plane.port, plane->port_name, sizeof(event.plane.port));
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

		if (mrc_plane_at(net, index))
			attached |= BIT(index);
		if (!plane)
			continue;
		note_state(plane, mrc_plane_state(plane));
		/* A port that returns has its driver's MTU until it is set up. */
		plane->on_trial &= !netif_running(plane->port);
		if (plane->port->mtu >= MRC_MIN_PORT_MTU && !plane->on_trial)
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
	if (port_mtu != UINT_MAX || !attached)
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

struct mrc_plane *mrc_plane_create(struct mrc_net *net, int index, const union mrc_address *via,
				   struct netlink_ext_ack *extack)
{
	struct mrc_plane *plane;

	index = choose_index(net, index, extack);
	if (index < 0)
		return ERR_PTR(index);
	plane = kzalloc(sizeof(*plane), GFP_KERNEL);
	if (!plane)
		return ERR_PTR(-ENOMEM);
	plane->counters = mrc_counters_alloc(MRC_PLANE_ALL_COUNTERS);
	if (!plane->counters) {
		kfree(plane);
		return ERR_PTR(-ENOMEM);
	}
	plane->net = net;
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
	free_percpu(plane->counters);
	kfree(rcu_access_pointer(plane->cpus));
	kfree(plane);
}

int mrc_plane_hold_port(struct mrc_plane *plane, struct net_device *port)
{
	const struct mrc_plane_cpus *cpus = rtnl_dereference(plane->cpus);

	if ((!cpus || !cpus->chosen) && mrc_plane_cpus_set(&plane->cpus, port, NULL))
		return -ENOMEM;
	netdev_hold(port, &plane->port_tracker, GFP_KERNEL);
	plane->port = port;
	strscpy(plane->port_name, port->name, sizeof(plane->port_name));
	return 0;
}

void mrc_plane_put_port(struct mrc_plane *plane)
{
	netdev_put(plane->port, &plane->port_tracker);
	plane->port = NULL;
	plane->speed_mbps = 0;
}

static void count_as_departed(const struct mrc_plane *plane, s64 sign)
{
	u64 *departed = plane->net->departed;
	unsigned int i;

	for (i = 0; i < MRC_PLANE_COUNTERS; i++)
		WRITE_ONCE(departed[i], departed[i] + sign * mrc_counter_sum(plane->counters, i));
}

void mrc_plane_publish(struct mrc_plane *plane)
{
	plane->net->missing[plane->index] = NULL;
	count_as_departed(plane, -1);
	rcu_assign_pointer(plane->net->planes[plane->index], plane);
}

void mrc_plane_withdraw(struct mrc_plane *plane, bool stays)
{
	note_state(plane, stays ? MRC_PLANE_DOWN : MRC_PLANE_REMOVED);
	if (plane->port)
		count_as_departed(plane, 1);
	RCU_INIT_POINTER(plane->net->planes[plane->index], NULL);
	plane->net->missing[plane->index] = stays ? plane : NULL;
}

u64 mrc_planes_total(const struct mrc_net *net, enum mrc_plane_counter counter)
{
	u64 total = READ_ONCE(net->departed[counter]);
	unsigned int index;

	for (index = 0; index < MRC_MAX_PLANES; index++) {
		const struct mrc_plane *plane = rcu_dereference(net->planes[index]);

		if (plane)
			total += mrc_counter_sum(plane->counters, counter);
	}
	return total;
}
