// SPDX-License-Identifier: GPL-2.0
#include <linux/rtnetlink.h>
#include <linux/sched/isolation.h>

#include "fabric/plane_cpus.h"

/* A virtio port's device has no node of its own, but the PCI device above it has. */
static int node_of(const struct net_device *port)
{
	struct device *device = port ? port->dev.parent : NULL;

	while (device && dev_to_node(device) == NUMA_NO_NODE)
		device = device->parent;
	return device ? dev_to_node(device) : NUMA_NO_NODE;
}

static void choose_near(struct cpumask *mask, const struct net_device *port)
{
	int node = node_of(port), cpu;

	/* In newer kernels, cpusets replace a housekeeping mask under RCU. */
	rcu_read_lock();
	cpumask_and(mask, housekeeping_cpumask(HK_TYPE_DOMAIN), housekeeping_cpumask(HK_TYPE_WQ));
	rcu_read_unlock();
	if (node == NUMA_NO_NODE || !cpumask_intersects(mask, cpumask_of_node(node)))
		return;
	/* The node's own mask lacks its offline CPUs, which may come online later. */
	for_each_possible_cpu(cpu)
		if (cpu_to_node(cpu) != node)
			__cpumask_clear_cpu(cpu, mask);
}

int mrc_plane_cpus_set(struct mrc_plane_cpus __rcu **place, const struct net_device *port,
		       const struct cpumask *chosen)
{
	struct mrc_plane_cpus *cpus = kzalloc(sizeof(*cpus) + cpumask_size(), GFP_KERNEL);

	if (!cpus)
		return -ENOMEM;
	cpus->chosen = chosen;
	if (chosen)
		cpumask_copy(to_cpumask(cpus->bits), chosen);
	else
		choose_near(to_cpumask(cpus->bits), port);
	cpus = rcu_replace_pointer(*place, cpus, lockdep_rtnl_is_held());
	if (cpus)
		kfree_rcu(cpus, rcu);
	return 0;
}
