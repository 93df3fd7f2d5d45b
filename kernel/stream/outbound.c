// SPDX-License-Identifier: GPL-2.0
#include "fabric/plane.h"
#include "peer/transmit.h"
#include "stream/outbound.h"

#define FIRST_SLOTS		16

/* Messages that come one at a time, and that nobody waits for, share a SACK for this long. */
#define ASK_INTERVAL_NS		(100 * NSEC_PER_USEC)

struct mrc_tx_slot *mrc_outbound_alloc_slots(void)
{
	return kcalloc(FIRST_SLOTS, sizeof(struct mrc_tx_slot), GFP_KERNEL_ACCOUNT);
}

/* Follows the device's speed, and its settings or the CC profile. Loopback has no line rate. */
static void tune(const struct mrc_channel *channel, struct mrc_outbound *stream)
{
	const struct mrc_profile_settings *profile = NULL;
	const struct mrc_net *net = channel->net;
	struct mrc_nscc_params params;

	if (channel->cc)
		profile = &mrc_profile_now(channel->cc)->settings;
	params = mrc_nscc_params_of(profile ? &profile->cc : &net->settings.cc,
				    channel->view->local ? 0 : mrc_net_line_rate(net));
	stream->generation = channel->view->generation;
	stream->timestamps = stream->source->may_stamp && READ_ONCE(net->settings.timestamps);
	stream->sender.uncontrolled = profile && profile->mode != MRC_MODE_NSCC;
	mrc_nscc_tune(&stream->sender.cwnd, &params);
}

void mrc_outbound_init(struct mrc_channel *channel, struct mrc_outbound *stream,
		       const struct mrc_source *source, u32 first_psn)
{
	u32 full_size = mrc_packet_size(MRC_MAX_DATA_HEADER_SIZE,
					1U << mrc_channel_mtu_shift(channel));
	struct mrc_timing timing = mrc_settings_timing(&channel->net->settings);

	stream->source = source;
	stream->generation = 0;
	stream->unasked = false;
	mrc_sender_init(&stream->sender, &channel->peer->paths, &timing, first_psn,
			mrc_nominal_size(full_size), get_random_u32(), stream->sender.window.slots,
			FIRST_SLOTS);
}

/* Without memory the window just stays as small as it is. Beyond the peer's range it is no use. */
static bool grow_window(struct mrc_tx_window *window)
{
	struct mrc_tx_slot *old = window->slots, *slots;

	if (window->capacity == MRC_TX_MAX_SLOTS || window->capacity >= window->range)
		return false;
	slots = kcalloc(2 * window->capacity, sizeof(*slots), GFP_ATOMIC | __GFP_NOWARN);
	if (!slots)
		return false;
	mrc_tx_window_move(window, slots, 2 * window->capacity);
	kfree(old);
	return !mrc_tx_window_full(window);
}

static bool offer_new(struct mrc_channel *channel, struct mrc_outbound *stream, u32 *cookie)
{
	struct mrc_tx_window *window = &stream->sender.window;

	return stream->source->offer(channel, window->next, cookie) &&
	       (!mrc_tx_window_full(window) || grow_window(window));
}

/* Finds the packet to send next, if there is one and the congestion window has room. */
static bool pick_any(struct mrc_channel *channel, struct mrc_outbound *stream,
		     struct mrc_outgoing *packet)
{
	struct mrc_sender *sender = &stream->sender;
	u32 psn, cookie;

	if (channel->budget <= 0 || channel->halted)
		return false;
	if (mrc_sender_next_lost(sender, &psn))
		cookie = mrc_tx_slot(&sender->window, psn)->cookie;
	else if (offer_new(channel, stream, &cookie))
		psn = sender->window.next;
	else
		return false;
	if (!mrc_sender_may_send(sender))
		return false;

	*packet = (struct mrc_outgoing){
		.header.dest_qpn = channel->remote_id,
		.header.has_timestamp = stream->timestamps,
		.psn = psn,
		.cookie = cookie,
	};
	stream->source->describe(channel, packet);
	packet->size = mrc_packet_size(mrc_header_size(&packet->header), packet->payload_size);
	if (psn != sender->window.next)
		packet->alike = 0;
	return true;
}

