// SPDX-License-Identifier: GPL-2.0
#include "proto/nscc_scale.h"
#include "proto/psn.h"

/* The standard's constants are for 100 Gb/s and 12 us. */
#define REFERENCE_BDP		150000
#define REFERENCE_DELAY_NS	12000

/* What the ports can send in this time, or as good as no limit if that is not known. */
static u64 line_bytes(const struct mrc_nscc_params *params, u64 duration_ns)
{
	if (!params->line_rate_mbps || !duration_ns)
		return U32_MAX;
	return div_u64(params->line_rate_mbps * min_t(u64, duration_ns, U32_MAX), 8000);
}

/* 1.5 bandwidth-delay products, with room for the hosts' own delays and for several SACKs. */
static u32 ceiling(const struct mrc_nscc_params *params, const struct mrc_nscc_fabric *fabric,
		   u64 rtt_ns)
{
	u64 span_ns = rtt_ns ? rtt_ns + max_t(u64, rtt_ns / 2, 2ULL * fabric->jitter_ns) : 0;
	u64 bytes = max_t(u64, line_bytes(params, span_ns),
			  MRC_NSCC_FIRST_PACKETS * fabric->packet_size);

	return clamp_t(u32, mrc_nscc_setting(params->max_window, bytes), fabric->packet_size,
		       MRC_WINDOW_PACKETS * fabric->packet_size);
}

/*
 * The standard ties the target to the base round trip. But a latecomer measures that
 * behind the others' queue, and would starve them. Marks expose this. Where there
 * are none, the target is rather a backlog of so many packets for each peer, as in
 * TCP Vegas. Slow links need that much anyway, to keep every plane busy.
 */
static u32 target(const struct mrc_nscc_params *params, const struct mrc_nscc_fabric *fabric,
		  u32 rtt_ns)
{
	u32 share_ns = fabric->marks || fabric->trims ? rtt_ns - rtt_ns / 4 : rtt_ns;

	if (fabric->backlog_ns && !fabric->marks && !params->base_rtt_ns)
		share_ns = max(rtt_ns / 8, min_t(u32, share_ns, REFERENCE_DELAY_NS));
	return clamp_t(u32, mrc_nscc_setting(params->target_delay_ns,
					     max3(share_ns, fabric->jitter_ns, fabric->backlog_ns)),
		       1, MRC_MAX_RTT_NS);
}

/*
 * The bandwidth-delay product that growth is scaled to. A port's speed can be a
 * hundred times what the CPU or a shaper lets through, so the window has a say.
 * By its square root only, for a small flow must gain on a large one.
 */
static u64 growth_bdp(const struct mrc_nscc_scale *scale, const struct mrc_nscc_params *params,
		      u32 window)
{
	if (params->max_window)
		return scale->max_window * 2ULL / 3;
	return min_t(u64, line_bytes(params, scale->base_rtt_ns),
		     int_sqrt64((u64)MRC_NSCC_PIVOT_BYTES * window));
}

void mrc_nscc_rescale(struct mrc_nscc_scale *scale, const struct mrc_nscc_params *params,
		      const struct mrc_nscc_fabric *fabric, u32 measured_rtt_ns, u32 window)
{
	u64 bdp, unit;

	scale->base_rtt_ns = min(mrc_nscc_setting(params->base_rtt_ns, measured_rtt_ns),
				 MRC_MAX_RTT_NS);
	scale->target_ns = target(params, fabric, scale->base_rtt_ns);
	scale->max_window = ceiling(params, fabric, scale->base_rtt_ns);
	/* What a SACK releases is sent at once, and should not queue for over half the target. */
	scale->sacks = clamp_t(u32, 2 * scale->base_rtt_ns / scale->target_ns + 1, 4, 64);

	bdp = growth_bdp(scale, params, min(window, scale->max_window));
	unit = div_u64(bdp * fabric->packet_size, REFERENCE_BDP);
	/* The standard lets this gain rise with the target, which at long round trips floods. */
	scale->proportional = div_u64(4 * unit * min_t(u32, scale->target_ns, REFERENCE_DELAY_NS),
				      REFERENCE_DELAY_NS);
	scale->fair_increase = mrc_nscc_setting(params->fair_increase, 5 * unit);
	scale->eta = mrc_nscc_setting(params->eta, div_u64(3 * unit, 20));
	scale->fast_scale = mrc_nscc_setting(params->fast_scale,
					     min_t(u64, MRC_NSCC_ONE,
						   div_u64(bdp * MRC_NSCC_ONE / 4, REFERENCE_BDP)));
}
