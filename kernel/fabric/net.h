/* SPDX-License-Identifier: GPL-2.0 */
/* The network side of an mrc device: its netdev, and all that the operator has set on it. */
#ifndef MRC_FABRIC_NET_H
#define MRC_FABRIC_NET_H

#include <linux/hrtimer.h>
#include <linux/netdevice.h>
#include <linux/rhashtable-types.h>
#include <linux/xarray.h>
#include <net/rtnetlink.h>

#include "fabric/counters.h"
#include "fabric/events.h"
#include "fabric/mismatch.h"
#include "fabric/pods.h"
#include "fabric/settings.h"
#include "frame/address.h"
#include "proto/newcomers.h"
#include "proto/probe_budget.h"
#include "proto/wire.h"

/* Path MTUs are 256 << class. */
#define MRC_MTU_CLASSES		5

/* The most that a port's MTU must hold beyond an RDMA payload, or an IP packet. */
#define MRC_RDMA_OVERHEAD	(MRC_MAX_ENVELOPE_SIZE + MRC_MAX_DATA_HEADER_SIZE + MRC_ICRC_SIZE)
#define MRC_IP_OVERHEAD		(MRC_MAX_ENVELOPE_SIZE + MRC_BTH_SIZE + MRC_ICRC_SIZE)
#define MRC_MIN_PORT_MTU	(IPV6_MIN_MTU + MRC_IP_OVERHEAD)

/* Marks a frame that the device sends to itself, until the backlog has handed it back. */
#define MRC_ETH_P_LOCAL		ETH_P_802_EX1

struct mrc_route_table {
	struct rhashtable by_prefix;
	struct xarray by_id;		/* for listing */
	u32 roce_count;
	u32 with_length[129];		/* how many routes have each prefix length */
};

/* The senders that wait for room on a plane: see line.h. */
struct mrc_line {
	u16 full;			/* planes; these two may be read without @lock */
	u16 refusing;
	spinlock_t lock;		/* bottom halves off */
	struct list_head waiters;
	struct work_struct work;	/* calls them */
	struct hrtimer timer;		/* ends a pause */
	struct {
		atomic_t bytes ____cacheline_aligned_in_smp;
	} promised[MRC_MAX_PLANES];	/* here, since a job can outlive its plane */
};

/* The start of the netdev's private area. RTNL serialises all changes. */
struct mrc_net {
	struct net_device *netdev;
	u64 __percpu *counters;
	struct mrc_settings settings;
	union mrc_address link_local;	/* GID 0, which is ours even if the netdev lacks it */
	struct mrc_pods pods;

	/* Steps whenever planes, routes or settings change, outdating peers' views. */
	u32 generation;

	struct mrc_plane __rcu *planes[MRC_MAX_PLANES];
	struct mrc_plane *missing[MRC_MAX_PLANES];	/* those that wait for their port */
	u16 attached_planes;			/* a bit for each of both kinds */
	u16 up_planes[MRC_MTU_CLASSES];		/* likewise, by the payload that they can carry */
	u32 speed_mbps;
	u32 top_port_mbps;			/* never falls, so that a flap changes no paths */
	u32 rdma_mtu;				/* bytes */

	struct mrc_line line;
	struct mrc_probe_budget probe_budget;
	struct mrc_newcomers newcomers;
	struct mrc_route_table routes;
	struct list_head denials;
	u32 denial_count;
	struct xarray profiles;
	struct mrc_history history;
	struct mrc_mismatches mismatches;
	u64 departed[MRC_PLANE_COUNTERS];	/* what is counted in none of @planes */
	u32 plane_failures;			/* how often one that was up has gone down */
};

/* control/ fills it in. */
extern struct rtnl_link_ops mrc_link_ops;

/* NULL for any other kind of netdev. */
struct mrc_net *mrc_net_of(struct net_device *netdev);

/* The device of a pod's link, or NULL for any other netdev. Under RCU, as are the next two. */
struct mrc_net *mrc_net_beneath(struct net_device *link);

/* Which has @address: the device's netdev, a pod's link, or neither. */
struct net_device *mrc_net_link_of(const struct mrc_net *net, const union mrc_address *address);

static inline bool mrc_net_owns(const struct mrc_net *net, const union mrc_address *address)
{
	return mrc_net_link_of(net, address);
}

/* The most that all planes can carry together, in Mb/s; 0 if unknown. */
static inline u32 mrc_net_line_rate(const struct mrc_net *net)
{
	return READ_ONCE(net->settings.line_rate_mbps) ?: READ_ONCE(net->speed_mbps);
}

static inline void mrc_net_changed(struct mrc_net *net)
{
	/* Pairs with mrc_view_init(): a view of this generation sees the change. */
	smp_store_release(&net->generation, net->generation + 1);
}

static inline void mrc_count(const struct mrc_net *net, enum mrc_counter counter)
{
	this_cpu_inc(net->counters[counter]);
}

static inline void mrc_count_many(const struct mrc_net *net, enum mrc_counter counter, u32 count)
{
	this_cpu_add(net->counters[counter], count);
}

#endif