/* Moves on by @count of the packets that are alike. */
static void step(struct mrc_outgoing *packet, u32 count)
{
	packet->alike -= count;
	packet->psn += count;
	packet->offset += count * packet->payload_size;
	packet->header.data.address += count * packet->payload_size;
}

/* pick_any(), in short for the middle of a long message. @packet is the one picked before. */
static bool pick(struct mrc_channel *channel, struct mrc_outbound *stream,
		 struct mrc_outgoing *packet)
{
	struct mrc_sender *sender = &stream->sender;

	if (!packet->alike || packet->psn + 1 != sender->window.next || channel->budget <= 0 ||
	    channel->halted || mrc_tx_window_full(&sender->window))
		return pick_any(channel, stream, packet);
	if (!mrc_sender_may_send(sender))
		return false;
	step(packet, 1);
	return true;
}

/* After such a packet nothing can be sent until a SACK comes, so it must ask for one. */
static bool next_fills_ring(const struct mrc_tx_window *window)
{
	return window->next + 1 - window->oldest == window->capacity;
}

/* Enters a packet in the window, and completes its @header. */
static __always_inline void record(struct mrc_channel *channel, struct mrc_outbound *stream,
				   const struct mrc_transmission *transmission,
				   struct mrc_header *header)
{
	mrc_sender_send(&stream->sender, transmission, header, channel->now_ns);
	if (header->ack_request)
		stream->asked_ns = channel->now_ns;
}

/*
 * Has as many of the packets that are alike follow @packet as the frame takes, and returns their
 * number. They may overstep the congestion window, or each SACK would release a stunted burst.
 */
static u32 repeat(struct mrc_channel *channel, struct mrc_outbound *stream, struct mrc_frame *frame,
		  struct mrc_outgoing *packet, struct mrc_transmission *transmission)
{
	const struct mrc_tx_window *window = &stream->sender.window;
	u32 limit = min_t(u32, packet->alike, frame->max_packets - frame->packets);
	u16 ack_requests = 0;
	u32 count;

	for (count = 0; count < limit && !mrc_tx_window_full(window); count++) {
		transmission->psn++;
		transmission->last = next_fills_ring(window);
		record(channel, stream, transmission, &packet->header);
		ack_requests |= packet->header.ack_request << count;
	}
	mrc_frame_repeat(frame, count, ack_requests);
	return count;
}

static void add_packet(struct mrc_channel *channel, struct mrc_outbound *stream,
		       struct mrc_frame *frame, u16 path, struct mrc_outgoing *packet)
{
	const struct mrc_tx_window *window = &stream->sender.window;
	bool resend = packet->psn != window->next;
	struct mrc_transmission transmission = {
		.psn = packet->psn,
		.cookie = packet->cookie,
		.path = path,
		.size = mrc_nominal_size(packet->size),
	};
	u32 cookie, count = 1;
	bool idle = false;

	transmission.last = resend || packet->wants_ack || next_fills_ring(window);
	if (!transmission.last && !packet->alike &&
	    !stream->source->offer(channel, packet->psn + 1, &cookie)) {
		idle = true;
		transmission.last = !stream->source->patient ||
				    channel->now_ns - stream->asked_ns >= ASK_INTERVAL_NS;
	}
	record(channel, stream, &transmission, &packet->header);
	stream->unasked = idle && !packet->header.ack_request && !packet->has_reply;
	mrc_frame_begin(frame, &packet->header, packet->payload_size);
	if (packet->alike)
		count += repeat(channel, stream, frame, packet, &transmission);
	if (packet->payload_size)
		stream->source->fill(channel, packet, count * packet->payload_size, frame);
	mrc_frame_end(frame);
	step(packet, count - 1);

	channel->budget -= count;
	stream->sent += count;
	stream->resent += resend;
	mrc_count_many(channel->net, resend ? MRC_COUNT_RESENT : MRC_COUNT_DATA_SENT, count);
}

static unsigned int burst_limit(const struct mrc_channel *channel,
				const struct mrc_outbound *stream, u16 planes)
{
	if (!stream->source->bursts)
		return 1;
	return mrc_sender_burst_limit(&stream->sender, READ_ONCE(channel->net->settings.burst),
				      mrc_channel_mtu_shift(channel), planes);
}

