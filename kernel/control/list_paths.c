// SPDX-License-Identifier: GPL-2.0
#include "control/dump.h"
#include "control/listings.h"
#include "control/netlink.h"
#include "net/peer.h"

/* A turn that is owed for longer than this only shows that nothing is being sent. */
#define SKIP_SHOWN_NS	(100 * NSEC_PER_MSEC)

struct path_snapshot {
	struct mrc_path path;
	enum mrc_path_state state;
	bool spare;
};

static enum mrc_path_state state_of(const struct mrc_paths *paths, unsigned int index, u16 usable)
{
	if (paths->health[index] == MRC_PATH_DENIED)
		return MRC_PATH_STATE_DENIED;
	if (!(usable & ~paths->ports.remote_down & BIT(mrc_path_plane(paths->path[index].id))))
		return MRC_PATH_STATE_DOWN;
	if (paths->health[index] == MRC_PATH_SUSPECT)
		return MRC_PATH_STATE_SUSPECT;
	if (paths->health[index] == MRC_PATH_BAD)
		return MRC_PATH_STATE_BAD;
	if (READ_ONCE(paths->skips[index]) &&
	    ktime_get_ns() < READ_ONCE(paths->skipped_ns) + SKIP_SHOWN_NS)
		return MRC_PATH_STATE_SKIPPED;
	return MRC_PATH_STATE_GOOD;
}

static bool take_snapshot(struct mrc_peer *peer, const struct mrc_view *view, unsigned int index,
			  struct path_snapshot *snapshot)
{
	const struct mrc_paths *paths = &peer->paths;
	bool exists;

	spin_lock(&peer->lock);
	exists = index < mrc_paths_count(paths);
	if (exists)
		*snapshot = (struct path_snapshot){
			.path = paths->path[index],
			.state = state_of(paths, index, mrc_view_planes(view, 0)),
			.spare = paths->health[index] == MRC_PATH_SPARE,
		};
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
	overflowed = mrc_dump_begin(dump) ||
		     mrc_nla_put_address(message, MRC_A_LOCAL_ADDRESS, &envelope.source) ||
		     mrc_nla_put_address(message, MRC_A_PEER_ADDRESS, &envelope.dest) ||
		     nla_put_u32(message, MRC_A_PLANE_INDEX, mrc_path_plane(path->id)) ||
		     nla_put_u32(message, MRC_A_PATH_SLOT, mrc_path_slot(path->id)) ||
		     nla_put_u32(message, MRC_A_PATH_ENTROPY, mrc_envelope_entropy(&envelope)) ||
		     (envelope.encapsulated &&
		      mrc_nla_put_bits(message, MRC_A_PATH_SRV6, &envelope.outer_dest)) ||
		     (envelope.has_srh && mrc_nla_put_bits(message, MRC_A_PATH_SRH, &envelope.srh_entry)) ||
		     nla_put_u8(message, MRC_A_PATH_STATE, snapshot->state) ||
		     nla_put_u64_64bit(message, MRC_A_PATH_LOSSES, path->losses, MRC_A_PAD) ||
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
		peer = xa_find(&dump->device->net.peers.by_id, id, ULONG_MAX, XA_PRESENT);
		fits = !peer || list_peer(dump, peer);
		rcu_read_unlock();
		local_bh_enable();
		if (!peer || !fits)
			return fits;
	}
}

int mrc_cmd_path_get(struct sk_buff *message, struct netlink_callback *callback)
{
	return mrc_dump_devices(message, callback, list_peers);
}
