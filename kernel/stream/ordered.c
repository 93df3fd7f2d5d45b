// SPDX-License-Identifier: GPL-2.0
#include "peer/plain.h"
#include "stream/ordered.h"

#define SEND_RETRY_NS		(100 * NSEC_PER_USEC)

static void choose(struct mrc_channel *channel, struct mrc_course *course, u16 planes)
{
	unsigned int plane = mrc_plain_next_plane(channel->peer, planes);

	/* Switches hash the source port, so each connection has its own. */
	course->path = mrc_path_id(plane, channel->local_id & 0xff);
	course->chosen = mrc_view_resolved_planes(channel->view, BIT(plane));
}

/* Returns false if there is no plane. */
static bool find_path(struct mrc_channel *channel, struct mrc_course *course)
{
	u16 usable = channel->view ?
		     mrc_plain_usable_planes(channel->peer, channel->view, channel->mtu_class) : 0;

	if (unlikely(!course->chosen || !(usable & BIT(mrc_path_plane(course->path)))) && usable)
		choose(channel, course, mrc_plain_best_planes(channel->peer, channel->view, usable));
	return usable;
}

void mrc_course_move(struct mrc_channel *channel, struct mrc_course *course, u16 preferred)
{
	u16 left = BIT(mrc_path_plane(course->path)), planes;

	if (!find_path(channel, course))
		return;
	mrc_plain_avoid(channel->peer, left);
	planes = mrc_plain_usable_planes(channel->peer, channel->view, channel->mtu_class);
	planes = mrc_view_resolved_planes(channel->view, planes & ~left);
	if (!planes)
		return;
	choose(channel, course,
	       planes & preferred ?: mrc_plain_best_planes(channel->peer, channel->view, planes));
	mrc_count(channel->net, MRC_COUNT_ROCE_MOVES);
}

/* Returns the PSNs that it takes, as the source does. */
static u32 pick(struct mrc_channel *channel, struct mrc_ordered *stream,
		struct mrc_outgoing *packet, u32 psn)
{
	struct mrc_header *header = &packet->part.header;
	u32 span;

	if (channel->halted || channel->paging)
		return 0;
	*packet = (struct mrc_outgoing){ .psn = psn };
	span = stream->source->describe(channel, packet);
	header->dest_qpn = channel->remote_id;
	header->psn = packet->psn & MRC_PSN_MASK;
	packet->size = mrc_packet_size(mrc_header_size(header), packet->part.payload_size);
	return span;
}

/* Fills @burst from @packet on. Returns the PSN that follows it. */
static u32 fill(struct mrc_channel *channel, struct mrc_ordered *stream, struct mrc_burst *burst,
		struct mrc_outgoing *packet, u32 span)
{
	u32 limit = min_t(u32, READ_ONCE(channel->net->settings.burst),
			  MRC_MAX_BURST_SIZE / packet->size);
	struct mrc_part *part;
	u32 psn;

	do {
		part = mrc_burst_next_part(burst);
		*part = packet->part;
		/* Only a burst's last packet may be smaller than its first. */
		if (!burst->packets || packet->size == burst->segment_size)
			part->repeats = min(packet->alike, limit - burst->packets - 1);
		mrc_burst_add(burst, part, packet->size);
		psn = packet->psn + span + part->repeats;
	} while (burst->packets < limit && (span = pick(channel, stream, packet, psn)) &&
		 mrc_burst_fits(burst, packet->size));

	if (stream->source->asks && part->repeats)
		part->ack_requests = BIT(part->repeats - 1);
	else
		part->header.ack_request = stream->source->asks;
	return psn;
}

/* Returns whether it left. */
static bool send_frame(struct mrc_channel *channel, struct mrc_course *course,
		       struct mrc_ordered *stream, struct mrc_outgoing *packet, u32 span)
{
	bool resend = mrc_psn_before(packet->psn, stream->end);
	const struct mrc_part *unreadable = NULL;
	struct mrc_burst burst __uninitialized;
	u32 psn;

