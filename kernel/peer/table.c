// SPDX-License-Identifier: GPL-2.0
#include "peer/table.h"

#define MAX_PEERS		262144

/* Strangers can cause datagrams, by pinging for one, so those may not fill the table. */
#define MAX_PEERS_WITHOUT_QPS	16384

#define PEER_LINGER		(60 * HZ)
#define REAP_INTERVAL		(20 * HZ)

static const struct rhashtable_params peer_hash = {
	.head_offset = offsetof(struct mrc_peer, node),
	.key_offset = offsetof(struct mrc_peer, key),
	.key_len = sizeof(struct mrc_peer_key),
	.automatic_shrinking = true,
};

void mrc_peers_announce(struct mrc_peer_table *table)
{
	struct mrc_peer *peer;
	unsigned long id;

	for (id = 0;; id++) {
		local_bh_disable();
		rcu_read_lock();
		peer = xa_find(&table->by_id, &id, ULONG_MAX, XA_PRESENT);
		if (peer)
			mrc_peer_wake(peer);
		rcu_read_unlock();
		local_bh_enable();
		if (!peer)
			return;
		cond_resched();
	}
}

struct rhlist_head *mrc_peers_at(struct mrc_peer_table *table, const struct mrc_peer_key *key)
{
	return rhltable_lookup(&table->by_address, key, peer_hash);
}

struct mrc_peer *mrc_peer_find(struct mrc_peer_table *table, const struct mrc_peer_key *key,
			       u16 tag)
{
	struct rhlist_head *position;
	struct mrc_peer *peer;

	rhl_for_each_entry_rcu(peer, position, mrc_peers_at(table, key), node)
		if (mrc_peer_tag(peer) == tag)
			return peer;
	return NULL;
}

static struct mrc_peer *new_peer(struct mrc_net *net, const struct mrc_peer_key *key, gfp_t gfp)
{
	struct mrc_peer *peer = kzalloc(sizeof(*peer), gfp);

	if (!peer)
		return NULL;
	peer->key = *key;
	peer->net = net;
	peer->last_used = jiffies;
	mrc_peer_start(peer);
	return peer;
}

/* Under RCU and the table's lock. Consumes @peer, and returns it or the one there before. */
static struct mrc_peer *insert_peer(struct mrc_peer_table *table, struct mrc_peer *peer)
{
	struct mrc_peer *existing = mrc_peer_find(table, &peer->key, mrc_peer_tag(peer));
	int err;

	if (existing) {
		kfree(peer);
		return existing;
	}
	/* Only a reservation, since a peer that readers have seen cannot simply be freed. */
	err = __xa_alloc(&table->by_id, &peer->id, NULL, XA_LIMIT(0, MAX_PEERS - 1), GFP_ATOMIC);
	if (!err) {
		err = rhltable_insert(&table->by_address, &peer->node, peer_hash);
		if (err)
			__xa_erase(&table->by_id, peer->id);
		else
			__xa_store(&table->by_id, peer->id, peer, GFP_ATOMIC);
	}
	if (err) {
		kfree(peer);
		return ERR_PTR(-ENOMEM);
	}
	WRITE_ONCE(table->count, table->count + 1);
	queue_delayed_work(system_power_efficient_wq, &table->reaper, REAP_INTERVAL);
	return peer;
}

/* As RoCE does when a QP connects. Probes begin only with the first packet. */
static noinline void resolve_next_hops(struct mrc_net *net, const struct mrc_peer_key *key)
{
	struct mrc_view view;

	mrc_view_init(&view, net, &key->local, &key->remote, U16_MAX);
	mrc_greeting_prepare(&view);
}

struct mrc_peer *mrc_peer_get(struct mrc_peer_table *table, const struct mrc_peer_key *key,
			      struct mrc_profile *profile)
{
	struct mrc_peer *peer = new_peer(table->net, key, GFP_KERNEL_ACCOUNT);
	bool first_user;