/*
 * Data and flags that take turns would fall in step with the rotation, and half the planes would
 * get only flags. So a short frame after a long one may, by chance, leave its plane's turn unused.
 */
static void break_step(struct mrc_outbound *stream, const struct mrc_frame *frame)
{
	u32 bytes = frame->packets * frame->segment_size;

	if (unlikely(bytes < stream->frame_bytes / 2) && get_random_u8() & 1)
		stream->sender.cursor.plane--;
	stream->frame_bytes = bytes;
}

/* Sends @packet, and the new ones that can share its frame. Returns whether they left. */
static bool send_frame(struct mrc_channel *channel, struct mrc_outbound *stream,
		       struct mrc_outgoing *packet, u16 planes)
{
	const struct mrc_settings *settings = &channel->net->settings;
	struct mrc_sender *sender = &stream->sender;
	bool resend = packet->psn != sender->window.next;
	u8 dscp = resend ? READ_ONCE(settings->dscp_resend) : READ_ONCE(settings->dscp_data);
	u16 path = mrc_sender_choose_path(sender, packet->psn, planes);
	u32 psn = packet->psn;
	struct mrc_frame frame __uninitialized;

	if (path == MRC_NO_PATH)
		return false;
	mrc_transmit_open(channel->view, path, &frame, dscp << 2 | MRC_ECN_CAPABLE,
			  resend ? 1 : burst_limit(channel, stream, planes));
	do {
		add_packet(channel, stream, &frame, path, packet);
	} while (frame.packets < frame.max_packets && pick(channel, stream, packet) &&
		 mrc_frame_fits(&frame, packet->size));

	if (likely(mrc_transmit(channel->view, path, &frame))) {
		mrc_path_counts_add(&channel->path_counts, &channel->peer->log, path,
				    frame.packets);
		break_step(stream, &frame);
		return true;
	}
	while (frame.packets--)
		mrc_sender_refused(sender, psn++);
	return false;
}

void mrc_outbound_send(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	struct mrc_outgoing packet __uninitialized;

	if (unlikely(channel->view && channel->view->generation != stream->generation))
		tune(channel, stream);
	packet.alike = 0;
	while (pick(channel, stream, &packet)) {
		u16 planes = mrc_channel_planes(channel);

		/* With no plane up, the probe timer is what tries again. */
		if (!planes)
			return;
		if (!channel->view->local)
			planes = mrc_planes_ready(channel->net, planes, channel->now_ns);
		if (!planes || !send_frame(channel, stream, &packet, planes)) {
			if (!stream->sender.window.bytes_in_flight)
				mrc_channel_wake_at(channel, channel->now_ns + MRC_PLANE_PAUSE_NS);
			return;
		}
		channel->now_ns = ktime_get_ns();
	}
}

void mrc_outbound_send_again(struct mrc_channel *channel, struct mrc_outbound *stream, u32 psn)
{
	u16 path = mrc_sender_choose_path(&stream->sender, psn, mrc_channel_planes(channel));
	struct mrc_outgoing packet = {
		.header = {
			.dest_qpn = channel->remote_id,
			.psn = psn & MRC_PSN_MASK,
			.resent = true,
			.ack_request = true,
		},
		.psn = psn,
		.cookie = mrc_tx_slot(&stream->sender.window, psn)->cookie,
	};
	struct mrc_frame frame;

	if (path == MRC_NO_PATH)
		return;
	stream->source->describe(channel, &packet);
	mrc_transmit_open(channel->view, path, &frame,
			  READ_ONCE(channel->net->settings.dscp_resend) << 2 | MRC_ECN_CAPABLE, 1);
	mrc_frame_begin(&frame, &packet.header, packet.payload_size);
	if (packet.payload_size)
		stream->source->fill(channel, &packet, packet.payload_size, &frame);
	mrc_frame_end(&frame);
	mrc_transmit(channel->view, path, &frame);
	stream->sent++;
	stream->resent++;
	mrc_count(channel->net, MRC_COUNT_RESENT);
}

