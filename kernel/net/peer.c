// SPDX-License-Identifier: GPL-2.0
#include "net/denial.h"
#include "net/endpoint.h"
#include "net/ev_set.h"
#include "net/frame.h"
#include "net/peer.h"

#define MAX_PEERS		262144

/* Strangers can cause datagrams, by pinging for one, so those may not fill the table. */
#define MAX_PEERS_WITHOUT_QPS	16384

#define PEER_LINGER		(60 * HZ)
#define REAP_INTERVAL		(20 * HZ)
#define PROBES_PER_RUN		32

static const struct rhashtable_params peer_hash = {
	.head_offset = offsetof(struct mrc_peer, node),
	.key_offset = offsetof(struct mrc_peer, key),
	.key_len = sizeof(struct mrc_peer_key),
	.automatic_shrinking = true,
};

static u16 tag_of(const struct mrc_peer *peer)
{
	return peer->profile ? MRC_FIRST_PROFILE_TAG + peer->profile->number : 0;
}

/* Drops the lock, first making sure that the timer will serve what the table now wants. */
static void unlock_and_arm(struct mrc_peer *peer)
	__releases(&peer->lock)
{
	u64 due_ns = peer->paths.due_ns;

	mrc_path_log_update(peer);
	if (due_ns && !peer->dead && (!peer->armed_ns || due_ns < peer->armed_ns)) {
		peer->armed_ns = due_ns;
		hrtimer_start(&peer->timer, ns_to_ktime(due_ns), HRTIMER_MODE_ABS_SOFT);
	}
	spin_unlock(&peer->lock);
}

/* Under the lock: lays the paths out anew if it must, and applies the denials. */
static void follow_view(struct mrc_peer *peer, const struct mrc_view *view, bool reconfigured)
{
	u64 now_ns = ktime_get_ns();
	bool reshaped = mrc_view_shape(view, &peer->paths, now_ns);

	if (reshaped)
		mrc_path_log_reset(peer);
	if (reshaped || reconfigured)
		mrc_denials_apply(view, &peer->paths, now_ns);
	if (view->evs) {
		mrc_ev_set_follow(view->evs, reshaped ? 0 : peer->profile_revision, &peer->paths,
				  now_ns);
		peer->profile_revision = view->evs->revision;
	}
}

static const struct mrc_view *renew_view(struct mrc_peer *peer)
{
	struct mrc_view *view = kmalloc(sizeof(*view), GFP_ATOMIC | __GFP_NOWARN);
	struct mrc_net *net = peer->net;
	struct mrc_view *old;

	if (!view)
		return NULL;
	mrc_view_init(view, net, &peer->key.local, &peer->key.remote, peer->profile ? 0 : U16_MAX);
	if (peer->profile)
		mrc_view_use_evs(view, mrc_profile_now(peer->profile));

	spin_lock(&peer->lock);
	old = view;
	if (!peer->dead) {
		old = rcu_replace_pointer(peer->view, view, lockdep_is_held(&peer->lock));
		follow_view(peer, view, !old || old->generation != view->generation);
	}
	unlock_and_arm(peer);
	if (old)
		kfree_rcu(old, rcu);
	return view;
}

const struct mrc_view *mrc_peer_view(struct mrc_peer *peer)
{
	const struct mrc_view *view = rcu_dereference(peer->view);

	if (likely(view && view->generation == READ_ONCE(peer->net->generation) &&
		   time_before(jiffies, view->expires)))
		return view;
	return renew_view(peer);
}

static struct mrc_header request_for(const struct mrc_peer *peer,
				     const struct mrc_path_probe *probe)
{
	return (struct mrc_header){
		.opcode = MRC_OP_ENDPOINT_REQUEST,
		.dest_qpn = MRC_ENDPOINT_QPN,
		.psn = probe->id,
		.has_timestamp = peer->profile,
		.private_timestamp = peer->profile,
		.timestamp = tag_of(peer),
	};
}

static void send_port_status(const struct mrc_peer *peer, const struct mrc_view *view,
			     const struct mrc_path_probe *probe, u16 usable)
{
	struct mrc_header header = request_for(peer, probe);

	header.endpoint.op = MRC_ENDPOINT_PORT_STATUS;
	header.endpoint.port_mask = usable;
	mrc_send_header(view, probe->path, READ_ONCE(view->net->settings.dscp_control), &header);
	mrc_count(view->net, MRC_COUNT_PORT_UPDATES_SENT);
}

