/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family, and the attribute types that its commands share. */
#ifndef MRC_CONTROL_NETLINK_H
#define MRC_CONTROL_NETLINK_H

#include <net/genetlink.h>

#include "mrc_netlink.h"
#include "net/address.h"

extern struct genl_family mrc_family;

/* An address is 4 bytes or 16. */
union mrc_address mrc_nla_get_address(const struct nlattr *attribute);
int mrc_nla_put_address(struct sk_buff *message, int type, const union mrc_address *address);

/* Always 16 bytes. */
static inline int mrc_nla_put_bits(struct sk_buff *message, int type, const union mrc_address *bits)
{
	return nla_put(message, type, sizeof(*bits), bits);
}

int mrc_nla_put_counter(struct sk_buff *message, const char *name, u64 value);

#endif
