// SPDX-License-Identifier: GPL-2.0
#include "peer/transmit.h"
#include "stream/inbound.h"

/* A lane is given no less than this to store. */
#define MIN_JOB_BYTES	1024

/* The sender's congestion control gets a SACK at least this often, if it asks. */
#define SAMPLE_INTERVAL_NS	(250 * NSEC_PER_USEC)
#define SAMPLE_INTERVAL_BYTES	SZ_32K
#define TIMED_PLANES_SHIFT	23	/* 8 ms */

void mrc_inbound_init(struct mrc_inbound *stream, const struct mrc_sink *sink, u32 first_psn)
{
	stream->sink = sink;
	stream->feedback_path = MRC_NO_PATH;
	get_random_bytes(&stream->cursor, sizeof(stream->cursor));
	mrc_rx_window_init(&stream->window, first_psn);
}

static struct mrc_kept *first_held(const struct mrc_inbound *stream)
{
	return rb_entry_safe(rb_first_cached(&stream->held), struct mrc_kept, held);
}

static struct mrc_kept *next_held(const struct mrc_kept *kept)
{
	return rb_entry_safe(rb_next(&kept->held), struct mrc_kept, held);
}

static bool held_before(struct rb_node *a, const struct rb_node *b)
{
	return mrc_psn_before(rb_entry(a, struct mrc_kept, held)->psn,
			      rb_entry(b, struct mrc_kept, held)->psn);
}

static void release(struct mrc_inbound *stream, struct mrc_kept *kept)
{
	rb_erase_cached(&kept->held, &stream->held);
	mrc_kept_free(kept);
}

void mrc_inbound_drop_held(struct mrc_inbound *stream)
{
	while (first_held(stream))
		release(stream, first_held(stream));
}

void mrc_inbound_withdraw_jobs(struct mrc_inbound *stream)
{
	struct mrc_kept *kept;

	for (kept = first_held(stream); kept; kept = next_held(kept))
		mrc_job_withdraw(&kept->job);
	stream->message.room = 0;
}

static struct mrc_piece piece_of(const struct mrc_packet *packet)
{
	return (struct mrc_piece){ packet->traits, packet->payload_size, packet->count,
				   packet->header.data.msn };
}

/* Has the payload stored at its target. If that fails, it is tried again in its turn. */
static void issue(struct mrc_channel *channel, struct mrc_kept *kept)
{
	struct mrc_buffer buffer = mrc_target_buffer(&kept->target);
	const struct mrc_packet *packet = &kept->packet;

	kept->issued = true;
	if (packet->traits & MRC_IS_LAST) {
		if (mrc_buffer_scatter_in_order(&buffer, packet))
			mrc_kept_drop_payload(kept);
	} else if (packet->payload_size < MIN_JOB_BYTES) {
		mrc_kept_store(kept);
	} else {
		channel->bell_due |= kept->job.cpu == smp_processor_id();
		mrc_kept_store_by_lane(kept, &channel->bell);
	}
}

static bool locate_within(struct mrc_channel *channel, struct mrc_inbound *stream,
			  struct mrc_kept *kept)
{
	struct mrc_piece piece = piece_of(&kept->packet);
	u32 offset;

	return stream->sink->locate_within &&
	       mrc_message_issue(&stream->message, &piece, kept->psn - stream->window.next,
				 mrc_channel_mtu_shift(channel), &offset) &&
	       stream->sink->locate_within(channel, &kept->packet, offset, &kept->target);
}

/* A message has begun: issues what is held of its middle. */
static void issue_held(struct mrc_channel *channel, struct mrc_inbound *stream)
{
	struct mrc_kept *kept;

	for (kept = first_held(stream);
	     kept && !(kept->packet.traits & (MRC_IS_FIRST | MRC_IS_LAST)); kept = next_held(kept))
		if (!kept->issued && locate_within(channel, stream, kept))
			issue(channel, kept);
}

/* The next packet in order is admitted whatever the budget, or nothing could free it. */
static bool hold(struct mrc_channel *channel, struct mrc_inbound *stream,
		 const struct mrc_packet *packet, u32 psn)
{
	u32 ahead = psn - stream->window.next;
	bool overtook = ahead && ahead != stream->window.waiting, anytime;
	struct mrc_kept *kept = channel->offered;

	if (ahead && mrc_held_memory_is_spent(channel->held))
		return false;
	if (kept && &kept->packet == packet)
		channel->offered = NULL;
	else
		kept = mrc_keep(channel->held, packet);
	if (!kept)
		return false;
	kept->psn = psn;
	rb_add_cached(&kept->held, &stream->held, held_before);

	/* One that has just been refused, or found no receive, stays as it is. */
	anytime = (ahead || !stream->stalled) && stream->sink->locate_early &&
		  stream->sink->locate_early(channel, packet, &kept->target);
	if (overtook || stream->stalled)
		mrc_count_many(channel->net, anytime ? MRC_COUNT_PLACED_EARLY : MRC_COUNT_HELD,
			       packet->count);
	if (anytime || locate_within(channel, stream, kept))
		issue(channel, kept);
	return true;
}

