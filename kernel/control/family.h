/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family, as replies and events name it. netlink.c gives it its commands. */
#ifndef MRC_CONTROL_FAMILY_H
#define MRC_CONTROL_FAMILY_H

#include <net/genetlink.h>

extern struct genl_family mrc_family;

#endif
