/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes need of the paths' life cycle. Others use paths.h. */
#ifndef MRC_PROTO_HEALTH_H
#define MRC_PROTO_HEALTH_H

#include "proto/paths.h"

#define PROBES_TO_CONDEMN	3
#define CHECK_INTERVAL_NS	100000000ULL

static inline u64 last_heard_ns(const struct mrc_paths *paths)
{
	return max(paths->answered_ns, READ_ONCE(paths->load.sampled_ns));
}

static inline void wake_at(struct mrc_paths *paths, u64 due_ns)
{
	if (due_ns && (!paths->due_ns || due_ns < paths->due_ns))
		paths->due_ns = due_ns;
}

static inline void set_due(struct mrc_paths *paths, struct mrc_path *path, u64 due_ns)
{
	path->due_ns = max_t(u64, due_ns, 1);
	wake_at(paths, path->due_ns);
}

/* Returns whether the miss counts against the plane. */
bool mrc_health_probe_missed(struct mrc_paths *paths, unsigned int index, u64 now_ns);

void mrc_health_strike(struct mrc_paths *paths, unsigned int plane, u64 now_ns);

/* Acts on the planes that have gone down or come up, at either end. */
void mrc_health_follow_ports(struct mrc_paths *paths, u64 now_ns);

#endif
