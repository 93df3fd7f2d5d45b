/* SPDX-License-Identifier: GPL-2.0 */
/* What an operator may set on a device, and what the protocol makes of it. */
#ifndef MRC_FABRIC_SETTINGS_H
#define MRC_FABRIC_SETTINGS_H

#include "mrc_profile.h"
#include "proto/defaults.h"
#include "proto/nscc_scale.h"

#define MRC_MAX_DSCP		63

/* In place of a unit: the member is a flag that says the opposite of its attribute. */
#define MRC_UNIT_NEGATED	0

/* Written under RTNL, and read with READ_ONCE(). */
struct mrc_settings {
#define MRC_SETTING(attribute, member, least, most, initial)	u32 member;
#define MRC_CC_SETTING(attribute, member, most, unit)
#include "fabric/setting_table.h"
	struct mrc_cc_config cc;	/* for the QPs that have no CC profile */
};

extern const struct mrc_settings mrc_default_settings;

static inline struct mrc_timing mrc_settings_timing(const struct mrc_settings *settings)
{
	return mrc_host_timing(READ_ONCE(settings->cc.base_rtt_ns));
}

/* @cc is a device's or a CC profile's. */
struct mrc_nscc_params mrc_nscc_params_of(const struct mrc_cc_config *cc, u32 line_rate_mbps);

/* Whether a CC profile may have these values. */
bool mrc_cc_config_valid(const struct mrc_cc_config *cc);

#endif
