/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Routes: which SRv6 template serves which peers, and which peers speak plain RoCE. Changed under
 * RTNL, read under RCU.
 */
#ifndef MRC_FABRIC_ROUTES_H
#define MRC_FABRIC_ROUTES_H

#include "fabric/net.h"
#include "proto/usid.h"

/* An IPv4 prefix is mapped into IPv6, which makes it this much longer. */
#define MRC_IPV4_PREFIX_OFFSET	96

/* The address has no bit set beyond the length. */
struct mrc_prefix {
	union mrc_address address;
	u64 length;		/* wide, to leave no padding in a hash key */
};

struct mrc_route_fields {
	struct mrc_usid_fields plane;
	struct mrc_usid_fields uplink;
};

struct mrc_route {
	struct rhash_head node;
	struct rcu_head rcu;
	struct mrc_prefix prefix;
	struct mrc_usid_template usid;
	struct mrc_usid_template srh;	/* all zeros without an SRH */
	u32 id;
	bool roce;			/* and it has no template */
	struct mrc_route_fields usid_fields;
	struct mrc_route_fields srh_fields;
};

static inline bool mrc_route_has_srh(const struct mrc_route *route)
{
	return route->srh.uplinks;
}

int mrc_routes_init(struct mrc_net *net);
void mrc_routes_release(struct mrc_net *net);

int mrc_route_add(struct mrc_net *net, const struct mrc_prefix *prefix,
		  const struct mrc_usid_template *usid, const struct mrc_usid_template *srh,
		  struct netlink_ext_ack *extack);
int mrc_route_add_roce(struct mrc_net *net, const struct mrc_prefix *prefix,
		       struct netlink_ext_ack *extack);
int mrc_route_remove(struct mrc_net *net, const struct mrc_prefix *prefix,
		     struct netlink_ext_ack *extack);

/* The longest match, or NULL. */
const struct mrc_route *mrc_route_find(struct mrc_net *net, const union mrc_address *peer);

bool mrc_route_is_roce(struct mrc_net *net, const union mrc_address *peer);

/* Whether every route's plane field is wide enough for @index. */
bool mrc_routes_hold_plane(struct mrc_net *net, unsigned int index);

#endif
