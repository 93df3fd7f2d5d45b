/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a device may spend on path probes. Overload loses packets, and each loss asks for a probe,
 * so without a bound the probes would feed the overload that caused them. An answer pays back 7/8
 * of its probe. So only so many are ever under way, and all take a small share of the line.
 *
 * All peers share it. It needs no lock: a race miscounts one probe.
 */
#ifndef MRC_PROTO_PROBE_BUDGET_H
#define MRC_PROTO_PROBE_BUDGET_H

#include "proto/base.h"

struct mrc_probe_budget {
	atomic64_t whole_ns;	/* when all that was spent will have been made up */
	u32 probe_ns;		/* how long that takes for a small probe */
};

/* Before any other call, and whenever the planes' summed speed changes. 0 means unknown. */
void mrc_probe_budget_set_rate(struct mrc_probe_budget *budget, u32 line_rate_mbps);

/*
 * Returns whether it could pay. A @costly probe counts as a full-size one. One that is not @urgent
 * leaves half for those that are.
 */
bool mrc_probe_budget_spend(struct mrc_probe_budget *budget, bool costly, bool urgent, u64 now_ns);

/* Whether it could pay for so many urgent small probes now. */
bool mrc_probe_budget_covers(const struct mrc_probe_budget *budget, u32 probes, u64 now_ns);

void mrc_probe_budget_refund(struct mrc_probe_budget *budget, bool costly);

#endif
