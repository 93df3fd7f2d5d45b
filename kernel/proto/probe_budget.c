// SPDX-License-Identifier: GPL-2.0
#include "proto/probe_budget.h"

/* A small probe on the wire, under SRv6; and a full one, in small ones. */
#define PROBE_BITS		(165 * 8)
#define FULL_PROBE_COST		26

/* The share is so small because a shaper can let through far less than a port's speed. */
#define LINE_SHARE		16384
#define LEAST_RATE_KBPS		1000

/* In small probes. Enough to try each of a peer's paths at once. */
#define DEPTH			128

void mrc_probe_budget_set_rate(struct mrc_probe_budget *budget, u32 line_rate_mbps)
{
	u32 rate_kbps = max_t(u32, line_rate_mbps * 1000ULL / LINE_SHARE, LEAST_RATE_KBPS);

	WRITE_ONCE(budget->probe_ns, PROBE_BITS * 1000000 / rate_kbps);
}

static u64 cost_ns(const struct mrc_probe_budget *budget, u32 probes)
{
	return (u64)READ_ONCE(budget->probe_ns) * probes;
}

bool mrc_probe_budget_spend(struct mrc_probe_budget *budget, bool costly, bool urgent, u64 now_ns)
{
	u64 whole_ns = max_t(s64, atomic64_read(&budget->whole_ns), now_ns);

	if (whole_ns - now_ns >= cost_ns(budget, urgent ? DEPTH : DEPTH / 2))
		return false;
	atomic64_set(&budget->whole_ns, whole_ns + cost_ns(budget, costly ? FULL_PROBE_COST : 1));
	return true;
}

bool mrc_probe_budget_covers(const struct mrc_probe_budget *budget, u32 probes, u64 now_ns)
{
	u64 whole_ns = max_t(s64, atomic64_read(&budget->whole_ns), now_ns);

	return whole_ns - now_ns + cost_ns(budget, probes) <= cost_ns(budget, DEPTH);
}

void mrc_probe_budget_refund(struct mrc_probe_budget *budget, bool costly)
{
	u64 paid_ns = cost_ns(budget, costly ? FULL_PROBE_COST : 1);

	atomic64_sub(paid_ns - paid_ns / 8, &budget->whole_ns);
}
