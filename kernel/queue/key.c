// SPDX-License-Identifier: GPL-2.0
#include "queue/key.h"
#include "queue/limits.h"

#define WINDOW_RIGHTS	(MRC_REMOTE_RIGHTS | IB_ACCESS_LOCAL_WRITE | IB_ZERO_BASED)

DEFINE_PER_CPU(struct mrc_key_user, mrc_key_users) = {
	.lock = __SPIN_LOCK_UNLOCKED(mrc_key_users.lock),
};

atomic_long_t mrc_keys_destroyed;

void mrc_region_wait_for_users(const struct mrc_key *key)
{
	int cpu;

	/* Pairs with mrc_key_begin_use(). */
	smp_mb();
	for_each_possible_cpu(cpu) {
		struct mrc_key_user *user = per_cpu_ptr(&mrc_key_users, cpu);

		/* Pairs with the releases that end a use. */
		if (smp_load_acquire(&user->region) != key)
			continue;
		spin_lock_bh(&user->lock);
		spin_unlock_bh(&user->lock);
	}
}

/* Any other kind has waited for them with its write lock. */
static void wait_for_users(const struct mrc_key *key)
{
	if (key->kind <= MRC_KEY_DMA)
		mrc_region_wait_for_users(key);
}

/* The table is at most a sixteenth full, so a free index is soon drawn. */
static int insert(struct mrc_keys *keys, struct mrc_key *key)
{
	int err = -EBUSY;

	while (err == -EBUSY) {
		key->value = get_random_u32();
		/* Programs take keys of all zeros or all ones to mean "none". */
		if (key->value > MRC_KEY_TAG && key->value < ~MRC_KEY_TAG)
			err = xa_insert(&keys->by_index, key->value >> 8, key, GFP_KERNEL);
	}
	return err;
}

struct mrc_key *mrc_key_create(struct mrc_keys *keys, enum mrc_key_kind kind,
			       const struct ib_pd *pd, u32 rights, const struct mrc_extent *extent)
{
	struct mrc_key *key = kzalloc(sizeof(*key), GFP_KERNEL_ACCOUNT);

	if (!key)
		return NULL;
	rwlock_init(&key->lock);
	key->kind = kind;
	key->valid = kind == MRC_KEY_REGION || kind == MRC_KEY_DMA;
	key->pd = pd;
	key->rights = rights;
	if (extent)
		key->extent = *extent;
	if (atomic_inc_return(&keys->count) <= MRC_MAX_KEYS && !insert(keys, key))
		return key;
	atomic_dec(&keys->count);
	kfree(key);
	return NULL;
}

/* What the old and the new terms both allow goes on working, and no mixture grants more. */
int mrc_key_change(struct mrc_key *key, const struct ib_pd *pd, u32 rights)
{
	bool busy;

	write_lock_bh(&key->lock);
	busy = atomic_read(&key->windows);
	if (!busy) {
		WRITE_ONCE(key->rights, key->rights & rights);
		wait_for_users(key);
		WRITE_ONCE(key->pd, pd);
		wait_for_users(key);
		WRITE_ONCE(key->rights, rights);
	}
	write_unlock_bh(&key->lock);
	return busy ? -EBUSY : 0;
}

/* Under the write lock. */
static void revoke(struct mrc_key *key)
{
	WRITE_ONCE(key->valid, false);
	key->qpn = 0;
	if (key->region)
		atomic_dec(&key->region->windows);
	key->region = NULL;
}

int mrc_key_destroy(struct mrc_keys *keys, struct mrc_key *key)
{
	bool busy;

	write_lock_bh(&key->lock);
	busy = atomic_read(&key->windows);
	if (!busy) {
		revoke(key);
		WRITE_ONCE(key->pd, NULL);
	}
	write_unlock_bh(&key->lock);
	if (busy)
		return -EBUSY;

	wait_for_users(key);
	xa_erase(&keys->by_index, key->value >> 8);
	atomic_long_inc_return_release(&mrc_keys_destroyed);
	atomic_dec(&keys->count);
	kfree_rcu(key, rcu);
	return 0;
}

