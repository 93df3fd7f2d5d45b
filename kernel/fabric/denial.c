// SPDX-License-Identifier: GPL-2.0
#include "fabric/denial.h"

static bool same_selector(const struct mrc_path_selector *a, const struct mrc_path_selector *b)
{
	return a->has_peers == b->has_peers && a->plane == b->plane && a->uplink == b->uplink &&
	       a->slot == b->slot &&
	       (!a->has_peers || !memcmp(&a->peers, &b->peers, sizeof(a->peers)));
}

static struct mrc_denial *find_denial(struct mrc_net *net, const struct mrc_path_selector *paths)
{
	struct mrc_denial *denial;

	list_for_each_entry(denial, &net->denials, node)
		if (same_selector(&denial->paths, paths))
			return denial;
	return NULL;
}

int mrc_denial_add(struct mrc_net *net, const struct mrc_path_selector *paths,
		   struct netlink_ext_ack *extack)
{
	struct mrc_denial *denial;

	if (find_denial(net, paths)) {
		NL_SET_ERR_MSG(extack, "these paths are denied already");
		return -EEXIST;
	}
	static_assert(MRC_MAX_DENIALS == 1024);
	if (net->denial_count == MRC_MAX_DENIALS) {
		NL_SET_ERR_MSG(extack, "the device already has 1024 denials: use fewer and wider ones");
		return -ENOSPC;
	}
	denial = kmalloc(sizeof(*denial), GFP_KERNEL);
	if (!denial)
		return -ENOMEM;
	denial->paths = *paths;
	denial->id = net->generation + 1;
	list_add_tail_rcu(&denial->node, &net->denials);
	net->denial_count++;
	mrc_net_changed(net);
	return 0;
}

int mrc_denial_remove(struct mrc_net *net, const struct mrc_path_selector *paths,
		      struct netlink_ext_ack *extack)
{
	struct mrc_denial *denial = find_denial(net, paths);

	if (!denial) {
		NL_SET_ERR_MSG(extack, "no denial is exactly this: see 'mrcctl path denials'");
		return -ENOENT;
	}
	list_del_rcu(&denial->node);
	net->denial_count--;
	mrc_net_changed(net);
	kfree_rcu(denial, rcu);
	return 0;
}

void mrc_denials_release(struct mrc_net *net)
{
	struct mrc_denial *denial, *next;

	list_for_each_entry_safe(denial, next, &net->denials, node)
		kfree(denial);
}

bool mrc_selector_covers(const struct mrc_path_selector *selector, const union mrc_address *peer)
{
	const struct mrc_prefix *peers = &selector->peers;

	return !selector->has_peers ||
	       (mrc_address_is_ipv4(peer) == mrc_address_is_ipv4(&peers->address) &&
		ipv6_prefix_equal(mrc_address_in6(peer), mrc_address_in6(&peers->address),
				  peers->length));
}

u16 mrc_denied_planes(const struct mrc_net *net, const union mrc_address *peer)
{
	const struct mrc_denial *denial;
	u16 planes = 0;

	list_for_each_entry_rcu(denial, &net->denials, node) {
		const struct mrc_path_selector *paths = &denial->paths;

		if (paths->uplink == MRC_ANY && paths->slot == MRC_ANY &&
		    mrc_selector_covers(paths, peer))
			planes |= paths->plane == MRC_ANY ? U16_MAX : BIT(paths->plane);
	}
	return planes;
}
