/* SPDX-License-Identifier: GPL-2.0 */
/* The operator's rules against paths. Changed under RTNL, read under RCU. */
#ifndef MRC_NET_DENIAL_H
#define MRC_NET_DENIAL_H

#include "net/routes.h"
#include "net/view.h"
#include "proto/paths.h"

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

/* Denies and allows each path of a table that is laid out for @view. */
void mrc_denials_apply(const struct mrc_view *view, struct mrc_paths *paths, u64 now_ns);

#endif
