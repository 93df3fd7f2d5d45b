/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink command that sends the operator's probes. */
#ifndef MRC_CONTROL_PROBE_H
#define MRC_CONTROL_PROBE_H

#include <net/genetlink.h>

#include "mrc_netlink.h"

/* Of the attributes inside MRC_A_PROBE. */
extern const struct nla_policy mrc_probe_policy[MRC_A_PROBE_PORT_MASK + 1];

/* Holds no lock while it waits. */
int mrc_cmd_probe(struct sk_buff *request, struct genl_info *info);

#endif