/* Full size is that of the data, since a fabric need not carry all that its ports could. */
static void send_probe(const struct mrc_peer *peer, const struct mrc_view *view,
		       const struct mrc_path_probe *probe)
{
	struct mrc_header header = request_for(peer, probe);
	u32 size = probe->full_size ? READ_ONCE(peer->largest_lost) : 0;

	header.endpoint.op = MRC_ENDPOINT_PROBE;
	/* In the data class, so that it meets what data would. */
	mrc_send_padded(view, probe->path, READ_ONCE(view->net->settings.dscp_data), &header,
			mrc_endpoint_padding(view->net, &header, size));
	mrc_count(view->net, MRC_COUNT_PATH_PROBES_SENT);
}

/*
 * Under the lock: how many of @count probes may leave. A forged ping draws a datagram to
 * any address, so until that answers or has a QP, a datagram pays for just one round.
 */
static unsigned int ration_probes(struct mrc_peer *peer, unsigned int count)
{
	unsigned int ration = READ_ONCE(peer->probe_ration);

	if (peer->paths.answered_ns || READ_ONCE(peer->users))
		return count;
	count = min(count, ration);
	WRITE_ONCE(peer->probe_ration, ration - count);
	return count;
}

static enum hrtimer_restart probe_paths(struct hrtimer *timer)
{
	struct mrc_peer *peer = container_of(timer, struct mrc_peer, timer);
	struct mrc_timing timing = mrc_net_timing(peer->net);
	struct mrc_path_probe probes[PROBES_PER_RUN];
	const struct mrc_view *view;
	unsigned int count, i;
	u16 usable;

	rcu_read_lock();
	view = mrc_peer_view(peer);
	spin_lock(&peer->lock);
	peer->armed_ns = 0;
	usable = view ? mrc_view_planes(view, 0) : 0;
	count = mrc_paths_poll(&peer->paths, &timing, usable, ktime_get_ns(), probes,
			       PROBES_PER_RUN);
	count = ration_probes(peer, count);
	unlock_and_arm(peer);
	for (i = 0; i < count; i++)
		if (probes[i].port_status)
			send_port_status(peer, view, &probes[i], usable);
		else
			send_probe(peer, view, &probes[i]);
	rcu_read_unlock();
	return HRTIMER_NORESTART;
}

void mrc_peer_report(struct mrc_peer *peer, const struct mrc_findings *findings, u32 rtt_ns,
		     u64 now_ns)
{
	unsigned int i;

	if (likely(!findings->blamed_count &&
		   !(findings->delivered_planes & READ_ONCE(peer->paths.struck_planes))))
		return;
	spin_lock(&peer->lock);
	WRITE_ONCE(peer->largest_lost, max(peer->largest_lost, findings->largest_lost));
	for (i = 0; i < findings->blamed_count; i++)
		mrc_paths_lost(&peer->paths, findings->blamed[i], rtt_ns, now_ns);
	mrc_paths_delivered(&peer->paths, findings->delivered_planes);
	unlock_and_arm(peer);
}

void mrc_peer_check_path(struct mrc_peer *peer, u16 path)
{
	if (path == MRC_NO_PATH || !mrc_paths_needs_check(&peer->paths, path))
		return;
	spin_lock(&peer->lock);
	mrc_paths_check(&peer->paths, path, ktime_get_ns());
	unlock_and_arm(peer);
}

void mrc_peer_answered(struct mrc_peer *peer, const struct mrc_header *response)
{
	spin_lock(&peer->lock);
	if (response->endpoint.op == MRC_ENDPOINT_PROBE)
		mrc_paths_answered(&peer->paths, response->psn, ktime_get_ns());
	else
		mrc_paths_status_answered(&peer->paths, response->psn, ktime_get_ns());
	unlock_and_arm(peer);
}

void mrc_peer_port_status(struct mrc_peer *peer, const struct mrc_header *request)
{
	spin_lock(&peer->lock);
	mrc_paths_port_status(&peer->paths, request->endpoint.port_mask, request->psn,
			      ktime_get_ns());
	unlock_and_arm(peer);
}

void mrc_peers_announce(struct mrc_net *net)
{
	struct mrc_peer *peer;
	unsigned long id;

	for (id = 0;; id++) {
		local_bh_disable();
		rcu_read_lock();
		peer = xa_find(&net->peers.by_id, &id, ULONG_MAX, XA_PRESENT);
		if (peer) {
			spin_lock(&peer->lock);
			peer->paths.due_ns = ktime_get_ns();
			unlock_and_arm(peer);
		}
		rcu_read_unlock();
		local_bh_enable();
		if (!peer)
			return;
		cond_resched();
	}
}

struct rhlist_head *mrc_peers_at(struct mrc_net *net, const struct mrc_peer_key *key)
{
	return rhltable_lookup(&net->peers.by_address, key, peer_hash);
}