	if (!peer)
		return ERR_PTR(-ENOMEM);
	peer->profile = profile;
	rcu_read_lock();
	local_bh_disable();
	xa_lock(&table->by_id);
	peer = insert_peer(table, peer);
	first_user = !IS_ERR(peer) && !peer->users++;
	table->in_use += first_user;
	xa_unlock(&table->by_id);
	/* Its probes may have been resting for lack of a ration. */
	if (first_user && rcu_access_pointer(peer->view))
		mrc_peer_wake(peer);
	else if (first_user)
		resolve_next_hops(table->net, key);
	local_bh_enable();
	rcu_read_unlock();
	return peer;
}

static struct mrc_peer *find_or_make(struct mrc_peer_table *table, const struct mrc_peer_key *key)
{
	struct mrc_peer *peer = mrc_peer_find(table, key, 0);

	/* Without the lock, the limit may be off by one for each CPU. */
	if (peer || data_race(table->count - table->in_use) >= MAX_PEERS_WITHOUT_QPS)
		return peer;
	peer = new_peer(table->net, key, GFP_ATOMIC | __GFP_NOWARN);
	if (!peer)
		return NULL;
	xa_lock(&table->by_id);
	peer = insert_peer(table, peer);
	xa_unlock(&table->by_id);
	return IS_ERR(peer) ? NULL : peer;
}

struct mrc_peer *mrc_peer_for_datagram(struct mrc_peer_table *table, const struct mrc_peer_key *key,
				       const struct mrc_view **view)
{
	struct mrc_peer *peer = find_or_make(table, key);

	*view = peer ? mrc_peer_view(peer) : NULL;
	if (!*view)
		return NULL;
	if (time_before(READ_ONCE(peer->last_used), jiffies))
		WRITE_ONCE(peer->last_used, jiffies);
	mrc_peer_renew_ration(peer, *view);
	return peer;
}

static void free_peer(struct mrc_peer *peer)
{
	mrc_peer_stop(peer);
	kfree_rcu(peer, rcu);
}

/* Under the table's lock. */
static void remove_peer(struct mrc_peer_table *table, struct mrc_peer *peer)
{
	rhltable_remove(&table->by_address, &peer->node, peer_hash);
	__xa_erase(&table->by_id, peer->id);
	WRITE_ONCE(table->count, table->count - 1);
}

void mrc_peer_put(struct mrc_peer_table *table, struct mrc_peer *peer)
{
	bool goes;

	xa_lock_bh(&table->by_id);
	if (!--peer->users)
		table->in_use--;
	goes = !peer->users && peer->profile;
	WRITE_ONCE(peer->last_used, jiffies);
	if (goes)
		remove_peer(table, peer);
	xa_unlock_bh(&table->by_id);
	if (goes)
		free_peer(peer);
}

/* Frees the peers that have no user and have been idle for at least @linger jiffies. */
static void reap(struct mrc_peer_table *table, unsigned long linger)
{
	struct mrc_peer *peer;
	unsigned long id;

	for (id = 0;; id++) {
		bool idle;

		xa_lock_bh(&table->by_id);
		peer = xa_find(&table->by_id, &id, ULONG_MAX, XA_PRESENT);
		idle = peer && !peer->users &&
		       time_after_eq(jiffies, READ_ONCE(peer->last_used) + linger);
		if (idle)
			remove_peer(table, peer);
		xa_unlock_bh(&table->by_id);
		if (!peer)
			return;
		if (idle)
			free_peer(peer);
		cond_resched();
	}
}

static void reap_idle_peers(struct work_struct *work)
{
	struct mrc_peer_table *table = container_of(work, struct mrc_peer_table, reaper.work);

	reap(table, PEER_LINGER);
	if (READ_ONCE(table->count))
		queue_delayed_work(system_power_efficient_wq, &table->reaper, REAP_INTERVAL);
}

int mrc_peers_init(struct mrc_peer_table *table, struct mrc_net *net)
{
	table->net = net;
	xa_init_flags(&table->by_id, XA_FLAGS_ALLOC | XA_FLAGS_LOCK_BH);
	INIT_DEFERRABLE_WORK(&table->reaper, reap_idle_peers);
	return rhltable_init(&table->by_address, &peer_hash);
}

void mrc_peers_release(struct mrc_peer_table *table)
{
	cancel_delayed_work_sync(&table->reaper);
	reap(table, 0);
	WARN_ON(table->count);
	rhltable_destroy(&table->by_address);
	xa_destroy(&table->by_id);
}
