// SPDX-License-Identifier: GPL-2.0
#include "control/settings.h"
#include "mrc_netlink.h"

static const struct setting {
	u16 attribute;
	u16 offset;
} all_settings[] = {
	{ MRC_A_DEV_UDP_PORT, offsetof(struct mrc_settings, udp_port) },
	{ MRC_A_DEV_BURST, offsetof(struct mrc_settings, burst) },
	{ MRC_A_DEV_PATHS, offsetof(struct mrc_settings, paths) },
	{ MRC_A_DEV_BASE_RTT_US, offsetof(struct mrc_settings, base_rtt_us) },
	{ MRC_A_DEV_DSCP_DATA, offsetof(struct mrc_settings, dscp_data) },
	{ MRC_A_DEV_DSCP_RESEND, offsetof(struct mrc_settings, dscp_resend) },
	{ MRC_A_DEV_DSCP_CONTROL, offsetof(struct mrc_settings, dscp_control) },
	{ MRC_A_DEV_DSCP_TRIMMED, offsetof(struct mrc_settings, dscp_trimmed) },
	{ MRC_A_DEV_DSCP_TRIMMED_LAST_HOP, offsetof(struct mrc_settings, dscp_trimmed_last_hop) },
	{ MRC_A_DEV_TIMESTAMPS, offsetof(struct mrc_settings, timestamps) },
	{ MRC_A_DEV_QUICK_ADAPT, offsetof(struct mrc_settings, quick_adapt) },
	{ MRC_A_DEV_LINE_RATE_MBPS, offsetof(struct mrc_settings, line_rate_mbps) },
	{ MRC_A_DEV_TARGET_DELAY_US, offsetof(struct mrc_settings, target_delay_us) },
	{ MRC_A_DEV_MAX_WINDOW, offsetof(struct mrc_settings, max_window) },
	{ MRC_A_DEV_FAIR_INCREASE, offsetof(struct mrc_settings, fair_increase) },
	{ MRC_A_DEV_ETA, offsetof(struct mrc_settings, eta) },
	{ MRC_A_DEV_ADJUST_BYTES, offsetof(struct mrc_settings, adjust_bytes) },
	{ MRC_A_DEV_ADJUST_PERIOD_US, offsetof(struct mrc_settings, adjust_period_us) },
	{ MRC_A_DEV_FAST_SCALE, offsetof(struct mrc_settings, fast_scale) },
	{ MRC_A_DEV_GAMMA, offsetof(struct mrc_settings, gamma) },
	{ MRC_A_DEV_MIN_DECREASE_FACTOR, offsetof(struct mrc_settings, min_decrease_factor) },
	{ MRC_A_DEV_ADAPT_GATE, offsetof(struct mrc_settings, adapt_gate) },
	{ MRC_A_DEV_ADAPT_DELAY_US, offsetof(struct mrc_settings, adapt_delay_us) },
};

void mrc_settings_read(struct mrc_settings *settings, struct nlattr *const *attributes)
{
	const struct setting *setting;

	for (setting = all_settings; setting < all_settings + ARRAY_SIZE(all_settings); setting++) {
		u32 *value = (void *)settings + setting->offset;

		if (attributes[setting->attribute])
			WRITE_ONCE(*value, nla_get_u32(attributes[setting->attribute]));
	}
}

int mrc_settings_put(struct sk_buff *message, const struct mrc_settings *settings)
{
	const struct setting *setting;

	for (setting = all_settings; setting < all_settings + ARRAY_SIZE(all_settings); setting++) {
		const u32 *value = (const void *)settings + setting->offset;

		if (nla_put_u32(message, setting->attribute, *value))
			return -EMSGSIZE;
	}
	return 0;
}