void mrc_inbound_answer(struct mrc_channel *channel, struct mrc_inbound *stream, u16 path,
			struct mrc_header *header)
{
	u16 planes;

	if (!channel->view)
		return;
	planes = mrc_line_willing_planes(channel->net, mrc_view_planes(channel->view, 0));
	stream->feedback_path = mrc_paths_mirror(&channel->peer->paths, &stream->cursor, path,
						 planes);
	header->dest_qpn = channel->remote_id;
	header->sender_id = channel->remote_id;
	header->receiver_id = channel->local_id;
	mrc_transmit_header(channel->view, stream->feedback_path,
			    mrc_control_class(&channel->net->settings, channel->class), header);
}

static struct mrc_trigger trigger_of(const struct mrc_channel *channel,
				     const struct mrc_packet *packet, u32 psn)
{
	return (struct mrc_trigger){
		.arrived_ns = channel->now_ns,
		.psn = psn,
		.entropy = mrc_envelope_entropy(&packet->envelope),
		.timestamp = packet->header.has_timestamp ? packet->header.timestamp : 0,
		.path = packet->path,
		.private_timestamp = packet->header.has_timestamp &&
				     packet->header.private_timestamp,
		.resent = packet->header.resent,
		.congested = mrc_packet_congested(packet),
		.probe = packet->traits & MRC_HAS_PETH,
	};
}

static u16 echo_of(const struct mrc_trigger *trigger)
{
	return mrc_timestamp_echo(trigger->timestamp, trigger->private_timestamp,
				  ktime_get_ns() - trigger->arrived_ns);
}

static void send_nack(struct mrc_channel *channel, struct mrc_inbound *stream,
		      const struct mrc_packet *packet, u32 psn, enum mrc_nack_reason reason)
{
	struct mrc_trigger trigger = trigger_of(channel, packet, psn & MRC_PSN_MASK);
	struct mrc_header header = {
		.opcode = stream->sink->nack_opcode,
		.psn = trigger.psn,
		.resent = trigger.resent,
		.timestamp = echo_of(&trigger),
		.nack.entropy = trigger.entropy,
		.nack.psn = trigger.psn,
		.nack.reason = reason,
		.nack.udp_length = packet->trimmed ? packet->envelope.udp_length : 0,
	};

	mrc_inbound_answer(channel, stream, trigger.path, &header);
	mrc_count(channel->net, MRC_COUNT_NACKS_SENT);
}

/* Only our own kind of sender knows the call. */
static bool calls_to_yield(struct mrc_channel *channel, const struct mrc_inbound *stream)
{
	return stream->sink->thrifty && channel->view && !channel->view->local &&
	       mrc_newcomers_note(&channel->net->newcomers, &channel->peer->has_sent_data,
				  stream->reported_ns, channel->now_ns);
}

static void send_sacks(struct mrc_channel *channel, struct mrc_inbound *stream,
		       const struct mrc_trigger *trigger)
{
	struct mrc_header header = {
		.opcode = stream->sink->sack_opcode,
		.resent = trigger->resent,
		.in_turn = trigger->probe ?
			   stream->sink->is_in_line && stream->sink->is_in_line(channel) :
			   calls_to_yield(channel, stream),
		.timestamp = echo_of(trigger),
		.sack.entropy = trigger->entropy,
		.sack.mark = trigger->congested ? MRC_MARK_SKIP_ONCE : MRC_MARK_NONE,
		.sack.answers_probe = trigger->probe,
		.sack.trigger_offset = trigger->probe ? trigger->psn :
				       mrc_rx_window_offset(&stream->window, trigger->psn),
	};
	bool more;

	stream->repeat_due = false;
	/* A plane that is seldom used is being tried, and its sender needs the sample. */
	if (channel->now_ns >> TIMED_PLANES_SHIFT != stream->reported_ns >> TIMED_PLANES_SHIFT)
		stream->timed_planes = 0;
	stream->timed_planes |= BIT(mrc_path_plane(trigger->path));
	stream->reported_ns = channel->now_ns;
	mrc_rx_window_pressure(&stream->window,
			       percpu_counter_read_positive(&channel->held->bytes),
			       channel->held->limit);
	do {
		more = mrc_rx_window_report(&stream->window, &header.sack);
		header.psn = trigger->probe ? 0 : header.sack.cumulative_psn;
		mrc_inbound_answer(channel, stream, trigger->path, &header);
		mrc_count(channel->net, MRC_COUNT_SACKS_SENT);
	} while (more);
	if (mrc_rx_window_check_due(&stream->window))
		mrc_peer_check_path(channel->peer, stream->feedback_path);
}

