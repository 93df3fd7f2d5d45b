// SPDX-License-Identifier: GPL-2.0
#include "fabric/settings.h"
#include "proto/wire.h"

#define MILLION		1000000

const struct mrc_settings mrc_default_settings = {
#define MRC_SETTING(attribute, member, least, most, initial)	.member = (initial),
#define MRC_CC_SETTING(attribute, member, most, unit)
#include "fabric/setting_table.h"
};

static u32 fraction(u32 millionths)
{
	return div_u64((u64)millionths * MRC_NSCC_ONE, MILLION);
}

struct mrc_nscc_params mrc_nscc_params_of(const struct mrc_cc_config *cc, u32 line_rate_mbps)
{
	return (struct mrc_nscc_params){
		.line_rate_mbps = line_rate_mbps,
		.base_rtt_ns = READ_ONCE(cc->base_rtt_ns),
		.target_delay_ns = READ_ONCE(cc->target_delay_ns),
		.max_window = READ_ONCE(cc->max_window),
		.fair_increase = READ_ONCE(cc->fair_increase),
		.fast_scale = fraction(READ_ONCE(cc->fast_scale)),
		.eta = READ_ONCE(cc->eta),
		.gamma = fraction(READ_ONCE(cc->gamma)),
		.min_decrease_factor = fraction(READ_ONCE(cc->min_decrease_factor)),
		.adapt_gate = READ_ONCE(cc->adapt_gate),
		.adapt_delay_ns = READ_ONCE(cc->adapt_delay_ns),
		.adjust_bytes = READ_ONCE(cc->adjust_bytes),
		.adjust_period_ns = READ_ONCE(cc->adjust_period_ns),
		.in_software = MRC_IN_SOFTWARE,
		.no_quick_adapt = READ_ONCE(cc->no_quick_adapt),
	};
}

bool mrc_cc_config_valid(const struct mrc_cc_config *cc)
{
	return cc->fast_scale <= 8 * MILLION && cc->gamma <= MILLION &&
	       cc->min_decrease_factor <= MILLION && cc->adapt_gate <= 31 &&
	       cc->no_quick_adapt <= 1 && cc->base_rtt_ns <= MRC_MAX_RTT_NS &&
	       cc->target_delay_ns <= MRC_MAX_RTT_NS;
}
