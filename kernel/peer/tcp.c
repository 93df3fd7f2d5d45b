// SPDX-License-Identifier: GPL-2.0
#include "peer/tcp.h"
#include "peer/transmit.h"

/* As for SACKs: only probes show that the way back has died. */
#define RECEIPTS_PER_CHECK	32

/* For how long the path of the peer's latest buffer is preferred, and is sure to work. */
#define MIRROR_TIME		HZ
#define PROVEN_TIME		(HZ / 20)

/* NULL for lack of memory. */
static struct mrc_peer_sprayer *sprayer_of(struct mrc_peer *peer)
{
	struct mrc_peer_sprayer *sprayer = rcu_dereference(peer->tcp.sprayer);

	if (likely(sprayer))
		return sprayer;
	sprayer = kzalloc(sizeof(*sprayer), GFP_ATOMIC | __GFP_NOWARN);
	if (!sprayer)
		return NULL;
	spin_lock_init(&sprayer->lock);
	sprayer->state.cursor.plane = get_random_u8();
	spin_lock(&peer->lock);
	if (peer->dead || rcu_access_pointer(peer->tcp.sprayer))
		kfree(sprayer);
	else
		rcu_assign_pointer(peer->tcp.sprayer, sprayer);
	spin_unlock(&peer->lock);
	return rcu_dereference(peer->tcp.sprayer);
}

bool mrc_peer_spray_tcp(struct mrc_peer *peer, const struct mrc_view *view,
			struct mrc_tcp_ticket *ticket)
{
	struct mrc_timing timing = mrc_settings_timing(&peer->net->settings);
	struct mrc_peer_sprayer *sprayer = sprayer_of(peer);
	struct mrc_findings findings = {};
	u64 now_ns;
	u32 rtt_ns;

	if (!sprayer)
		return false;
	spin_lock(&sprayer->lock);
	now_ns = ktime_get_ns();
	mrc_tcp_spray(&sprayer->state, &peer->paths, mrc_view_planes(view, 0), &timing, now_ns,
		      ticket, &findings);
	rtt_ns = sprayer->state.delivered_rtt_ns;
	spin_unlock(&sprayer->lock);
	mrc_peer_report(peer, &findings, rtt_ns, now_ns);
	WRITE_ONCE(peer->tcp.latest_psn, ticket->psn);
	return ticket->path != MRC_NO_PATH;
}

void mrc_peer_tcp_refused(struct mrc_peer *peer, const struct mrc_tcp_ticket *ticket)
{
	struct mrc_peer_sprayer *sprayer = rcu_dereference(peer->tcp.sprayer);

	if (!sprayer)
		return;
	spin_lock(&sprayer->lock);
	mrc_tcp_refused(&sprayer->state, ticket->psn);
	spin_unlock(&sprayer->lock);
}

void mrc_peer_take_receipt(struct mrc_peer *peer, const struct mrc_packet *receipt)
{
	struct mrc_peer_sprayer *sprayer = rcu_dereference(peer->tcp.sprayer);
	struct mrc_findings findings = {};
	u64 now_ns;

	if (!sprayer)
		return;
	spin_lock(&sprayer->lock);
	now_ns = ktime_get_ns();
	mrc_tcp_receipt(&sprayer->state, receipt->header.psn, now_ns, &findings);
	spin_unlock(&sprayer->lock);
	mrc_peer_report(peer, &findings, 0, now_ns);
}

static u16 mirror(struct mrc_peer *peer, const struct mrc_view *view, u16 path)
{
	struct mrc_path_cursor cursor;

	memset(&cursor, (u8)(path + mrc_path_plane(path)), sizeof(cursor));
	return mrc_paths_mirror(&peer->paths, &cursor, path, mrc_view_planes(view, 0));
}

/* A flow whose acknowledgements all took one plane would stand still until probes found it dead. */
u16 mrc_peer_pin_tcp(struct mrc_peer *peer, const struct mrc_view *view, u32 hash)
{
	unsigned long heard = READ_ONCE(peer->tcp.heard);
	u16 path;

	if (!heard || jiffies - heard > MIRROR_TIME)
		return mrc_peer_pin(peer, view, hash, 0);
	path = mirror(peer, view, READ_ONCE(peer->tcp.heard_path));
	if (jiffies - heard > PROVEN_TIME)
		mrc_peer_check_path(peer, path);
	return path;
}

void mrc_peer_send_receipt(struct mrc_peer *peer, const struct mrc_packet *segment)
{
	const struct mrc_view *view = mrc_peer_view(peer);
	struct mrc_header receipt = {
		.opcode = MRC_OP_TCP_RECEIPT,
		.dest_qpn = MRC_ENDPOINT_QPN,
		.psn = segment->header.psn,
	};
	u16 path;

	if (!view)
		return;
	WRITE_ONCE(peer->tcp.heard, jiffies);
	WRITE_ONCE(peer->tcp.heard_path, segment->path);
	path = mirror(peer, view, segment->path);
	mrc_transmit_header(view, path, mrc_control_class(&peer->net->settings, MRC_ANY_CLASS),
			    &receipt);
	if (receipt.psn % RECEIPTS_PER_CHECK == 0)
		mrc_peer_check_path(peer, path);
}
