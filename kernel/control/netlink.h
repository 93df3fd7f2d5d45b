/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink family's commands, and the policy for their attributes. */
#ifndef MRC_CONTROL_NETLINK_H
#define MRC_CONTROL_NETLINK_H

int mrc_netlink_init(void);
void mrc_netlink_exit(void);

#endif
