// SPDX-License-Identifier: GPL-2.0
#include "control/attributes.h"
#include "control/dump.h"
#include "control/listings.h"
#include "fabric/ev_set.h"
#include "fabric/plane.h"
#include "peer/peer.h"

/* A turn that is owed for longer than this only shows that nothing is being sent. */
#define SKIP_SHOWN_NS	(100 * NSEC_PER_MSEC)

struct path_snapshot {
	struct mrc_path path;
	const struct mrc_profile *profile;	/* NULL for the device's own */
	enum mrc_path_state state;
	u64 sent;
	u64 age_ms;
	u32 slow_mbps;
	bool spare;
	bool unresolved;
	bool unanswered;
	bool on_link;
};

static enum mrc_path_state state_of(const struct mrc_paths *paths, unsigned int index, u16 usable)
{
	if (paths->health[index] == MRC_PATH_DENIED)
		return MRC_PATH_STATE_DENIED;
	if (!(usable & ~paths->ports.remote_down & BIT(mrc_path_plane(paths->path[index].id))))
		return MRC_PATH_STATE_DOWN;
	if (!mrc_path_good(paths, index))
		return mrc_path_state_of(paths->health[index]);
	if (READ_ONCE(paths->skips[index]) &&
	    ktime_get_ns() < READ_ONCE(paths->skipped_ns) + SKIP_SHOWN_NS)
		return MRC_PATH_STATE_SKIPPED;
	return MRC_PATH_STATE_GOOD;
}

static struct path_snapshot snapshot_of(const struct mrc_paths *paths, const struct mrc_view *view,
					unsigned int index)
{
	return (struct path_snapshot){
		.path = paths->path[index],
		.state = state_of(paths, index, mrc_view_planes(view, 0)),
		.slow_mbps = mrc_load_slow_mbps(&paths->load, mrc_path_plane(paths->path[index].id)),
		.spare = paths->health[index] == MRC_PATH_SPARE,
	};
}

/* The table takes a path for good until it fails, and knows nothing of neighbours. */
static void add_contact(struct path_snapshot *snapshot, const struct mrc_peer *peer,
			const struct mrc_view *view)
{
	unsigned int index = mrc_path_plane(snapshot->path.id);
	const struct mrc_plane *plane = rcu_dereference(view->net->planes[index]);

	if (view->roce) {
		if (snapshot->state == MRC_PATH_STATE_GOOD &&
		    !mrc_view_resolved_planes(view, BIT(index) & view->leading_planes))
			snapshot->state = MRC_PATH_STATE_DOWN;
		snapshot->on_link = mrc_view_is_direct(view);
		return;
	}
	snapshot->unanswered = peer->greeting.over && !peer->paths.answered_ns && !peer->profile &&
			       !READ_ONCE(peer->paths.load.sampled_ns);
	if (snapshot->unanswered && snapshot->state == MRC_PATH_STATE_GOOD)
		snapshot->state = MRC_PATH_STATE_SUSPECT;
	if (snapshot->state != MRC_PATH_STATE_SUSPECT && snapshot->state != MRC_PATH_STATE_BAD)
		return;
	snapshot->unresolved = !mrc_view_resolved_planes(view, BIT(index));
	/* Where hosts are cabled to each other, a port that leads to another node is not at fault. */
	if (snapshot->unresolved && mrc_view_is_direct(view) && plane && READ_ONCE(plane->met_node) &&
	    !(peer->paths.answered_planes & BIT(index)))
		snapshot->state = MRC_PATH_STATE_DOWN;
}

static bool take_snapshot(struct mrc_peer *peer, const struct mrc_view *view, unsigned int index,
			  struct path_snapshot *snapshot)
{
	bool exists;

	spin_lock(&peer->lock);
	exists = index < mrc_paths_count(&peer->paths);
	if (exists) {
		*snapshot = snapshot_of(&peer->paths, view, index);
		add_contact(snapshot, peer, view);
		snapshot->profile = peer->profile;
		snapshot->spare |= view->evs && !mrc_ev_of(view->evs, snapshot->path.id);
		snapshot->sent = (unsigned long)atomic_long_read(&peer->log.sent[index]);
		/* A path in use is timed by its data, and one that is out by its probes. */
		if (mrc_path_good(&peer->paths, index) || !snapshot->path.rtt_ns)
			snapshot->path.rtt_ns = READ_ONCE(peer->log.rtt_ns[index]) ?:
						snapshot->path.rtt_ns;
		snapshot->age_ms = mrc_path_log_age_ms(&peer->log, index);
	}
	spin_unlock(&peer->lock);
	return exists;
}

