// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>

#include "queue/groups.h"

/* After this long, a lower PSN is a sender that has begun again. */
#define SENDER_MEMORY	HZ

static unsigned int bucket_of(const struct mrc_groups *groups, const union mrc_address *group)
{
	return hash_min(group->words[3], HASH_BITS(groups->members));
}

struct mrc_member *mrc_group_next(const struct mrc_groups *groups, const union mrc_address *group,
				  const struct mrc_member *member)
{
	struct hlist_node *node =
		member ? rcu_dereference(hlist_next_rcu(&member->node)) :
			 rcu_dereference(hlist_first_rcu(&groups->members[bucket_of(groups, group)]));
	struct mrc_member *next = hlist_entry_safe(node, struct mrc_member, node);

	hlist_for_each_entry_from_rcu(next, node)
		if (mrc_address_equal(&next->group, group))
			break;
	return next;
}

/* Under the lock. Sets *@others to how many more it has. */
static struct mrc_member *find(struct mrc_groups *groups, const union mrc_address *group, u32 qpn,
			       unsigned int *others)
{
	struct mrc_member *member;

	*others = 0;
	hlist_for_each_entry(member, &groups->members[bucket_of(groups, group)], node) {
		if (!mrc_address_equal(&member->group, group))
			continue;
		if (member->qpn == qpn)
			break;
		++*others;
	}
	return member;
}

int mrc_group_join(struct mrc_groups *groups, const union mrc_address *group, u32 qpn)
{
	struct mrc_member *member = kzalloc(sizeof(*member), GFP_KERNEL_ACCOUNT);
	unsigned int others;
	int err = 0;

	if (!member)
		return -ENOMEM;
	member->group = *group;
	member->qpn = qpn;
	spin_lock_bh(&groups->lock);
	if (find(groups, group, qpn, &others)) {
		kfree(member);
	} else if (others >= MRC_MAX_MEMBERS || groups->count >= MRC_MAX_MEMBERSHIPS) {
		kfree(member);
		err = -ENOMEM;
	} else {
		hlist_add_head_rcu(&member->node, &groups->members[bucket_of(groups, group)]);
		WRITE_ONCE(groups->count, groups->count + 1);
	}
	spin_unlock_bh(&groups->lock);
	return err;
}

int mrc_group_leave(struct mrc_groups *groups, const union mrc_address *group, u32 qpn)
{
	struct mrc_member *member;
	unsigned int others;

	spin_lock_bh(&groups->lock);
	member = find(groups, group, qpn, &others);
	if (member) {
		hlist_del_rcu(&member->node);
		WRITE_ONCE(groups->count, groups->count - 1);
		kfree_rcu(member, rcu);
	}
	spin_unlock_bh(&groups->lock);
	return member ? 0 : -EINVAL;
}

bool mrc_group_is_news(struct mrc_groups *groups, const struct mrc_packet *packet)
{
	u32 hash = jhash2(packet->envelope.source.words, 4, packet->header.data.source_qpn);
	struct mrc_group_sender *set = groups->senders[hash % MRC_SENDER_SETS], *sender = set, *each;
	u32 psn = packet->header.psn;
	unsigned long now = jiffies;
	bool news;

	spin_lock(&groups->lock);
	for (each = set; each < set + MRC_SENDER_WAYS && sender->hash != hash; each++)
		if (each->hash == hash || now - each->heard > now - sender->heard)
			sender = each;
	news = sender->hash != hash || now - sender->heard > SENDER_MEMORY ||
	       mrc_psn_before(sender->psn, mrc_psn_expand(sender->psn, psn));
	if (news)
		*sender = (struct mrc_group_sender){ now, hash, psn };
	spin_unlock(&groups->lock);
	return news;
}