	mrc_burst_open(&burst, channel->view, course->path,
		       mrc_data_class(&channel->net->settings, channel->class), packet->psn);
	psn = fill(channel, stream, &burst, packet, span);
	channel->budget -= burst.packets;
	if (!mrc_burst_send(&burst, &unreadable)) {
		if (unreadable)
			stream->source->unreadable(channel, unreadable->cookie);
		return false;
	}
	stream->next = psn;
	if (mrc_psn_before(stream->end, psn))
		stream->end = psn;
	stream->outbound->sent += burst.packets;
	stream->outbound->resent += resend ? burst.packets : 0;
	mrc_count_many(channel->net, resend ? MRC_COUNT_RESENT : MRC_COUNT_DATA_SENT, burst.packets);
	mrc_pacer_sent(&course->pacer, burst.packets * burst.segment_size, channel->now_ns);
	return true;
}

bool mrc_ordered_send(struct mrc_channel *channel, struct mrc_course *course,
		      struct mrc_ordered *stream)
{
	struct mrc_waiter *waiter = &stream->outbound->waiter;
	struct mrc_outgoing packet __uninitialized;
	u32 span;
	u16 plane;

	for (;;) {
		/* Picking can itself use it up, on requests that send nothing. */
		if (channel->budget <= 0)
			return true;
		span = pick(channel, stream, &packet, stream->next);
		if (!span || !find_path(channel, course))
			break;
		if (channel->now_ns < course->pacer.ready_ns) {
			mrc_channel_wake_at(channel, course->pacer.ready_ns);
			return true;
		}
		plane = BIT(mrc_path_plane(course->path));
		if (waiter->joined && waiter->wanted != plane)
			mrc_line_leave(channel->net, waiter);
		if (!(mrc_line_take_turn(waiter) & plane) && !mrc_line_open_planes(channel->net, plane) &&
		    mrc_line_join(channel->net, waiter, &channel->bell, plane))
			return channel->now_ns < mrc_line_stalled_ns(channel->net, plane);
		if (!send_frame(channel, course, stream, &packet, span)) {
			mrc_channel_wake_at(channel, channel->now_ns + SEND_RETRY_NS);
			return false;
		}
	}
	if (unlikely(waiter->joined))
		mrc_line_leave(channel->net, waiter);
	return false;
}

void mrc_course_answer(struct mrc_channel *channel, struct mrc_course *course, u32 psn,
		       struct mrc_ack ack)
{
	struct mrc_header header = {
		.opcode = MRC_OP_ROCE_ACK,
		.dest_qpn = channel->remote_id,
		.psn = psn & MRC_PSN_MASK,
		.ack = ack,
	};

	if (find_path(channel, course))
		mrc_transmit_header(channel->view, course->path,
				    mrc_data_class(&channel->net->settings, channel->class), &header);
}

void mrc_course_marked(struct mrc_channel *channel, struct mrc_course *course)
{
	struct mrc_header header = { .opcode = MRC_OP_ROCE_CNP, .dest_qpn = channel->remote_id };

	mrc_count(channel->net, MRC_COUNT_MARKED_RECEIVED);
	if (channel->now_ns - course->notified_ns < MRC_NOTIFY_INTERVAL_NS ||
	    !find_path(channel, course))
		return;
	course->notified_ns = channel->now_ns;
	mrc_transmit_padded(channel->view, course->path,
			    mrc_control_class(&channel->net->settings, channel->class), &header,
			    MRC_CNP_PADDING);
	mrc_count(channel->net, MRC_COUNT_CNPS_SENT);
}

void mrc_course_notified(struct mrc_channel *channel, struct mrc_course *course)
{
	const struct mrc_plane *plane =
		rcu_dereference(channel->net->planes[mrc_path_plane(course->path)]);

	mrc_pacer_notify(&course->pacer, plane ? READ_ONCE(plane->speed_mbps) : 0, channel->now_ns);
	mrc_count(channel->net, MRC_COUNT_CNPS_RECEIVED);
}
