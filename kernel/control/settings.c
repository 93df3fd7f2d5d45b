// SPDX-License-Identifier: GPL-2.0
#include "control/settings.h"
#include "mrc_netlink.h"

static const struct setting {
	u16 attribute;
	u16 offset;
	u16 unit;
} all_settings[] = {
#define MRC_SETTING(attribute, member, least, most, initial) \
	{ attribute, offsetof(struct mrc_settings, member), 1 },
#define MRC_CC_SETTING(attribute, member, most, unit) \
	{ attribute, offsetof(struct mrc_settings, cc.member), unit },
#include "fabric/setting_table.h"
};

static u32 from_attribute(const struct setting *setting, const struct nlattr *attribute)
{
	u32 value = nla_get_u32(attribute);

	return setting->unit == MRC_UNIT_NEGATED ? !value : value * setting->unit;
}

static u32 for_attribute(const struct setting *setting, u32 value)
{
	return setting->unit == MRC_UNIT_NEGATED ? !value : value / setting->unit;
}

void mrc_settings_read(struct mrc_settings *settings, struct nlattr *const *attributes)
{
	const struct setting *setting;

	for (setting = all_settings; setting < all_settings + ARRAY_SIZE(all_settings); setting++) {
		u32 *value = (void *)settings + setting->offset;

		if (attributes[setting->attribute])
			WRITE_ONCE(*value, from_attribute(setting, attributes[setting->attribute]));
	}
}

int mrc_settings_put(struct sk_buff *message, const struct mrc_settings *settings)
{
	const struct setting *setting;

	for (setting = all_settings; setting < all_settings + ARRAY_SIZE(all_settings); setting++) {
		const u32 *value = (const void *)settings + setting->offset;

		if (nla_put_u32(message, setting->attribute, for_attribute(setting, *value)))
			return -EMSGSIZE;
	}
	return 0;
}
