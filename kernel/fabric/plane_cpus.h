/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs that may build a plane's frames. Replaced under RTNL, read under RCU. */
#ifndef MRC_FABRIC_PLANE_CPUS_H
#define MRC_FABRIC_PLANE_CPUS_H

#include <linux/netdevice.h>

/* Some of them may be offline. */
struct mrc_plane_cpus {
	struct rcu_head rcu;
	bool chosen;		/* by the operator */
	unsigned long bits[];	/* a struct cpumask */
};

static inline const struct cpumask *mrc_plane_cpus_mask(const struct mrc_plane_cpus *cpus)
{
	return to_cpumask(cpus->bits);
}

/* A NULL @chosen stands for the housekeeping CPUs of the port's NUMA node, if there is a port. */
int mrc_plane_cpus_set(struct mrc_plane_cpus __rcu **place, const struct net_device *port,
		       const struct cpumask *chosen);

#endif
