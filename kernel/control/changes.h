/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink commands that change something. */
#ifndef MRC_CONTROL_CHANGES_H
#define MRC_CONTROL_CHANGES_H

#include <net/genetlink.h>

int mrc_cmd_dev_new(struct sk_buff *request, struct genl_info *info);

/* The rest run under RTNL, with their struct mrc_device in @info->user_ptr[0]. */
int mrc_cmd_dev_del(struct sk_buff *request, struct genl_info *info);
int mrc_cmd_dev_set(struct sk_buff *request, struct genl_info *info);
int mrc_cmd_plane_new(struct sk_buff *request, struct genl_info *info);
int mrc_cmd_plane_del(struct sk_buff *request, struct genl_info *info);
int mrc_cmd_plane_set(struct sk_buff *request, struct genl_info *info);
int mrc_cmd_route_new(struct sk_buff *request, struct genl_info *info);
int mrc_cmd_route_del(struct sk_buff *request, struct genl_info *info);

#endif