static void report(struct mrc_channel *channel, const struct mrc_outbound *stream,
		   const struct mrc_findings *findings)
{
	mrc_peer_report(channel->peer, findings, stream->sender.loss.rtt_ns, channel->now_ns);
	if (channel->view && !channel->view->local)
		mrc_path_log_tally(&channel->peer->log, findings);
	if (unlikely(findings->needless_resends))
		mrc_count(channel->net, MRC_COUNT_SPURIOUS_RESENDS);
}

enum mrc_nack_verdict mrc_outbound_feedback(struct mrc_channel *channel,
					    struct mrc_outbound *stream,
					    const struct mrc_packet *packet)
{
	const struct mrc_header *header = &packet->header;
	struct mrc_sender *sender = &stream->sender;
	struct mrc_findings findings = {};

	if (packet->traits & MRC_HAS_NETH) {
		enum mrc_nack_verdict verdict =
			mrc_sender_nack(sender, header, channel->now_ns, &findings);

		mrc_count(channel->net, MRC_COUNT_NACKS_RECEIVED);
		if (!mrc_psn_before(mrc_psn_expand(sender->window.next, header->nack.psn),
				    sender->window.next))
			mrc_count(channel->net, MRC_COUNT_RX_BAD_FEEDBACK);
		report(channel, stream, &findings);
		return verdict;
	}
	if (mrc_sender_sack(sender, header, channel->now_ns, &findings))
		report(channel, stream, &findings);
	else
		mrc_count(channel->net, MRC_COUNT_RX_BAD_FEEDBACK);
	return MRC_NACK_IGNORED;
}

bool mrc_outbound_ack(struct mrc_channel *channel, struct mrc_outbound *stream, u32 end)
{
	struct mrc_findings findings = {};

	if (!mrc_sender_ack(&stream->sender, end, channel->now_ns, &findings)) {
		mrc_count(channel->net, MRC_COUNT_RX_BAD_FEEDBACK);
		return false;
	}
	report(channel, stream, &findings);
	return true;
}

static void send_probe(struct mrc_channel *channel, struct mrc_outbound *stream, u16 id, u16 planes)
{
	struct mrc_header header = {
		.opcode = stream->source->probe_opcode,
		.dest_qpn = channel->remote_id,
		.sender_id = channel->local_id,
		.receiver_id = channel->remote_id,
		.probe_id = id,
	};

	mrc_transmit_header(channel->view,
			    mrc_paths_spray(&channel->peer->paths, &stream->sender.cursor, planes),
			    READ_ONCE(channel->net->settings.dscp_data), &header);
}

/* If one probe brought no progress, the next goes on every plane. */
void mrc_outbound_probe(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	unsigned long planes = channel->view ? mrc_view_planes(channel->view, 0) : 0;
	u16 id = mrc_sender_probe(&stream->sender, channel->now_ns);
	unsigned int plane;

	stream->unasked = false;
	if (planes && stream->sender.timeouts == 1) {
		send_probe(channel, stream, id, planes);
		return;
	}
	for_each_set_bit(plane, &planes, MRC_MAX_PLANES)
		send_probe(channel, stream, id, BIT(plane));
}

/* While the other end is silent: asks whether its node is too, for the operator's sake. */
static void probe_node(struct mrc_channel *channel)
{
	if (channel->view && !channel->view->local)
		mrc_peer_check_path(channel->peer,
				    mrc_paths_pin(&channel->peer->paths, get_random_u32(),
						  mrc_view_planes(channel->view, 0)));
}

void mrc_outbound_watch(struct mrc_channel *channel, struct mrc_outbound *stream,
			u64 max_interval_ns)
{
	u64 deadline_ns = mrc_sender_deadline(&stream->sender, max_interval_ns);

	if (channel->now_ns >= deadline_ns) {
		if (!stream->unasked) {
			stream->timeouts++;
			mrc_count(channel->net, MRC_COUNT_TIMEOUTS);
		}
		mrc_outbound_probe(channel, stream);
		if (stream->sender.timeouts > 1)
			probe_node(channel);
		deadline_ns = mrc_sender_deadline(&stream->sender, max_interval_ns);
	}
	mrc_channel_wake_at(channel, deadline_ns);
}
