// SPDX-License-Identifier: GPL-2.0
#include "fabric/ev_set.h"
#include "fabric/neighbours.h"
#include "peer/peer.h"
#include "peer/transmit.h"

#define PROBES_PER_RUN		32

/* For the next hops of a peer that answers no probe. */
#define PLAIN_GREETING_NS	(20 * NSEC_PER_MSEC)

/* Enough for a few paths of each plane to be found dead or alive. */
#define RATION_PER_PLANE	8

/*
 * A forged ping draws a datagram to any address. So until that answers or has a QP, a datagram
 * pays for just one round of probes, and after them the timer rests.
 */
static bool is_rationed(const struct mrc_peer *peer)
{
	/* Only their being zero matters, so a torn read is harmless. */
	return data_race(!peer->paths.answered_ns && !peer->users);
}

/* Under the lock. */
static unsigned int probes_allowed(const struct mrc_peer *peer)
{
	return is_rationed(peer) ? min_t(unsigned int, peer->probe_ration, PROBES_PER_RUN) :
				   PROBES_PER_RUN;
}

/* Under the lock. A profile's EV has the state that the latest verdict on its path gave it. */
static void log_changes(struct mrc_peer *peer)
{
	unsigned int index = 0;

	while (mrc_path_log_find_change(&peer->log, &index)) {
		bool bad = peer->paths.health[index] == MRC_PATH_BAD;
		bool verdict = mrc_path_log_note(&peer->log, index, &peer->key.remote,
						 rcu_dereference(peer->view));

		if (peer->profile && (verdict || bad))
			mrc_ev_set_judge(peer->net, peer->profile, peer->profile_revision,
					 peer->paths.path[index].id,
					 bad ? MRC_EV_BAD : MRC_EV_GOOD);
	}
}

/* Drops the lock, first making sure that the timer will serve what the table now wants. */
static void unlock_and_arm(struct mrc_peer *peer)
	__releases(&peer->lock)
{
	u64 due_ns = peer->paths.due_ns;

	log_changes(peer);
	if (peer->roce)
		due_ns = peer->greeting.over ? 0 : ktime_get_ns() + PLAIN_GREETING_NS;
	if (due_ns && !peer->dead && (peer->roce || probes_allowed(peer)) &&
	    (!peer->armed_ns || due_ns < peer->armed_ns)) {
		peer->armed_ns = due_ns;
		hrtimer_start(&peer->timer, ns_to_ktime(due_ns), HRTIMER_MODE_ABS_SOFT);
	}
	spin_unlock(&peer->lock);
}

static void follow_speeds(struct mrc_peer *peer, const struct mrc_view *view)
{
	unsigned int index;

	for (index = 0; index < MRC_MAX_PLANES; index++) {
		const struct mrc_plane *plane = rcu_dereference(peer->net->planes[index]);

		mrc_load_set_speed(&peer->paths.load, index,
				   plane && !view->local ? READ_ONCE(plane->speed_mbps) : 0);
	}
}

/* Under the lock: lays the paths out anew if it must, and applies the denials. */
static void follow_view(struct mrc_peer *peer, const struct mrc_view *view, bool reconfigured)
{
	u64 now_ns = ktime_get_ns();
	bool reshaped = mrc_view_shape(view, &peer->paths, now_ns);

	peer->roce = view->roce;
	if (reshaped)
		mrc_path_log_reset(&peer->log);
	if (reconfigured)
		follow_speeds(peer, view);
	if (reshaped || reconfigured)
		mrc_view_deny(view, &peer->paths, now_ns);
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

	/* Or the paths would be laid out anew whenever the ports' routes come and go. */
	old = rcu_dereference(peer->view);
	view->has_gateway |= old && old->has_gateway;

	spin_lock(&peer->lock);
	old = view;
	if (!peer->dead) {
		old = rcu_replace_pointer(peer->view, view, lockdep_is_held(&peer->lock));
		follow_view(peer, view, !old || old->generation != view->generation);
	}
	unlock_and_arm(peer);
	if (old)
		kfree_rcu(old, rcu);
	if (view->roce)
		mrc_greeting_repeat(view);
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

/* Keeps the ids of the peers at one address apart. It leaves the bit that asks for a detour. */
static u16 probe_id_mask(const struct mrc_peer *peer)
{
	return mrc_peer_tag(peer) * 0x9e36;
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
		.timestamp = mrc_peer_tag(peer),
	};
}

