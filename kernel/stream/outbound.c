// SPDX-License-Identifier: GPL-2.0
#include "stream/outbound.h"

#define FIRST_SLOTS		16
#define SLOTS_GROWTH		4

/* How long a stream waits to try again, after a frame did not leave or its ring could not grow. */
#define SEND_RETRY_NS		(100 * NSEC_PER_USEC)
#define GROW_RETRY_NS		(10 * NSEC_PER_MSEC)

/* Messages that come one at a time, and that nobody waits for, share a SACK for this long. */
#define ASK_INTERVAL_NS		(100 * NSEC_PER_USEC)

struct mrc_tx_slot *mrc_outbound_alloc_slots(u32 capacity)
{
	return kvcalloc(SLOTS_GROWTH * capacity ?: FIRST_SLOTS, sizeof(struct mrc_tx_slot),
			GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
}

struct mrc_tx_slot *mrc_outbound_grow(struct mrc_channel *channel, struct mrc_tx_slot *slots)
{
	struct mrc_outbound *stream = channel->cramped;
	struct mrc_tx_window *window = &stream->sender.window;
	struct mrc_tx_slot *old = window->slots;

	channel->cramped = NULL;
	if (!slots) {
		mrc_count(channel->net, MRC_COUNT_TX_NO_MEMORY);
		stream->grow_after_ns = ktime_get_ns() + GROW_RETRY_NS;
		return NULL;
	}
	mrc_tx_window_move(window, slots, SLOTS_GROWTH * window->capacity);
	return old;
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
	stream->sender.equal_turns = READ_ONCE(net->settings.equal_turns);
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
	INIT_LIST_HEAD(&stream->jobs);
	stream->generation = 0;
	stream->paused = false;
	stream->unasked = false;
	mrc_sender_init(&stream->sender, &channel->peer->paths, &timing, first_psn,
			mrc_nominal_size(full_size), get_random_u32(), stream->sender.window.slots,
			FIRST_SLOTS);
}

void mrc_outbound_retire_jobs(struct mrc_outbound *stream)
{
	struct mrc_sender *sender = &stream->sender;
	struct mrc_burst_job *job, *next;

	list_for_each_entry_safe(job, next, &stream->jobs, node) {
		u32 psn = job->burst.first_psn, count = job->burst.packets;

		/* Whatever the peer says, no message is complete while it may yet be read. */
		if (mrc_psn_before(psn, sender->window.oldest))
			mrc_burst_cancel(job);
		sender->first_unsent = psn;
		if (mrc_job_is_pending(&job->job))
			return;
		if (!job->left_ns)
			while (count--)
				mrc_sender_refused(sender, psn++);
		else if (!mrc_psn_before(psn + count - 1, sender->window.oldest))
			mrc_sender_delayed(sender, psn, count, job->left_ns);
		list_del(&job->node);
		kfree(job);
	}
	sender->has_unsent = false;
}

void mrc_outbound_stop(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	struct mrc_burst_job *job;

	mrc_line_leave(channel->net, &stream->waiter);
	if (channel->cramped == stream)
		channel->cramped = NULL;
	if (stream->sender.has_unsent) {
		list_for_each_entry(job, &stream->jobs, node)
			mrc_burst_cancel(job);
		mrc_outbound_retire_jobs(stream);
	}
	mrc_sender_stop(&stream->sender);
}

/* Meanwhile the window stays as small as it is. Beyond the peer's range a ring is no use. */
static void ask_for_slots(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	const struct mrc_tx_window *window = &stream->sender.window;

	static_assert(MRC_TX_MAX_SLOTS == FIRST_SLOTS * SLOTS_GROWTH * SLOTS_GROWTH * SLOTS_GROWTH *
						  SLOTS_GROWTH);
	if (window->capacity < window->range && !channel->cramped &&
	    channel->now_ns >= stream->grow_after_ns)
		channel->cramped = stream;
}

static bool offer_new(struct mrc_channel *channel, struct mrc_outbound *stream, u32 *cookie)
{
	struct mrc_tx_window *window = &stream->sender.window;

	if (!stream->source->offer(channel, window->next, cookie))
		return false;
	if (likely(!mrc_tx_window_full(window)))
		return true;
	ask_for_slots(channel, stream);
	return false;
}

/* Finds the packet to send next, if there is one and the congestion window has room. */
static bool pick_any(struct mrc_channel *channel, struct mrc_outbound *stream,
		     struct mrc_outgoing *packet)
{
	struct mrc_sender *sender = &stream->sender;
	u32 psn, cookie;

