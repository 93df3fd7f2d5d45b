/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink commands for profiles. */
#ifndef MRC_CONTROL_PROFILES_H
#define MRC_CONTROL_PROFILES_H

#include <net/genetlink.h>

/* Under RTNL, with the device in the first user pointer. */
int mrc_cmd_profile_set(struct sk_buff *request, struct genl_info *info);

int mrc_cmd_profile_get(struct sk_buff *message, struct netlink_callback *callback);

#endif
