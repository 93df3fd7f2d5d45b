/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink commands for denials. */
#ifndef MRC_CONTROL_DENIALS_H
#define MRC_CONTROL_DENIALS_H

#include <net/genetlink.h>

/* These two run under RTNL, with their struct mrc_device in @info->user_ptr[0]. */
int mrc_cmd_denial_new(struct sk_buff *request, struct genl_info *info);
int mrc_cmd_denial_del(struct sk_buff *request, struct genl_info *info);

int mrc_cmd_denial_get(struct sk_buff *message, struct netlink_callback *callback);

#endif
