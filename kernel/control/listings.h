/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink commands that list something. None of them holds up traffic. */
#ifndef MRC_CONTROL_LISTINGS_H
#define MRC_CONTROL_LISTINGS_H

#include <linux/netlink.h>

int mrc_cmd_dev_get(struct sk_buff *message, struct netlink_callback *callback);
int mrc_cmd_plane_get(struct sk_buff *message, struct netlink_callback *callback);
int mrc_cmd_route_get(struct sk_buff *message, struct netlink_callback *callback);
int mrc_cmd_path_get(struct sk_buff *message, struct netlink_callback *callback);
int mrc_cmd_path_preview(struct sk_buff *message, struct netlink_callback *callback);
int mrc_cmd_qp_get(struct sk_buff *message, struct netlink_callback *callback);

#endif
