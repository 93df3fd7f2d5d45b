/* SPDX-License-Identifier: GPL-2.0 */
/* Multicast groups: which QPs belong to each, and which datagrams have come already. */
#ifndef MRC_QUEUE_GROUPS_H
#define MRC_QUEUE_GROUPS_H

#include <linux/hashtable.h>

#include "frame/packet.h"

#define MRC_MAX_MEMBERSHIPS	8192
#define MRC_MAX_MEMBERS		256	/* of one group */

#define MRC_SENDER_SETS		64
#define MRC_SENDER_WAYS		4

struct mrc_member {
	struct hlist_node node;
	union mrc_address group;
	u32 qpn;
	struct rcu_head rcu;
};

struct mrc_group_sender {
	unsigned long heard;	/* jiffies */
	u32 hash;		/* of its address and QP number */
	u32 psn;		/* the latest */
};

struct mrc_groups {
	spinlock_t lock;	/* bottom halves off; @members is read under RCU */
	u32 count;
	DECLARE_HASHTABLE(members, 6);
	struct mrc_group_sender senders[MRC_SENDER_SETS][MRC_SENDER_WAYS];
};

/* Under RCU: the next member of @group after @member, or its first after NULL; NULL at the end. */
struct mrc_member *mrc_group_next(const struct mrc_groups *groups, const union mrc_address *group,
				  const struct mrc_member *member);

/* These two may sleep. */
int mrc_group_join(struct mrc_groups *groups, const union mrc_address *group, u32 qpn);
int mrc_group_leave(struct mrc_groups *groups, const union mrc_address *group, u32 qpn);

/* A datagram comes on every plane, in order on each. Returns whether this copy is its first. */
bool mrc_group_is_news(struct mrc_groups *groups, const struct mrc_packet *packet);

#endif
