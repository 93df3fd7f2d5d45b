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
