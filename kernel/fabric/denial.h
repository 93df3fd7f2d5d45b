/* SPDX-License-Identifier: GPL-2.0 */
/* The operator's rules against paths. Changed under RTNL, read under RCU. */
#ifndef MRC_FABRIC_DENIAL_H
#define MRC_FABRIC_DENIAL_H

#include "fabric/routes.h"

#define MRC_ANY		(-1)

/* Chooses the paths that agree with all of these. */
struct mrc_path_selector {
	struct mrc_prefix peers;	/* if has_peers */
	bool has_peers;
	int plane;			/* these three may be MRC_ANY */
	int uplink;
	int slot;
};

struct mrc_denial {
	struct list_head node;
	struct rcu_head rcu;
	u32 id;				/* the generation that it began */
	struct mrc_path_selector paths;
};

int mrc_denial_add(struct mrc_net *net, const struct mrc_path_selector *paths,
		   struct netlink_ext_ack *extack);
int mrc_denial_remove(struct mrc_net *net, const struct mrc_path_selector *paths,
		      struct netlink_ext_ack *extack);
void mrc_denials_release(struct mrc_net *net);

bool mrc_selector_covers(const struct mrc_path_selector *selector, const union mrc_address *peer);

/* The planes on which every path to @peer is denied, whatever its slot. */
u16 mrc_denied_planes(const struct mrc_net *net, const union mrc_address *peer);

#endif