static bool execute(struct mrc_channel *channel, struct mrc_inbound *stream,
		    const struct mrc_packet *packet)
{
	struct mrc_piece piece = piece_of(packet);

	if (unlikely(mrc_message_is_cut_short(&stream->message, &piece)))
		mrc_inbound_withdraw_jobs(stream);
	if (!stream->stalled && !channel->halted)
		stream->stalled = !stream->sink->execute(channel, packet);
	else
		stream->stalled = true;
	return !stream->stalled;
}

/* Moves past a packet that has been executed. Returns whether it began a message. */
static bool retire(struct mrc_inbound *stream, const struct mrc_packet *packet)
{
	struct mrc_piece piece = piece_of(packet);
	unsigned int index;

	for (index = 0; index < packet->count; index++)
		mrc_rx_window_advance(&stream->window);
	return mrc_message_retire(&stream->message, &piece);
}

void mrc_inbound_execute_held(struct mrc_channel *channel, struct mrc_inbound *stream)
{
	struct mrc_kept *kept;
	bool begins;

	while ((kept = first_held(stream)) && kept->psn == stream->window.next) {
		if (channel->budget <= 0 || (mrc_job_is_pending(&kept->job) && !stream->impatient))
			return;
		if (mrc_job_withdraw(&kept->job)) {
			mrc_count(channel->net, MRC_COUNT_JOBS_TAKEN_OVER);
			channel->bell_due = false;
		}
		if (!execute(channel, stream, &kept->packet))
			break;
		channel->budget -= kept->packet.skb ? kept->packet.count : 1;
		begins = retire(stream, &kept->packet);
		release(stream, kept);
		if (begins)
			issue_held(channel, stream);
	}
	stream->impatient = false;
}

static bool acknowledge(struct mrc_channel *channel, struct mrc_inbound *stream)
{
	return stream->sink->acknowledge && stream->sink->acknowledge(channel, stream->repeat_due);
}

/* Whether a SACK would add nothing to an ACK, except a round-trip sample so soon after the last. */
static bool ack_suffices(const struct mrc_channel *channel, const struct mrc_inbound *stream)
{
	return stream->sink->thrifty && !stream->repeat_due &&
	       channel->now_ns - stream->reported_ns < SAMPLE_INTERVAL_NS &&
	       (stream->timed_planes & BIT(mrc_path_plane(stream->trigger.path))) &&
	       !stream->trigger.congested && !stream->trigger.resent && !stream->window.waiting &&
	       stream->window.unreported_bytes < SAMPLE_INTERVAL_BYTES;
}

void mrc_inbound_report(struct mrc_channel *channel, struct mrc_inbound *stream)
{
	if (!stream->sack_due && !mrc_rx_window_report_due(&stream->window))
		return;
	stream->sack_due = false;
	if (acknowledge(channel, stream) && ack_suffices(channel, stream)) {
		mrc_rx_window_acknowledged(&stream->window);
		return;
	}
	send_sacks(channel, stream, &stream->trigger);
	/* A later SACK may have to name this packet again, but not its mark. */
	stream->trigger.congested = false;
}

/* The sender lacks something that we sent, perhaps because its way back has failed. */
static void prepare_repeat(struct mrc_channel *channel, struct mrc_inbound *stream)
{
	mrc_peer_check_path(channel->peer, stream->feedback_path);
	mrc_rx_window_repeat(&stream->window);
	stream->repeat_due = true;
}

static void note_trigger(const struct mrc_channel *channel, struct mrc_inbound *stream,
			 const struct mrc_packet *packet, u32 psn, bool wants_sack)
{
	if (wants_sack || !stream->sack_due)
		stream->trigger = trigger_of(channel, packet, psn);
	stream->sack_due |= wants_sack;
}

/*
 * Whether it is worth a lane's while, though it is next in order. Packets that all come in order
 * come through one CPU, which then keeps nobody waiting by storing them at once.
 */
static bool is_bulk(const struct mrc_channel *channel, const struct mrc_inbound *stream,
		    const struct mrc_packet *packet)
{
	return (stream->window.waiting || channel->offered) && stream->message.kind &&
	       !(packet->traits & MRC_IS_LAST) && !packet->header.resent &&
	       packet->payload_size >= MIN_JOB_BYTES && !mrc_held_memory_is_spent(channel->held);
}

