/* SPDX-License-Identifier: GPL-2.0 */
/* The attribute types that several netlink commands share. */
#ifndef MRC_CONTROL_ATTRIBUTES_H
#define MRC_CONTROL_ATTRIBUTES_H

#include <net/genetlink.h>

#include "frame/address.h"
#include "mrc_netlink.h"

struct mrc_net;
struct mrc_peer_key;
struct mrc_prefix;

/* An address is 4 bytes or 16. */
union mrc_address mrc_nla_get_address(const struct nlattr *attribute);
int mrc_nla_put_address(struct sk_buff *message, int type, const union mrc_address *address);

/* Always 16 bytes. */
static inline int mrc_nla_put_bits(struct sk_buff *message, int type, const union mrc_address *bits)
{
	return nla_put(message, type, sizeof(*bits), bits);
}

int mrc_nla_put_counter(struct sk_buff *message, const char *name, u64 value);

/* A u32, or nothing for a negative @number. */
static inline int mrc_nla_put_if_any(struct sk_buff *message, int type, int number)
{
	return number < 0 ? 0 : nla_put_u32(message, type, number);
}

/* MRC_A_PLANE_CPUS. Those that are read must all be possible, and one of them online. */
int mrc_read_cpus(struct cpumask *cpus, const struct nlattr *attribute,
		  struct netlink_ext_ack *extack);
int mrc_nla_put_cpus(struct sk_buff *message, const struct cpumask *cpus);

/* MRC_A_ROUTE_PREFIX and its length. */
int mrc_read_prefix(struct mrc_prefix *prefix, struct genl_info *info);
int mrc_nla_put_prefix(struct sk_buff *message, const struct mrc_prefix *prefix);

/* MRC_A_LOCAL_ADDRESS, which must be one of @net's, and MRC_A_PEER_ADDRESS. */
int mrc_read_ends(struct mrc_peer_key *ends, const struct mrc_net *net,
		  struct nlattr *const *attributes, struct netlink_ext_ack *extack);

#endif