	if (channel->budget <= 0 || channel->halted || channel->paging || stream->paused)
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
		.part.header.dest_qpn = channel->remote_id,
		.part.header.has_timestamp = stream->timestamps,
		.part.cookie = cookie,
		.psn = psn,
	};
	stream->source->describe(channel, packet);
	packet->size = mrc_packet_size(mrc_header_size(&packet->part.header),
				       packet->part.payload_size);
	if (psn != sender->window.next)
		packet->alike = 0;
	return true;
}

/* Moves on by @count of the packets that are alike. */
static void step(struct mrc_outgoing *packet, u32 count)
{
	packet->alike -= count;
	packet->psn += count;
	packet->part.offset += count * packet->part.payload_size;
	packet->part.header.data.address += count * packet->part.payload_size;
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

/*
 * Adds @packet, and as many that are alike as keep the burst within @limit packets. Those may
 * overstep the congestion window, or each SACK would release a stunted burst.
 */
static void add_packet(struct mrc_channel *channel, struct mrc_outbound *stream,
		       struct mrc_burst *burst, u32 limit, u16 path, struct mrc_outgoing *packet)
{
	bool resend = packet->psn != stream->sender.window.next, idle = false;
	struct mrc_part *part = mrc_burst_next_part(burst);
	struct mrc_transmission transmission = {
		.psn = packet->psn,
		.cookie = packet->part.cookie,
		.path = path,
		.size = mrc_nominal_size(packet->size),
	};
	u32 cookie;

	transmission.last = resend || packet->wants_ack;
	if (!transmission.last && !packet->alike &&
	    !stream->source->offer(channel, packet->psn + 1, &cookie)) {
		idle = true;
		/* A probe that asked later could overtake what is in a lane. */
		transmission.last = !stream->source->patient || stream->sender.has_unsent ||
				    packet->part.offset >= MRC_LANE_MIN_BYTES ||
				    channel->now_ns - stream->asked_ns >= ASK_INTERVAL_NS;
	}
	*part = packet->part;
	mrc_sender_send(&stream->sender, &transmission, &part->header, channel->now_ns);
	stream->unasked = idle && !part->header.ack_request && !packet->has_reply;
	if (packet->alike) {
		part->repeats = mrc_sender_repeat(&stream->sender,
						  min(packet->alike, limit - burst->packets - 1),
						  &part->ack_requests);
		step(packet, part->repeats);
	}
	if (part->header.ack_request || part->ack_requests)
		stream->asked_ns = channel->now_ns;
	mrc_burst_add(burst, part, packet->size);
}

/* The planes among @planes that suit a frame of new packets, from @packet on. */
static u16 plan_frame(struct mrc_channel *channel, struct mrc_outbound *stream,
		      const struct mrc_outgoing *packet, u16 planes, struct mrc_plane_choice *choice)
{
	u32 burst = stream->source->bursts ? READ_ONCE(channel->net->settings.burst) : 1;
	u32 waiting = stream->source->waiting(channel, packet->psn, packet->part.cookie);

	if (burst * packet->size > MRC_MAX_BURST_SIZE)
		burst = MRC_MAX_BURST_SIZE / packet->size;
	return mrc_sender_plan(&stream->sender, mrc_nominal_size(packet->size), burst, waiting,
			       planes, choice);
}

static void count_sent(struct mrc_channel *channel, struct mrc_outbound *stream, u32 packets,
		       bool resend)
{
	stream->sent += packets;
	stream->resent += resend;
	mrc_count_many(channel->net, resend ? MRC_COUNT_RESENT : MRC_COUNT_DATA_SENT, packets);
}

/* Returns whether it left. */
static bool send_now(struct mrc_channel *channel, struct mrc_outbound *stream,
		     struct mrc_burst *burst)
{
	const struct mrc_part *unreadable = NULL;

	channel->budget -= burst->packets;
	stream->refused = !mrc_burst_send(burst, &unreadable);
	if (unlikely(unreadable))
		stream->source->unreadable(channel, unreadable->cookie);
	return !stream->refused;
}

static bool send_by_lane(struct mrc_channel *channel, struct mrc_outbound *stream,
			 const struct mrc_burst *burst)
{
	struct mrc_burst_job *job = mrc_burst_issue(burst, &channel->bell);

	if (!job)
		return false;
	if (!stream->sender.has_unsent)
		stream->sender.first_unsent = burst->first_psn;
	stream->sender.has_unsent = true;
	list_add_tail(&job->node, &stream->jobs);
	channel->budget--;
	return true;
}

/*
 * Sends @packet, and the new ones that can share its frame. The turn has sent @moved bytes so far.
 * Returns how many this adds, or 0 if they did not leave.
 */
static u32 send_frame(struct mrc_channel *channel, struct mrc_outbound *stream,
		      struct mrc_outgoing *packet, u16 planes,
		      const struct mrc_plane_choice *choice, u32 moved)
{
	const struct mrc_settings *settings = &channel->net->settings;
	struct mrc_sender *sender = &stream->sender;
	bool resend = packet->psn != sender->window.next, bulk;
	struct mrc_class class = resend ? mrc_resend_class(settings, channel->class) :
					  mrc_data_class(settings, channel->class);
	u16 path = mrc_sender_choose_path(sender, packet->psn, planes);
	struct mrc_burst burst __uninitialized;
	u32 limit, bytes;

	if (path == MRC_NO_PATH)
		return 0;
	limit = resend ? 1 : mrc_sender_take(sender, choice, path);
	mrc_burst_open(&burst, channel->view, path, class, packet->psn);
	do {
		add_packet(channel, stream, &burst, limit, path, packet);
	} while (burst.packets < limit && pick(channel, stream, packet) &&
		 mrc_burst_fits(&burst, packet->size));
	if (!resend)
		mrc_sender_end_frame(sender, choice, path, burst.packets);
	count_sent(channel, stream, burst.packets, resend);

	/* All later packets wait for a resent one, so that goes through no lane. */
	bytes = burst.packets * burst.segment_size;
	bulk = !resend && (sender->has_unsent || moved + burst.payload_size > MRC_LANE_MIN_BYTES);
	if ((bulk && send_by_lane(channel, stream, &burst)) || send_now(channel, stream, &burst)) {
		mrc_path_counts_add(&channel->path_counts, &channel->peer->log, path,
				    burst.packets);
		return bytes;
	}
	while (burst.packets--)
		mrc_sender_refused(sender, burst.first_psn++);
	return 0;
}

/* Returns when its line counts as stalled, and so the wait as the peer's silence again. */
static u64 excuse_wait(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	u64 stalled_ns = mrc_line_stalled_ns(channel->net, stream->waiter.wanted);

	if (!stream->sender.window.bytes_in_flight && !stream->refused)
		mrc_sender_excuse(&stream->sender, stream->excused_ns,
				  min(channel->now_ns, stalled_ns));
	stream->excused_ns = channel->now_ns;
	return stalled_ns;
}

bool mrc_outbound_is_in_line(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	u64 stalled_ns;

	if (likely(!stream->waiter.joined) || stream->sender.window.bytes_in_flight ||
	    stream->refused)
		return false;
	stalled_ns = excuse_wait(channel, stream);
	if (channel->now_ns >= stalled_ns)
		return false;
	mrc_channel_wake_at(channel, stalled_ns);
	return true;
}

/* The planes that it may use now. If there are none, it has joined the line for any that it has. */
static u16 claim_planes(struct mrc_channel *channel, struct mrc_outbound *stream, u16 *granted)
{
	const struct mrc_paths *paths = &channel->peer->paths;
	u16 planes = mrc_channel_planes(channel), wanted, open;
	bool joined;

	if (likely(mrc_line_open_planes(channel->net, planes) == planes && !stream->waiter.joined))
		return planes;
	wanted = mrc_paths_good_planes(paths, planes) ?: mrc_planes_in_common(paths, planes);
	if (!wanted || channel->view->local) {
		mrc_line_leave(channel->net, &stream->waiter);
		return wanted;
	}
	do {
		joined = stream->waiter.joined;
		*granted |= mrc_line_take_turn(&stream->waiter);
		if (joined && !stream->waiter.joined)
			excuse_wait(channel, stream);
		open = mrc_line_open_planes(channel->net, wanted) | (wanted & *granted);
	} while (!open && !mrc_line_join(channel->net, &stream->waiter, &channel->bell, wanted));
	if (!joined)
		stream->excused_ns = channel->now_ns;
	return open;
}

/*
 * Narrows @open to the planes that suit new packets. Returns 0, having joined the line, if a full
 * plane would be sooner all the same. That is known only of one that carries data to this peer, and
 * only a stream that expects feedback would learn that the port has stalled.
 */
static u16 choose_planes(struct mrc_channel *channel, struct mrc_outbound *stream,
			 const struct mrc_outgoing *packet, u16 open, bool has_turn,
			 struct mrc_plane_choice *choice)
{
	u16 full = mrc_channel_planes(channel) & ~open, chosen;

	if (likely(!full) || has_turn || !stream->sender.window.bytes_in_flight)
		return plan_frame(channel, stream, packet, open, choice);
	full = mrc_load_busy_planes(&channel->peer->paths.load, full);
	chosen = plan_frame(channel, stream, packet, open | full, choice);
	if (!chosen || (chosen & open))
		return chosen & open;
	if (!stream->waiter.joined)
		stream->excused_ns = channel->now_ns;
	return mrc_line_join(channel->net, &stream->waiter, &channel->bell, chosen) ? 0 : chosen;
}

void mrc_outbound_send(struct mrc_channel *channel, struct mrc_outbound *stream)
{
	struct mrc_plane_choice choice __uninitialized;
	struct mrc_outgoing packet __uninitialized;
	u16 planes, granted = 0;
	u32 moved = 0, bytes;

	if (unlikely(channel->view && channel->view->generation != stream->generation))
		tune(channel, stream);
	if (stream->sender.has_unsent)
		mrc_outbound_retire_jobs(stream);
	packet.alike = 0;
	while (pick(channel, stream, &packet)) {
		/* With no plane up, the probe timer is what tries again. */
		planes = claim_planes(channel, stream, &granted);
		if (planes && packet.psn == stream->sender.window.next)
			planes = choose_planes(channel, stream, &packet, planes, granted, &choice);
		if (!planes)
			return;
		bytes = send_frame(channel, stream, &packet, planes, &choice, moved);
		if (!bytes) {
			if (!stream->sender.window.bytes_in_flight)
				mrc_channel_wake_at(channel, channel->now_ns + SEND_RETRY_NS);
			return;
		}
		moved += bytes;
		if (moved >= MRC_LINE_TURN_BYTES)
			granted = 0;
		if (!stream->sender.has_unsent)
			channel->now_ns = ktime_get_ns();
	}
	/* With nothing to send, it is not waiting for room. */
	if (unlikely(stream->waiter.joined) && channel->budget > 0)
		mrc_line_leave(channel->net, &stream->waiter);
}

void mrc_outbound_send_again(struct mrc_channel *channel, struct mrc_outbound *stream, u32 psn)
{
	u16 path = mrc_sender_choose_path(&stream->sender, psn, mrc_channel_planes(channel));
	struct mrc_outgoing packet = {
		.part.header = {
			.dest_qpn = channel->remote_id,
			.psn = psn & MRC_PSN_MASK,
			.resent = true,
			.ack_request = true,
		},
		.part.cookie = mrc_tx_slot(&stream->sender.window, psn)->cookie,
		.psn = psn,
	};
	struct mrc_burst burst;

	if (path == MRC_NO_PATH)
		return;
	mrc_tx_slot(&stream->sender.window, psn)->copied = true;
	stream->source->describe(channel, &packet);
	mrc_burst_open(&burst, channel->view, path,
		       mrc_resend_class(&channel->net->settings, channel->class), psn);
	*mrc_burst_next_part(&burst) = packet.part;
	mrc_burst_add(&burst, &packet.part, 0);
	count_sent(channel, stream, 1, true);
	send_now(channel, stream, &burst);
}
