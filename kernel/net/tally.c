// SPDX-License-Identifier: GPL-2.0
#include "net/tally.h"

static_assert(MRC_MAX_RTT_NS <= MRC_RTT_FIRST_BOUND_NS << (MRC_RTT_BUCKETS - 1));

static void count_round_trip(const struct mrc_plane *plane, u32 rtt_ns)
{
	unsigned int bucket = fls((rtt_ns - 1) / MRC_RTT_FIRST_BOUND_NS);

	this_cpu_inc(plane->counters[MRC_PLANE_RTT_BUCKET(bucket)]);
	this_cpu_add(plane->counters[MRC_PLANE_RTT_SUM], rtt_ns);
}

void mrc_tally_findings(const struct mrc_net *net, const struct mrc_findings *findings)
{
	const struct mrc_plane *plane = rcu_dereference(net->planes[findings->timed_plane]);
	unsigned int index;

	if (findings->rtt_ns && plane)
		count_round_trip(plane, findings->rtt_ns);
	if (likely(!findings->blamed_count))
		return;
	for (index = 0; index < MRC_MAX_PLANES; index++) {
		plane = rcu_dereference(net->planes[index]);
		if (plane)
			this_cpu_add(plane->counters[MRC_PLANE_LOST], findings->lost[index]);
	}
}
