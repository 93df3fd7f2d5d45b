// SPDX-License-Identifier: GPL-2.0
#include "proto/pacer.h"

#define ONE			1024
#define ALPHA_GAIN		16
#define RECOVERY_STEPS		5
#define LEAST_KBPS		1000U
#define ASSUMED_LINE_MBPS	100000U
#define TOP_LINE_MBPS		2000000U

/* A step up waits for enough data to have met any mark, which takes long on a slow link. */
#define STEP_BYTES		65536
#define SHORTEST_STEP_NS	300000
#define LONGEST_STEP_NS		10000000

/* A timer that fires this late costs no rate. */
#define CREDIT_NS		50000

void mrc_pacer_notify(struct mrc_pacer *pacer, u32 line_mbps, u64 now_ns)
{
	if (!pacer->rate_kbps) {
		pacer->line_kbps = 1000 * min(line_mbps ? line_mbps : ASSUMED_LINE_MBPS, TOP_LINE_MBPS);
		pacer->rate_kbps = pacer->line_kbps;
		pacer->alpha = ONE;
	} else if (!pacer->steps && now_ns - pacer->changed_ns < MRC_NOTIFY_INTERVAL_NS) {
		return;
	}
	pacer->target_kbps = pacer->rate_kbps;
	pacer->rate_kbps -= (u64)pacer->rate_kbps * pacer->alpha / (2 * ONE);
	pacer->rate_kbps = max(pacer->rate_kbps, LEAST_KBPS);
	pacer->alpha += (ONE - pacer->alpha) / ALPHA_GAIN;
	pacer->steps = 0;
	pacer->bytes = 0;
	pacer->changed_ns = now_ns;
}

static void step_up(struct mrc_pacer *pacer, u64 now_ns)
{
	if (pacer->steps < RECOVERY_STEPS)
		pacer->steps++;
	else
		pacer->target_kbps += pacer->target_kbps / 64 + LEAST_KBPS / 2;
	pacer->rate_kbps += (pacer->target_kbps - pacer->rate_kbps) / 2;
	pacer->alpha -= pacer->alpha / ALPHA_GAIN;
	pacer->bytes = 0;
	pacer->changed_ns = now_ns;
	if (pacer->rate_kbps >= pacer->line_kbps)
		pacer->rate_kbps = 0;
}

void mrc_pacer_sent(struct mrc_pacer *pacer, u32 bytes, u64 now_ns)
{
	u64 age_ns = now_ns - pacer->changed_ns;

	if (!pacer->rate_kbps)
		return;
	pacer->ready_ns = max(pacer->ready_ns, now_ns - CREDIT_NS) +
			  div_u64((u64)bytes * 8000000, pacer->rate_kbps);
	pacer->bytes += bytes;
	if (age_ns >= (pacer->bytes >= STEP_BYTES ? SHORTEST_STEP_NS : LONGEST_STEP_NS))
		step_up(pacer, now_ns);
}
