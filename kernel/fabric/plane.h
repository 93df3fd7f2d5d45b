/* SPDX-License-Identifier: GPL-2.0 */
/* Planes: the Ethernet ports under a device. Changed under RTNL, read under RCU. */
#ifndef MRC_FABRIC_PLANE_H
#define MRC_FABRIC_PLANE_H

#include "fabric/net.h"
#include "fabric/plane_cpus.h"

/* The port MTU assumed while a device has no plane, and can only talk to itself. */
#define MRC_PLANELESS_MTU	9000

/* How full a plane is: see line.h. */
struct mrc_gate {
	struct socket *socket;		/* owns its unsent frames; its send buffer is the limit */
	struct wait_queue_entry watcher; /* on the socket, while the plane is full */
	atomic64_t filled_ns;		/* 0 unless the line waits for it to drain */
	u64 moved_ns;			/* when it last filled or had room; any CPU writes it */
	u64 paused_until_ns;		/* under the line's lock */
	u32 refusals;			/* in a row; a lost update only shifts a pause */
};

struct mrc_plane {
	struct mrc_net *net;
	struct net_device *port;	/* NULL while it is missing */
	char port_name[IFNAMSIZ];	/* by which that is known when it returns */
	netdevice_tracker port_tracker;
	u64 __percpu *counters;
	struct mrc_plane_cpus __rcu *cpus;
	union mrc_address via;		/* if has_via */
	bool has_via;
	bool drained;
	bool on_trial;			/* its port has returned, and has not been up since */
	bool met_node;			/* since it came up; written without a lock */
	unsigned long doubted;		/* jiffies: when it last asked for a silent neighbour */
	bool gave_mac;			/* to the device, and would do so again */
	u8 index;
	u32 speed_mbps;			/* 0 if unknown */
	enum mrc_plane_state told_state; /* in its latest event */
	u64 since_ns;
	unsigned int latest_cpu;	/* that a lane was chosen from; any CPU writes it */
	struct mrc_gate gate;
};

/* A negative @index takes the lowest free one. @via may be NULL. Returns an ERR_PTR on failure. */
struct mrc_plane *mrc_plane_create(struct mrc_net *net, int index, const union mrc_address *via,
				   struct netlink_ext_ack *extack);
void mrc_plane_free(struct mrc_plane *plane);

/* Of a plane that is not published. */
int mrc_plane_hold_port(struct mrc_plane *plane, struct net_device *port);
void mrc_plane_put_port(struct mrc_plane *plane);

/*
 * Each is followed by mrc_planes_update(). A plane needs its port from the first until a grace
 * period after the second. It is then among the missing ones if it @stays.
 */
void mrc_plane_publish(struct mrc_plane *plane);
void mrc_plane_withdraw(struct mrc_plane *plane, bool stays);

/* Under RTNL: published or missing; or NULL. */
static inline struct mrc_plane *mrc_plane_at(const struct mrc_net *net, unsigned int index)
{
	return rtnl_dereference(net->planes[index]) ?: net->missing[index];
}

/* Of all the planes that the device has had. Under RCU. */
u64 mrc_planes_total(const struct mrc_net *net, enum mrc_plane_counter counter);

enum mrc_plane_state mrc_plane_state(const struct mrc_plane *plane);

/* How long it has been in that state. */
static inline u64 mrc_plane_age_ms(const struct mrc_plane *plane)
{
	return div_u64(ktime_get_ns() - plane->since_ns, NSEC_PER_MSEC);
}

/*
 * Derives the device's usable planes, speed and MTUs, and returns whether the first have changed.
 * It calls no port's driver.
 */
bool mrc_planes_update(struct mrc_net *net);

#endif
