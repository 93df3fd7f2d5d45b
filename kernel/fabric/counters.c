// SPDX-License-Identifier: GPL-2.0
#include "fabric/counters.h"

const char *const mrc_counter_names[MRC_COUNTERS] = {
#define MRC_DEVICE_COUNTER(id, name)	(name),
#define MRC_PLANE_COUNTER(id, name)
#include "fabric/counter_table.h"
};

const char *const mrc_plane_counter_names[MRC_PLANE_COUNTERS] = {
#define MRC_DEVICE_COUNTER(id, name)
#define MRC_PLANE_COUNTER(id, name)	(name),
#include "fabric/counter_table.h"
};

u64 __percpu *mrc_counters_alloc(unsigned int count)
{
	return __alloc_percpu(count * sizeof(u64), sizeof(u64));
}

u64 mrc_counter_sum(const u64 __percpu *counters, unsigned int index)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu_ptr(counters, cpu)[index]);
	return sum;
}