static bool list_path(struct mrc_dump *dump, const struct mrc_view *view,
		      const struct path_snapshot *snapshot)
{
	const struct mrc_path *path = &snapshot->path;
	struct sk_buff *message = dump->message;
	struct mrc_envelope envelope;
	bool overflowed;

	mrc_view_envelope(view, path->id, &envelope);
	overflowed =
		mrc_dump_begin(dump) ||
		mrc_nla_put_address(message, MRC_A_LOCAL_ADDRESS, &envelope.source) ||
		mrc_nla_put_address(message, MRC_A_PEER_ADDRESS, &envelope.dest) ||
		nla_put_u32(message, MRC_A_PLANE_INDEX, mrc_path_plane(path->id)) ||
		nla_put_u32(message, MRC_A_PATH_SLOT, mrc_path_slot(path->id)) ||
		nla_put_u32(message, MRC_A_PATH_ENTROPY, mrc_envelope_entropy(&envelope)) ||
		(envelope.encapsulated &&
		 mrc_nla_put_bits(message, MRC_A_PATH_SRV6, &envelope.outer_dest)) ||
		(envelope.has_srh &&
		 mrc_nla_put_bits(message, MRC_A_PATH_SRH, &envelope.srh_entry)) ||
		nla_put_u8(message, MRC_A_PATH_STATE, snapshot->state) ||
		nla_put_u64_64bit(message, MRC_A_PATH_LOSSES, path->losses, MRC_A_PAD) ||
		nla_put_u64_64bit(message, MRC_A_PATH_SENT, snapshot->sent, MRC_A_PAD) ||
		nla_put_u64_64bit(message, MRC_A_STATE_AGE_MS, snapshot->age_ms, MRC_A_PAD) ||
		mrc_nla_put_if_any(message, MRC_A_PATH_UPLINK, mrc_view_uplink(view, path->id)) ||
		(snapshot->profile && nla_put_u64_64bit(message, MRC_A_PROFILE_ID,
							snapshot->profile->key.id, MRC_A_PAD)) ||
		(mrc_path_has_mtu_hole(path) && nla_put_flag(message, MRC_A_PATH_MTU_HOLE)) ||
		(snapshot->unresolved && nla_put_flag(message, MRC_A_PATH_UNRESOLVED)) ||
		(snapshot->unanswered && nla_put_flag(message, MRC_A_PATH_UNANSWERED)) ||
		(snapshot->on_link && nla_put_flag(message, MRC_A_PATH_ON_LINK)) ||
		(snapshot->slow_mbps &&
		 nla_put_u32(message, MRC_A_PATH_SLOW_MBPS, snapshot->slow_mbps)) ||
		(path->rtt_ns && nla_put_u64_64bit(message, MRC_A_RTT_NS, path->rtt_ns, MRC_A_PAD));
	return mrc_dump_end(dump, overflowed);
}

/* Loopback takes no path, and a spare is none until it stands in. */
static bool list_peer(struct mrc_dump *dump, struct mrc_peer *peer)
{
	const struct mrc_view *view = mrc_peer_view(peer);
	unsigned long *index = &dump->cursor->subindex;
	struct path_snapshot snapshot;

	for (; view && !view->local && take_snapshot(peer, view, *index, &snapshot); (*index)++)
		if (!snapshot.spare && !list_path(dump, view, &snapshot))
			return false;
	*index = 0;
	return true;
}

static bool list_peers(struct mrc_dump *dump)
{
	unsigned long *id = &dump->cursor->index;

	for (;; (*id)++) {
		struct mrc_peer *peer;
		bool fits;

		local_bh_disable();
		rcu_read_lock();
		peer = xa_find(&dump->device->peers.by_id, id, ULONG_MAX, XA_PRESENT);
		fits = !peer || !mrc_dump_shows(dump, &peer->key.local) || list_peer(dump, peer);
		rcu_read_unlock();
		local_bh_enable();
		if (!peer || !fits)
			return fits;
	}
}

int mrc_cmd_path_get(struct sk_buff *message, struct netlink_callback *callback)
{
	return mrc_dump_devices(message, callback, list_peers, MRC_FOR_PODS_TOO);
}

/* Under RCU. @paths is blank, and nobody else's. */
static bool list_prospects(struct mrc_dump *dump, const struct mrc_peer_key *ends,
			   struct mrc_paths *paths)
{
	unsigned long *index = &dump->cursor->index;
	struct mrc_view view;

	mrc_view_init(&view, &dump->device->net, &ends->local, &ends->remote, U16_MAX);
	mrc_view_shape(&view, paths, 0);
	mrc_view_deny(&view, paths, 0);
	for (; !view.local && *index < mrc_paths_count(paths); (*index)++) {
		struct path_snapshot snapshot = snapshot_of(paths, &view, *index);

		if (!snapshot.spare && !list_path(dump, &view, &snapshot))
			return false;
	}
	return true;
}

static bool preview_peer(struct mrc_dump *dump)
{
	struct netlink_callback *callback = dump->callback;
	struct mrc_peer_key ends;
	struct mrc_paths *paths;
	bool fits;

	dump->error = mrc_read_ends(&ends, &dump->device->net, mrc_dump_attributes(callback),
				    callback->extack);
	if (dump->error)
		return false;
	paths = kvzalloc(sizeof(*paths), GFP_KERNEL);
	if (!paths) {
		dump->error = -ENOMEM;
		return false;
	}
	rcu_read_lock();
	fits = list_prospects(dump, &ends, paths);
	rcu_read_unlock();
	kvfree(paths);
	return fits;
}

int mrc_cmd_path_preview(struct sk_buff *message, struct netlink_callback *callback)
{
	return mrc_dump_devices(message, callback, preview_peer, MRC_FOR_HOST);
}
