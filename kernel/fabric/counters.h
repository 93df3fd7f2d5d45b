/* SPDX-License-Identifier: GPL-2.0 */
/* Counters, which are kept for each CPU. counter_table.h lists them. */
#ifndef MRC_FABRIC_COUNTERS_H
#define MRC_FABRIC_COUNTERS_H

#include <linux/percpu.h>
#include <linux/types.h>

#include "mrc_netlink.h"

enum mrc_counter {
#define MRC_DEVICE_COUNTER(id, name)	id,
#define MRC_PLANE_COUNTER(id, name)
#include "fabric/counter_table.h"
	MRC_COUNTERS
};

enum mrc_plane_counter {
#define MRC_DEVICE_COUNTER(id, name)
#define MRC_PLANE_COUNTER(id, name)	id,
#include "fabric/counter_table.h"
	MRC_PLANE_COUNTERS
};

/* After a plane's named counters come its histogram's buckets, and their sum in nanoseconds. */
#define MRC_PLANE_RTT_BUCKET(bucket)	(MRC_PLANE_COUNTERS + (bucket))
#define MRC_PLANE_RTT_SUM		MRC_PLANE_RTT_BUCKET(MRC_RTT_BUCKETS)
#define MRC_PLANE_ALL_COUNTERS		(MRC_PLANE_RTT_SUM + 1)

extern const char *const mrc_counter_names[MRC_COUNTERS];
extern const char *const mrc_plane_counter_names[MRC_PLANE_COUNTERS];

u64 __percpu *mrc_counters_alloc(unsigned int count);
u64 mrc_counter_sum(const u64 __percpu *counters, unsigned int index);

#endif