static void send_port_status(const struct mrc_peer *peer, const struct mrc_view *view,
			     const struct mrc_path_probe *probe, u16 usable)
{
	struct mrc_header header = request_for(peer, probe);

	header.endpoint.op = MRC_ENDPOINT_PORT_STATUS;
	header.endpoint.port_mask = usable;
	mrc_transmit_header(view, probe->path, mrc_control_class(&view->net->settings, MRC_ANY_CLASS),
			    &header);
	mrc_count(view->net, MRC_COUNT_PORT_UPDATES_SENT);
}

/* Full size is that of the data, since a fabric need not carry all that its ports could. */
static void send_probe(const struct mrc_peer *peer, const struct mrc_view *view,
		       const struct mrc_path_probe *probe)
{
	struct mrc_header header = request_for(peer, probe);
	u32 size = probe->full_size && READ_ONCE(peer->ours) ? READ_ONCE(peer->largest_lost) : 0;

	header.psn ^= probe_id_mask(peer);
	header.endpoint.op = MRC_ENDPOINT_PROBE;
	/* In the data class, so that it meets what data would. */
	mrc_transmit_padded(view, probe->path, mrc_data_class(&view->net->settings, MRC_ANY_CLASS),
			    &header, mrc_probe_padding(view->net, &header, size));
	mrc_count(view->net, MRC_COUNT_PATH_PROBES_SENT);
}

/* By now the planes that lead to the peer have found their next hops. */
static void end_greeting(struct mrc_peer *peer, const struct mrc_view *view)
{
	struct sk_buff_head waiting;
	u16 usable, resolved;

	if (likely(READ_ONCE(peer->greeting.over)) || !view)
		return;
	usable = mrc_view_planes(view, 0);
	resolved = view->local ? usable : mrc_view_resolved_planes(view, usable);
	__skb_queue_head_init(&waiting);
	spin_lock(&peer->lock);
	WRITE_ONCE(peer->greeting.over, true);
	skb_queue_splice_init(&peer->greeting.waiting, &waiting);
	if (resolved && mrc_view_is_direct(view) && !view->roce)
		mrc_paths_suspect(&peer->paths, usable & ~resolved, ktime_get_ns());
	unlock_and_arm(peer);
	mrc_greeting_release(&waiting, view, resolved);
}

/* The peer, or the switch in between, may have another link address by now. */
static void doubt_hops(const struct mrc_view *view, unsigned long planes)
{
	unsigned int index;

	for_each_set_bit(index, &planes, MRC_MAX_PLANES) {
		struct mrc_plane *plane = rcu_dereference(view->net->planes[index]);

		if (plane && !view->local)
			mrc_neighbour_doubt(plane, &view->hop[index]);
	}
}

static enum hrtimer_restart probe_paths(struct hrtimer *timer)
{
	struct mrc_peer *peer = container_of(timer, struct mrc_peer, timer);
	struct mrc_timing timing = mrc_settings_timing(&peer->net->settings);
	struct mrc_path_probe probes[PROBES_PER_RUN];
	const struct mrc_view *view;
	unsigned int count, i;
	u16 usable, silent = 0;

	rcu_read_lock();
	view = mrc_peer_view(peer);
	spin_lock(&peer->lock);
	peer->armed_ns = 0;
	usable = view ? mrc_view_planes(view, 0) : 0;
	count = peer->roce ? 0 : mrc_paths_poll(&peer->paths, &timing, usable, ktime_get_ns(), probes,
						probes_allowed(peer));
	WRITE_ONCE(peer->probe_ration, peer->probe_ration - min_t(u16, count, peer->probe_ration));
	unlock_and_arm(peer);
	for (i = 0; i < count; i++) {
		if (probes[i].repeats)
			silent |= BIT(mrc_path_plane(probes[i].path));
		if (probes[i].port_status)
			send_port_status(peer, view, &probes[i], usable);
		else
			send_probe(peer, view, &probes[i]);
	}
	if (view && (silent || view->roce)) {
		end_greeting(peer, view);
		doubt_hops(view, silent);
	}
	rcu_read_unlock();
	return HRTIMER_NORESTART;
}

void mrc_peer_renew_ration(struct mrc_peer *peer, const struct mrc_view *view)
{
	u16 ration = RATION_PER_PLANE * hweight16(READ_ONCE(peer->paths.planes));
	struct mrc_timing timing;

	if (likely(!is_rationed(peer)) || view->roce || READ_ONCE(peer->probe_ration) == ration)
		return;
	timing = mrc_settings_timing(&peer->net->settings);
	spin_lock(&peer->lock);
	/* The timer rested before the last probes were missed, and the datagram should know. */
	if (!peer->probe_ration)
		mrc_paths_poll(&peer->paths, &timing, mrc_view_planes(view, 0), ktime_get_ns(),
			       NULL, 0);
	WRITE_ONCE(peer->probe_ration, ration);
	unlock_and_arm(peer);
}

