// SPDX-License-Identifier: GPL-2.0
#include "peer/endpoint.h"
#include "peer/survey.h"
#include "peer/transmit.h"

/* Room for 32 nodes at a time to probe every path. */
#define STRANGER_ANSWERS_PER_SECOND	8192

static void respond(const struct mrc_view *view, u16 path, const struct mrc_header *request)
{
	struct mrc_header response = {
		.opcode = MRC_OP_ENDPOINT_RESPONSE,
		.dest_qpn = MRC_ENDPOINT_QPN,
		.psn = request->psn,
		.timestamp = request->has_timestamp ? request->timestamp : 0,
		.endpoint.op = request->endpoint.op,
	};

	mrc_transmit_header(view, path, mrc_control_class(&view->net->settings, MRC_ANY_CLASS),
			    &response);
}

static bool wants_detour(const struct mrc_header *request)
{
	bool of_survey = request->private_timestamp && request->timestamp < MRC_FIRST_PROFILE_TAG;

	return mrc_probe_wants_detour(request->psn) && !of_survey;
}

static bool answer_peer(struct mrc_peer *peer, const struct mrc_packet *request, bool ours)
{
	const struct mrc_view *view = mrc_peer_view(peer);
	struct mrc_path_cursor cursor;
	u16 usable, path;

	if (!view)
		return false;
	memset(&cursor, get_random_u8(), sizeof(cursor));
	usable = mrc_view_planes(view, 0);
	if (peer->profile)
		usable &= READ_ONCE(peer->paths.allowed_planes);
	if (ours && wants_detour(&request->header))
		usable = usable & ~BIT(mrc_path_plane(request->path)) ?: usable;
	path = mrc_paths_mirror(&peer->paths, &cursor, request->path, usable);
	respond(view, path, &request->header);
	return path != MRC_NO_PATH || !peer->profile;
}

/* The kernel's own rate limiter refuses whenever two CPUs meet in it. */
static bool may_answer_stranger(struct mrc_stranger_quota *quota)
{
	unsigned long began = READ_ONCE(quota->began), now = jiffies;

	if (now - began >= HZ && cmpxchg(&quota->began, began, now) == began)
		atomic_set(&quota->answers, 0);
	return atomic_add_unless(&quota->answers, 1, STRANGER_ANSWERS_PER_SECOND);
}

/* A node that we have no dealings with gets its answer, but no state. */
static noinline void answer_stranger(struct mrc_net *net, const struct mrc_peer_key *key,
				     const struct mrc_packet *request)
{
	unsigned long planes = READ_ONCE(net->up_planes[0]);
	unsigned int plane = mrc_path_plane(request->path);
	struct mrc_view view;

	if (!planes)
		return;
	if (!(planes & BIT(plane)))
		plane = find_nth_bit(&planes, MRC_MAX_PLANES, get_random_u8() % hweight16(planes));
	mrc_view_init(&view, net, &key->local, &key->remote, BIT(plane));
	respond(&view, mrc_path_id(plane, mrc_path_slot(request->path)), &request->header);
}

static bool is_from_one_node(const struct mrc_envelope *envelope)
{
	return mrc_address_is_unicast(&envelope->source) &&
	       mrc_address_is_ipv4(&envelope->source) == envelope->ipv4;
}

/* An answer takes the device's own paths, unless only a profile's are good. */
static int merit(const struct mrc_peer *peer)
{
	return 2 * !!READ_ONCE(peer->paths.good_planes) + !peer->profile;
}

static void take_request(struct mrc_peer_table *peers, const struct mrc_peer_key *key,
			 const struct mrc_packet *request)
{
	bool update = request->header.endpoint.op == MRC_ENDPOINT_PORT_STATUS;
	struct mrc_peer *peer, *best = NULL;
	struct mrc_net *net = peers->net;
	struct rhlist_head *position;
	bool ours;

	peer = mrc_peer_find(peers, key, 0);
	ours = peer && READ_ONCE(peer->ours);
	rhl_for_each_entry_rcu(peer, position, mrc_peers_at(peers, key), node) {
		if (mrc_peer_view(peer) && update)
			mrc_peer_port_status(peer, request, ours);
		if (!best || merit(peer) > merit(best))
			best = peer;
	}
	if (best && update)
		mrc_count(net, MRC_COUNT_PORT_UPDATES_RECEIVED);
	if (best && answer_peer(best, request, ours))
		return;
	if (!is_from_one_node(&request->envelope))
		mrc_count(net, MRC_COUNT_RX_WRONG_SOURCE);
	else if (may_answer_stranger(&peers->strangers))
		answer_stranger(net, key, request);
	else
		mrc_count(net, MRC_COUNT_RX_NO_ANSWER);
}

/* A responder may adjust the timestamp, so the id decides, and the echo only settles a tie. */
static void take_response(struct mrc_peer_table *peers, const struct mrc_peer_key *key,
			  const struct mrc_packet *packet)
{
	const struct mrc_header *response = &packet->header;
	u16 tag = response->timestamp >= MRC_FIRST_PROFILE_TAG ? response->timestamp : 0;
	struct mrc_peer *peer, *asker = NULL;
	struct rhlist_head *position;

	rhl_for_each_entry_rcu(peer, position, mrc_peers_at(peers, key), node) {
		/* All of them send the same update. */
		if (response->endpoint.op == MRC_ENDPOINT_PORT_STATUS)
			mrc_peer_answered(peer, response);
		else if (mrc_peer_awaits(peer, response->psn) && (!asker || mrc_peer_tag(peer) == tag))
			asker = peer;
	}
	if (!asker && !mrc_survey_receive_adjusted(peers->net, packet) &&
	    response->endpoint.op == MRC_ENDPOINT_PROBE)
		asker = mrc_peer_find(peers, key, tag);
	if (asker)
		mrc_peer_answered(asker, response);
}

void mrc_endpoint_receive(struct mrc_peer_table *peers, const struct mrc_packet *packet)
{
	struct mrc_peer_key key = { packet->envelope.dest, packet->envelope.source };
	const struct mrc_header *header = &packet->header;

	if (header->dest_qpn != MRC_ENDPOINT_QPN || header->endpoint.op > MRC_ENDPOINT_PROBE)
		mrc_count(peers->net, MRC_COUNT_RX_MALFORMED);
	else if (mrc_survey_receive(peers->net, packet))
		return;
	else if (header->opcode == MRC_OP_ENDPOINT_RESPONSE)
		take_response(peers, &key, packet);
	else
		take_request(peers, &key, packet);
}
