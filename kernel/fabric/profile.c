// SPDX-License-Identifier: GPL-2.0
#include "fabric/profile.h"

void mrc_profiles_init(struct mrc_net *net)
{
	xa_init_flags(&net->profiles, XA_FLAGS_ALLOC);
}

void mrc_profiles_release(struct mrc_net *net)
{
	struct mrc_profile *profile;
	unsigned long number;

	xa_for_each(&net->profiles, number, profile) {
		kvfree(rcu_dereference_protected(profile->version, true));
		kfree(profile);
	}
	xa_destroy(&net->profiles);
}

/* Each kind has its own stretch of the table, and formats come first in a listing. */
static struct xa_limit numbers_for(enum mrc_profile_kind kind)
{
	return XA_LIMIT(kind * MRC_MAX_PROFILES, (kind + 1) * MRC_MAX_PROFILES - 1);
}

struct mrc_profile *mrc_profile_find(struct mrc_net *net, struct mrc_profile_key key)
{
	struct xa_limit numbers = numbers_for(key.kind);
	struct mrc_profile *profile;
	unsigned long number;

	xa_for_each_range(&net->profiles, number, profile, numbers.min, numbers.max)
		if (profile->key.id == key.id)
			return profile;
	return NULL;
}

struct mrc_profile *mrc_profile_get(struct mrc_net *net, struct mrc_profile_key key)
{
	struct mrc_profile *profile;
	bool online = false;

	rcu_read_lock();
	profile = mrc_profile_find(net, key);
	if (profile) {
		spin_lock_bh(&profile->lock);
		online = mrc_profile_now(profile)->settings.state == MRC_PROFILE_ONLINE;
		profile->users += online;
		spin_unlock_bh(&profile->lock);
	}
	rcu_read_unlock();
	return online ? profile : NULL;
}

void mrc_profile_put(struct mrc_profile *profile)
{
	if (!profile)
		return;
	/* The profile may go as soon as the count is down, and the lock is part of it. */
	rcu_read_lock();
	spin_lock_bh(&profile->lock);
	profile->users--;
	spin_unlock_bh(&profile->lock);
	rcu_read_unlock();
}

int mrc_profile_add(struct mrc_net *net, struct mrc_profile_key key,
		    struct mrc_profile_version *version, struct netlink_ext_ack *extack)
{
	struct mrc_profile *profile = kzalloc(sizeof(*profile), GFP_KERNEL);
	int err;

	if (!profile)
		return -ENOMEM;
	profile->key = key;
	spin_lock_init(&profile->lock);
	RCU_INIT_POINTER(profile->version, version);
	err = xa_alloc(&net->profiles, &profile->number, profile, numbers_for(key.kind),
		       GFP_KERNEL);
	if (err)
		kfree(profile);
	if (err != -EBUSY)
		return err;
	NL_SET_ERR_MSG(extack, "the device already has 1024 profiles of this kind");
	return -E2BIG;
}

void mrc_profile_remove(struct mrc_net *net, struct mrc_profile *profile)
{
	struct mrc_profile_version *version = rtnl_dereference(profile->version);

	xa_erase(&net->profiles, profile->number);
	kvfree_rcu(version, rcu);
	kfree_rcu(profile, rcu);
}