u16 mrc_peer_pin(struct mrc_peer *peer, const struct mrc_view *view, u32 hash,
		 unsigned int mtu_class)
{
	u16 path = mrc_paths_pin(&peer->paths, hash, mrc_view_planes(view, mtu_class));

	mrc_peer_check_path(peer, path);
	return path;
}

bool mrc_peer_send_datagram(struct mrc_peer *peer, const struct mrc_view *view, u16 path,
			    struct sk_buff *skb, enum mrc_traffic traffic)
{
	struct mrc_way way = mrc_way_of(view, path, traffic);
	bool held = false;

	if (skb && unlikely(!READ_ONCE(peer->greeting.over))) {
		spin_lock(&peer->lock);
		held = !peer->dead && mrc_greeting_hold(&peer->greeting, view, way.plane, skb);
		spin_unlock(&peer->lock);
	}
	return held || (skb && mrc_transmit_skb(&way, skb, (struct mrc_cut){ 1, 0, skb->len }));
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

void mrc_peer_check_silence(struct mrc_peer *peer, u16 path, u64 since_ns)
{
	if (path == MRC_NO_PATH)
		return;
	spin_lock(&peer->lock);
	mrc_paths_check_silence(&peer->paths, path, since_ns, ktime_get_ns());
	unlock_and_arm(peer);
}

bool mrc_peer_awaits(struct mrc_peer *peer, u16 id)
{
	bool awaits;

	spin_lock(&peer->lock);
	awaits = mrc_paths_awaits(&peer->paths, id ^ probe_id_mask(peer));
	spin_unlock(&peer->lock);
	return awaits;
}

void mrc_peer_answered(struct mrc_peer *peer, const struct mrc_header *response)
{
	spin_lock(&peer->lock);
	if (response->endpoint.op == MRC_ENDPOINT_PROBE)
		mrc_paths_answered(&peer->paths, response->psn ^ probe_id_mask(peer), ktime_get_ns());
	else
		mrc_paths_status_answered(&peer->paths, response->psn, ktime_get_ns());
	unlock_and_arm(peer);
	end_greeting(peer, mrc_peer_view(peer));
}

/*
 * Hosts that are cabled to each other give a cable's two ends different numbers. The plane that
 * brought the update is then up, whatever that says of the peer's plane of the same number.
 */
void mrc_peer_port_status(struct mrc_peer *peer, const struct mrc_packet *request, bool ours)
{
	u32 mask = request->header.endpoint.port_mask;
	u16 source_port = request->envelope.source_port;
	const struct mrc_view *view = mrc_peer_view(peer);

	if (ours && view && mrc_view_is_direct(view) && !peer->profile &&
	    source_port != mrc_path_source_port(request->path) &&
	    mask & BIT(mrc_path_plane(source_port)))
		mask |= BIT(mrc_path_plane(request->path));
	spin_lock(&peer->lock);
	peer->paths.ports.any_order = !ours;
	mrc_paths_port_status(&peer->paths, mask, request->header.psn, ktime_get_ns());
	unlock_and_arm(peer);
}

void mrc_peer_wake(struct mrc_peer *peer)
{
	spin_lock(&peer->lock);
	mrc_paths_wake(&peer->paths, ktime_get_ns());
	/* Strangers can make thousands of these. They learn of it with their next probe. */
	if (is_rationed(peer))
		spin_unlock(&peer->lock);
	else
		unlock_and_arm(peer);
}

void mrc_peer_start(struct mrc_peer *peer)
{
	peer->paths.budget = &peer->net->probe_budget;
	peer->log.net = peer->net;
	peer->log.paths = &peer->paths;
	spin_lock_init(&peer->lock);
	__skb_queue_head_init(&peer->greeting.waiting);
	hrtimer_setup(&peer->timer, probe_paths, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
}

void mrc_peer_stop(struct mrc_peer *peer)
{
	struct mrc_peer_sprayer *sprayer;
	struct mrc_view *view;

	spin_lock_bh(&peer->lock);
	peer->dead = true;
	view = rcu_replace_pointer(peer->view, NULL, lockdep_is_held(&peer->lock));
	sprayer = rcu_replace_pointer(peer->tcp.sprayer, NULL, lockdep_is_held(&peer->lock));
	__skb_queue_purge(&peer->greeting.waiting);
	spin_unlock_bh(&peer->lock);
	hrtimer_cancel(&peer->timer);
	if (view)
		kfree_rcu(view, rcu);
	if (sprayer)
		kfree_rcu(sprayer, rcu);
}