static void take_new(struct mrc_channel *channel, struct mrc_inbound *stream,
		     const struct mrc_packet *packet, u32 psn)
{
	const struct mrc_header *header = &packet->header;
	struct mrc_piece piece = piece_of(packet);
	u32 last = psn + packet->count - 1, each;
	bool executed = false;

	if (stream->sink->numbered &&
	    unlikely(!mrc_message_is_plausible(&stream->message, &piece, psn - stream->window.next))) {
		mrc_count_many(channel->net, MRC_COUNT_RX_OUTSIDE_WINDOW, packet->count);
		return;
	}
	if (psn == stream->window.next) {
		/* The sink may answer at once, and needs the way back. */
		stream->trigger.path = packet->path;
		executed = !is_bulk(channel, stream, packet) && execute(channel, stream, packet);
	}
	if (!executed && !hold(channel, stream, packet, psn)) {
		for (each = psn; each != last + 1; each++)
			send_nack(channel, stream, packet, each, MRC_NACK_NO_BUFFER);
		mrc_count_many(channel->net, MRC_COUNT_RX_NO_MEMORY, packet->count);
		stream->stalled &= psn != stream->window.next;
		return;
	}
	for (each = psn; each != last + 1; each++)
		mrc_rx_window_accept(&stream->window, each, mrc_nominal_size(packet->size),
				     header->ack_request && each == last);
	if (executed && retire(stream, packet))
		issue_held(channel, stream);
	note_trigger(channel, stream, packet, last,
		     header->ack_request || header->resent || mrc_packet_congested(packet));
	mrc_count_many(channel->net, MRC_COUNT_DATA_RECEIVED, packet->count);
	if (mrc_packet_congested(packet))
		mrc_count(channel->net, MRC_COUNT_MARKED_RECEIVED);
}

static void take_single(struct mrc_channel *channel, struct mrc_inbound *stream,
			const struct mrc_packet *packet, u32 psn)
{
	enum mrc_arrival arrival = mrc_rx_window_classify(&stream->window, psn);

	if (unlikely(packet->trimmed)) {
		if (arrival == MRC_ARRIVAL_NEW)
			send_nack(channel, stream, packet, psn, packet->trimmed);
		return;
	}
	switch (arrival) {
	case MRC_ARRIVAL_NEW:
		take_new(channel, stream, packet, psn);
		break;
	case MRC_ARRIVAL_DUPLICATE:
		mrc_count(channel->net, MRC_COUNT_DUPLICATES);
		stream->stalled &= psn != stream->window.next;
		prepare_repeat(channel, stream);
		note_trigger(channel, stream, packet, psn, true);
		break;
	case MRC_ARRIVAL_OUTSIDE:
		mrc_count(channel->net, MRC_COUNT_RX_OUTSIDE_WINDOW);
		break;
	}
}

static bool is_all_new(const struct mrc_inbound *stream, u32 psn, unsigned int count)
{
	for (; count; count--, psn++)
		if (mrc_rx_window_classify(&stream->window, psn) != MRC_ARRIVAL_NEW)
			return false;
	return true;
}

static noinline void take_apart(struct mrc_channel *channel, struct mrc_inbound *stream,
				const struct mrc_packet *run, u32 psn)
{
	struct mrc_packet single;
	unsigned int index;

	for (index = 0; index < run->count; index++) {
		mrc_packet_from_run(&single, run, index);
		take_single(channel, stream, &single, psn + index);
	}
}

void mrc_inbound_data(struct mrc_channel *channel, struct mrc_inbound *stream,
		      const struct mrc_packet *packet)
{
	u32 psn = mrc_rx_window_expand(&stream->window, packet->header.psn);

	/* A SACK echoes one mark, so each needs its own. */
	if (unlikely(stream->sack_due && stream->trigger.congested))
		mrc_inbound_report(channel, stream);
	if (packet->count == 1)
		take_single(channel, stream, packet, psn);
	else if (stream->sink->thrifty && is_all_new(stream, psn, packet->count))
		take_new(channel, stream, packet, psn);
	else
		take_apart(channel, stream, packet, psn);
}

void mrc_inbound_probe(struct mrc_channel *channel, struct mrc_inbound *stream,
		       const struct mrc_packet *packet)
{
	struct mrc_trigger trigger = trigger_of(channel, packet, packet->header.probe_id);

	/* Copies of one probe, on several planes, make one retry. */
	if (stream->probe_id != packet->header.probe_id)
		stream->stalled = false;
	stream->probe_id = packet->header.probe_id;
	stream->trigger.path = packet->path;
	stream->impatient = true;
	prepare_repeat(channel, stream);
	mrc_inbound_execute_held(channel, stream);
	acknowledge(channel, stream);
	send_sacks(channel, stream, &trigger);
}
