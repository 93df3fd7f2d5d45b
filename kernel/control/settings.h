/* SPDX-License-Identifier: GPL-2.0 */
/* A device's settings as netlink attributes. The family's policy has checked their ranges. */
#ifndef MRC_CONTROL_SETTINGS_H
#define MRC_CONTROL_SETTINGS_H

#include <net/netlink.h>

#include "fabric/settings.h"

/* Changes those that @attributes has. */
void mrc_settings_read(struct mrc_settings *settings, struct nlattr *const *attributes);
int mrc_settings_put(struct sk_buff *message, const struct mrc_settings *settings);

#endif