/* Returns the region with one more window counted, and the part of it to show. */
static struct mrc_key *claim_region(const struct mrc_accessor *who,
				    const struct mrc_binding *binding, struct mrc_extent *extent)
{
	struct mrc_key *region = mrc_key_find(who, binding->region_key);
	u32 needed = IB_ACCESS_MW_BIND;
	bool granted;

	if (!region || region->kind != MRC_KEY_REGION)
		return NULL;
	if (binding->rights & (IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC))
		needed |= IB_ACCESS_LOCAL_WRITE;

	read_lock(&region->lock);
	granted = mrc_key_grants(region, who, binding->region_key, binding->iova, binding->length,
				 needed);
	if (granted)
		atomic_inc(&region->windows);
	*extent = region->extent;
	read_unlock(&region->lock);

	extent->origin += binding->iova - extent->iova;
	extent->iova = binding->rights & IB_ZERO_BASED ? 0 : binding->iova;
	extent->length = binding->length;
	return granted ? region : NULL;
}

/* Type 1 may be bound again, or to nothing. Type 2 must be invalidated instead. */
static bool may_bind(const struct mrc_key *window, const struct mrc_accessor *who,
		     const struct mrc_binding *binding)
{
	if (window->pd != who->pd || (binding->rights & ~WINDOW_RIGHTS))
		return false;
	if (window->kind == MRC_KEY_WINDOW_1)
		return !(binding->rights & IB_ZERO_BASED);
	return !window->valid && binding->length;
}

bool mrc_key_bind(const struct mrc_accessor *who, const struct mrc_binding *binding)
{
	struct mrc_key *window = mrc_key_find(who, binding->key);
	struct mrc_extent extent = {};
	struct mrc_key *region = NULL;
	bool allowed;

	if (!window || !mrc_key_is_window(window))
		return false;
	if (binding->length) {
		region = claim_region(who, binding, &extent);
		if (!region)
			return false;
	}

	write_lock(&window->lock);
	allowed = may_bind(window, who, binding);
	if (allowed) {
		revoke(window);
		window->valid = region;
		window->value = binding->key;
		window->rights = binding->rights & MRC_REMOTE_RIGHTS;
		window->qpn = window->kind == MRC_KEY_WINDOW_2 ? who->qpn : 0;
		window->extent = extent;
		window->region = region;
	}
	write_unlock(&window->lock);
	if (!allowed && region)
		atomic_dec(&region->windows);
	return allowed;
}

bool mrc_key_register(const struct mrc_accessor *who, const struct mrc_binding *binding)
{
	struct mrc_key *key = mrc_key_find(who, binding->key);
	bool allowed;

	if (!key || key->kind != MRC_KEY_FAST_REGION)
		return false;
	write_lock(&key->lock);
	allowed = key->pd == who->pd;
	if (allowed) {
		key->valid = true;
		key->value = binding->key;
		key->rights = binding->rights;
		key->extent.iova = binding->iova;
		key->extent.length = binding->length;
		key->extent.origin = binding->iova & (BIT_ULL(binding->block_shift) - 1);
		key->extent.block_shift = binding->block_shift;
	}
	write_unlock(&key->lock);
	return allowed;
}

bool mrc_key_invalidate(const struct mrc_accessor *who, u32 value)
{
	struct mrc_key *key = mrc_key_find(who, value);
	bool allowed;

	if (!key || (key->kind != MRC_KEY_FAST_REGION && key->kind != MRC_KEY_WINDOW_2))
		return false;
	write_lock(&key->lock);
	allowed = key->pd == who->pd && key->value == value && (!key->qpn || key->qpn == who->qpn);
	if (allowed)
		revoke(key);
	write_unlock(&key->lock);
	return allowed;
}

bool mrc_key_permits(const struct mrc_accessor *who, u32 value, u32 rights)
{
	struct mrc_key *key = mrc_key_find(who, value);
	bool granted;

	if (!key)
		return false;
	mrc_key_begin_use(key);
	granted = mrc_key_grants(key, who, value, key->extent.iova, 0, rights);
	mrc_key_end_use(key);
	return granted;
}
