// SPDX-License-Identifier: GPL-2.0
#include "net/endpoint.h"
#include "net/frame.h"
#include "net/packet.h"
#include "net/peer.h"
#include "net/survey.h"

/* Room for 32 nodes at a time to probe every path. */
#define STRANGER_ANSWERS_PER_SECOND	8192

bool mrc_endpoint_probe(const struct mrc_view *view, u16 path, struct mrc_header *header, u32 size)
{
	u32 most = mrc_nominal_size(mrc_packet_size(MRC_MAX_DATA_HEADER_SIZE,
						    READ_ONCE(view->net->rdma_mtu)));
	u32 bare;

	header->opcode = MRC_OP_ENDPOINT_REQUEST;
	header->dest_qpn = MRC_ENDPOINT_QPN;
	header->endpoint.op = MRC_ENDPOINT_PROBE;
	bare = mrc_nominal_size(mrc_packet_size(mrc_header_size(header), 0));
	/* In the data class, so that it meets what data would. */
	return mrc_send_padded(view, path, READ_ONCE(view->net->settings.dscp_data), header,
			       clamp(size, bare, most) - bare);
}

static void respond(const struct mrc_view *view, u16 path, const struct mrc_header *request)
{
	struct mrc_header response = {
		.opcode = MRC_OP_ENDPOINT_RESPONSE,
		.dest_qpn = MRC_ENDPOINT_QPN,
		.psn = request->psn,
		.timestamp = request->has_timestamp ? request->timestamp : 0,
		.endpoint.op = request->endpoint.op,
	};

	mrc_send_header(view, path, READ_ONCE(view->net->settings.dscp_control), &response);
}

/* Which of @usable may carry the response: the request's own plane, unless it wants a detour. */
static u16 planes_for_response(const struct mrc_packet *request, u16 usable)
{
	u16 others = usable & ~BIT(mrc_path_plane(request->path));

	return others && mrc_probe_wants_detour(request->header.psn) ? others : usable;
}

static void answer_peer(struct mrc_peer *peer, const struct mrc_packet *request)
{
	const struct mrc_view *view = mrc_peer_view(peer);
	struct mrc_path_cursor cursor;

	if (!view)
		return;
	if (request->header.endpoint.op == MRC_ENDPOINT_PORT_STATUS) {
		mrc_count(peer->net, MRC_COUNT_PORT_UPDATES_RECEIVED);
		mrc_peer_port_status(peer, &request->header);
	}
	memset(&cursor, get_random_u8(), sizeof(cursor));
	respond(view,
		mrc_paths_mirror(&peer->paths, &cursor, request->path,
				 planes_for_response(request, mrc_view_planes(view, 0))),
		&request->header);
}

/* The kernel's own rate limiter refuses whenever two CPUs meet in it. */
static bool may_answer_stranger(struct mrc_net *net)
{
	unsigned long began = READ_ONCE(net->strangers.began), now = jiffies;

	if (now - began >= HZ && cmpxchg(&net->strangers.began, began, now) == began)
		atomic_set(&net->strangers.answers, 0);
	return atomic_add_unless(&net->strangers.answers, 1, STRANGER_ANSWERS_PER_SECOND);
}

/* A node that we have no dealings with gets its answer, but no state. */
static noinline void answer_stranger(struct mrc_net *net, const struct mrc_peer_key *key,
				     const struct mrc_packet *request)
{
	unsigned long planes = planes_for_response(request, READ_ONCE(net->up_planes[0]));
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

void mrc_endpoint_receive(struct mrc_net *net, const struct mrc_packet *packet)
{
	struct mrc_peer_key key = { packet->envelope.dest, packet->envelope.source };
	const struct mrc_header *header = &packet->header;
	struct mrc_peer *peer = mrc_peer_find(net, &key);

	if (header->dest_qpn != MRC_ENDPOINT_QPN || header->endpoint.op > MRC_ENDPOINT_PROBE) {
		mrc_count(net, MRC_COUNT_RX_MALFORMED);
	} else if (mrc_survey_receive(net, packet)) {
		return;
	} else if (header->opcode == MRC_OP_ENDPOINT_RESPONSE) {
		if (peer)
			mrc_peer_answered(peer, header);
	} else if (peer) {
		answer_peer(peer, packet);
	} else if (!is_from_one_node(&packet->envelope)) {
		mrc_count(net, MRC_COUNT_RX_WRONG_SOURCE);
	} else if (may_answer_stranger(net)) {
		answer_stranger(net, &key, packet);
	} else {
		mrc_count(net, MRC_COUNT_RX_NO_ANSWER);
	}
}