struct mrc_peer *mrc_peer_find(struct mrc_net *net, const struct mrc_peer_key *key, u16 tag)
{
	struct rhlist_head *position;
	struct mrc_peer *peer;

	rhl_for_each_entry_rcu(peer, position, mrc_peers_at(net, key), node)
		if (tag_of(peer) == tag)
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
	peer->probe_ration = MRC_MAX_PATHS;
	spin_lock_init(&peer->lock);
	hrtimer_init(&peer->timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
	peer->timer.function = probe_paths;
	return peer;
}

/* Under RCU and the table's lock. Consumes @peer, and returns it or the one there before. */
static struct mrc_peer *insert_peer(struct mrc_peer_table *table, struct mrc_peer *peer)
{
	struct mrc_peer *existing = mrc_peer_find(peer->net, &peer->key, tag_of(peer));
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

struct mrc_peer *mrc_peer_get(struct mrc_net *net, const struct mrc_peer_key *key,
			      struct mrc_profile *profile)
{
	struct mrc_peer *peer = new_peer(net, key, GFP_KERNEL_ACCOUNT);

	if (!peer)
		return ERR_PTR(-ENOMEM);
	peer->profile = profile;
	rcu_read_lock();
	xa_lock_bh(&net->peers.by_id);
	peer = insert_peer(&net->peers, peer);
	if (!IS_ERR(peer) && !peer->users++)
		net->peers.in_use++;
	xa_unlock_bh(&net->peers.by_id);
	rcu_read_unlock();
	return peer;
}

static struct mrc_peer *peer_for_datagram(struct mrc_net *net, const struct mrc_peer_key *key)
{
	struct mrc_peer *peer = mrc_peer_find(net, key, 0);

	/* Without the lock, the limit may be off by one for each CPU. */
	if (peer || data_race(net->peers.count - net->peers.in_use) >= MAX_PEERS_WITHOUT_QPS)
		return peer;
	peer = new_peer(net, key, GFP_ATOMIC | __GFP_NOWARN);
	if (!peer)
		return NULL;
	xa_lock(&net->peers.by_id);
	peer = insert_peer(&net->peers, peer);
	xa_unlock(&net->peers.by_id);
	return IS_ERR(peer) ? NULL : peer;
}

const struct mrc_view *mrc_peer_route_datagram(struct mrc_net *net, const struct mrc_peer_key *key,
					       u32 hash, unsigned int mtu_class, u16 *path)
{
	struct mrc_peer *peer = peer_for_datagram(net, key);
	const struct mrc_view *view = peer ? mrc_peer_view(peer) : NULL;

	if (!view)
		return NULL;
	if (time_before(READ_ONCE(peer->last_used), jiffies)) {
		WRITE_ONCE(peer->last_used, jiffies);
		WRITE_ONCE(peer->probe_ration, MRC_MAX_PATHS);
	}
	*path = mrc_paths_pin(&peer->paths, hash, mrc_view_planes(view, mtu_class));
	mrc_peer_check_path(peer, *path);
	return *path == MRC_NO_PATH ? NULL : view;
}

static void free_peer(struct mrc_peer *peer)
{
	struct mrc_view *view;

	spin_lock_bh(&peer->lock);
	peer->dead = true;
	view = rcu_replace_pointer(peer->view, NULL, lockdep_is_held(&peer->lock));
	spin_unlock_bh(&peer->lock);
	hrtimer_cancel(&peer->timer);
	if (view)
		kfree_rcu(view, rcu);
	kfree_rcu(peer, rcu);
}

/* Under the table's lock. */
static void remove_peer(struct mrc_peer_table *table, struct mrc_peer *peer)
{
	rhltable_remove(&table->by_address, &peer->node, peer_hash);
	__xa_erase(&table->by_id, peer->id);
	WRITE_ONCE(table->count, table->count - 1);
}

void mrc_peer_put(struct mrc_peer *peer)
{
	struct mrc_peer_table *table = &peer->net->peers;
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

int mrc_peers_init(struct mrc_net *net)
{
	xa_init_flags(&net->peers.by_id, XA_FLAGS_ALLOC | XA_FLAGS_LOCK_BH);
	INIT_DEFERRABLE_WORK(&net->peers.reaper, reap_idle_peers);
	return rhltable_init(&net->peers.by_address, &peer_hash);
}

void mrc_peers_release(struct mrc_net *net)
{
	cancel_delayed_work_sync(&net->peers.reaper);
	reap(&net->peers, 0);
	WARN_ON(net->peers.count);
	rhltable_destroy(&net->peers.by_address);
	xa_destroy(&net->peers.by_id);
}
