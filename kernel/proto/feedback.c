// SPDX-License-Identifier: GPL-2.0
/* What became of the packets that a sender sent: arrivals, losses and timeouts. */
#include "proto/sender.h"

#define SKIPS_FOR_MARK			1
#define SKIPS_FOR_TRIM			4
#define TIMEOUTS_BEFORE_BACKOFF		2
#define TIMEOUTS_BEFORE_ASSUMING_LOSS	3

/* Verbs allows eight tries, so this share of a wait is never more than the QP's timeout. */
#define PROBES_IN_A_LONG_WAIT		8

/* What a SACK proves about the packets that it does not acknowledge. */
struct evidence {
	u64 sent_ns;		/* when its trigger left */
	u32 first_shown;	/* the PSN of its bitmap's bit 0 */
	u32 base_ns;		/* the round trip of its trigger's plane with no queue, or 0 */
	bool complete;		/* we know of every arrival that the receiver counted */
	bool by_probe;
};

/* Takes what has arrived, or is lost, off its planes' load. */
static void settle(struct mrc_sender *sender)
{
	struct mrc_tx_window *window = &sender->window;
	unsigned long planes;

	for (planes = window->landed_planes; planes; planes &= planes - 1) {
		unsigned int plane = __ffs(planes);

		atomic_sub(window->landed[plane], &sender->paths->load.plane[plane].bytes);
		window->landed[plane] = 0;
	}
	window->landed_planes = 0;
}

void mrc_sender_stop(struct mrc_sender *sender)
{
	u32 psn;

	while (sender->window.bytes_in_flight &&
	       mrc_tx_window_first(&sender->window, &sender->window.in_flight, &psn))
		mrc_tx_window_lose(&sender->window, psn);
	settle(sender);
}

void mrc_sender_delayed(struct mrc_sender *sender, u32 psn, u32 count, u64 time_ns)
{
	for (; count; count--, psn++) {
		struct mrc_tx_slot *slot = mrc_tx_slot(&sender->window, psn);

		if (mrc_tx_window_holds(&sender->window, psn) && slot->sends == 1)
			slot->delayed_ns = mrc_rtt_sample(slot->sent_ns, time_ns);
	}
}

static u64 left_ns(const struct mrc_tx_slot *slot)
{
	return slot->sent_ns + (slot->sends == 1 ? slot->delayed_ns : 0);
}

void mrc_sender_refused(struct mrc_sender *sender, u32 psn)
{
	struct mrc_tx_slot *slot = mrc_tx_slot(&sender->window, psn);

	if (!mrc_tx_window_holds(&sender->window, psn) || slot->state != MRC_TX_IN_FLIGHT)
		return;
	mrc_tx_window_lose(&sender->window, psn);
	settle(sender);
	mrc_nscc_lost(&sender->cwnd, slot->size);
}

static __always_inline void arrived(struct mrc_sender *sender, u32 psn, u64 now_ns,
				    struct mrc_findings *findings)
{
	struct mrc_tx_slot *slot = mrc_tx_slot(&sender->window, psn);

	if (slot->state == MRC_TX_ARRIVED || !mrc_tx_window_holds(&sender->window, psn))
		return;
	if (slot->state == MRC_TX_LOST && slot->presumed_lost)
		mrc_loss_was_late(&sender->loss);
	mrc_tx_window_arrive(&sender->window, psn);
	sender->arrived_bytes += slot->size;
	sender->delivered_bytes = min(sender->delivered_bytes + slot->size,
				      sender->cwnd.scale.max_window);
	findings->delivered_planes |= BIT(mrc_path_plane(slot->path));
	mrc_sender_progress(sender, now_ns);
}

static bool advance(struct mrc_sender *sender, u32 end, u64 now_ns, struct mrc_findings *findings)
{
	struct mrc_tx_window *window = &sender->window;

	if (mrc_psn_before(window->next, end))
		return false;
	while (mrc_psn_before(window->oldest, end)) {
		arrived(sender, window->oldest, now_ns, findings);
		mrc_tx_window_advance(window);
		mrc_sender_progress(sender, now_ns);
	}
	return true;
}

bool mrc_sender_ack(struct mrc_sender *sender, u32 end, u64 now_ns, struct mrc_findings *findings)
{
	if (!advance(sender, end, now_ns, findings))
		return false;
	settle(sender);
	return true;
}

/* What an echo adds to the time of the latest transmission: how long the peer held the packet. */
static u32 echo_excess_ns(const struct mrc_tx_slot *slot, u16 echo)
{
	return (u16)(echo - (slot->stamped ? mrc_timestamp(slot->sent_ns) : 0)) *
	       MRC_TIMESTAMP_UNIT_NS;
}

/* Whether feedback is certainly about the packet's latest transmission. */
static bool is_latest(const struct mrc_tx_slot *slot, const struct mrc_header *header, u64 now_ns)
{
	u64 age_ns = now_ns - slot->sent_ns;

	if (header->resent != (slot->sends > 1))
		return false;
	/* A timestamp tells resends apart, but only until it wraps. */
	return slot->sends <= 2 || (slot->stamped && age_ns < 0x8000 * MRC_TIMESTAMP_UNIT_NS &&
				    echo_excess_ns(slot, header->timestamp) < age_ns);
}

/* Fills in when the trigger left, and its round trip, as far as those are certain. */
static void time_packet(struct mrc_sender *sender, struct mrc_tx_slot *slot,
			const struct mrc_header *header, u64 now_ns,
			struct mrc_nscc_feedback *feedback)
{
	u32 rtt_ns = mrc_rtt_sample(slot->sent_ns, now_ns);
	u32 service_ns = sender->service_time ? echo_excess_ns(slot, header->timestamp) : 0;

	if (!is_latest(slot, header, now_ns))
		return;
	feedback->sent_ns = slot->sent_ns;
	if (slot->timed)
		return;
	slot->timed = true;
	feedback->plane = mrc_path_plane(slot->path);
	feedback->size = slot->size;
	feedback->rtt_ns = service_ns < rtt_ns ? rtt_ns - service_ns : 0;
	mrc_loss_sample(&sender->loss, feedback->plane, rtt_ns);
	sender->timing.jitter_ns = mrc_loss_jitter_ns(&sender->loss, sender->most_jitter_ns);
	sender->cwnd.fabric.jitter_ns = sender->timing.jitter_ns;
	if (!feedback->marked)
		sender->proven_path = slot->path;
}

static void blame(struct mrc_findings *findings, u16 path)
{
	if (findings->blamed_count < MRC_MAX_BLAMED_PATHS)
		findings->blamed[findings->blamed_count++] = path;
}

/* Of a packet's first transmission. */
static void sample_load(struct mrc_sender *sender, const struct mrc_tx_slot *slot,
			u64 sent_ns, unsigned int plane, u32 rtt_ns, u64 now_ns)
{
	struct mrc_load_sample sample = {
		.sent_ns = sent_ns,
		.rtt_ns = rtt_ns,
		.ahead = slot->ahead * MRC_FLIGHT_UNIT,
		.size = slot->size,
		.plane = plane,
	};

	mrc_load_sample(&sender->paths->load, &sender->paths->base_rtt, sample, now_ns);
}

/* Learns from a SACK about the packet that drew it. Returns when that left, or 0 if uncertain. */
static u64 study_trigger(struct mrc_sender *sender, u32 psn, const struct mrc_header *header,
			 u64 now_ns, struct mrc_findings *findings)
{
	struct mrc_tx_slot *slot = mrc_tx_window_recall(&sender->window, psn);
	const struct mrc_sack *sack = &header->sack;
	struct mrc_nscc_feedback feedback = {
		.delivered = sender->delivered_bytes,
		.in_flight = sender->window.bytes_in_flight,
		.penalty = sack->window_penalty,
		.restore = sack->restore_window,
		.marked = sack->mark == MRC_MARK_SKIP_ONCE,
	};

	if (!slot)
		return 0;
	if (!header->resent && slot->sends > 1 && slot->presumed_lost) {
		u64 sent_ns = slot->sent_ns - slot->resent_after_ns;
		u32 rtt_ns = mrc_rtt_sample(sent_ns, now_ns);

		slot->presumed_lost = false;
		findings->needless_resends++;
		/* Or a plane whose packets are all resent too soon would never be timed. */
		mrc_loss_sample(&sender->loss, slot->first_plane, rtt_ns);
		sample_load(sender, slot, sent_ns, slot->first_plane, rtt_ns, now_ns);
		mrc_loss_was_late(&sender->loss);
	}
	time_packet(sender, slot, header, now_ns, &feedback);

	/* Bytes move the window only along with a sample, so they wait for one. */
	if (!feedback.rtt_ns)
		return feedback.sent_ns;
	findings->timed_path = slot->path;
	findings->rtt_ns = feedback.rtt_ns;
	sender->delivered_bytes = 0;
	mrc_nscc_feedback(&sender->cwnd, &feedback, now_ns);
	if (slot->sends == 1)
		sample_load(sender, slot, slot->sent_ns, feedback.plane, feedback.rtt_ns, now_ns);
	/* A window that has shrunk could fill up before the next request. */
	sender->bytes_to_request = min(sender->bytes_to_request,
				       mrc_nscc_sack_interval(&sender->cwnd));
	if (feedback.marked)
		mrc_paths_skip(sender->paths, slot->path, SKIPS_FOR_MARK, now_ns);
	else if (sack->mark == MRC_MARK_ALWAYS_SKIP)
		blame(findings, slot->path);
	return feedback.sent_ns;
}

/* Learns from the answer to a probe. Returns when that left, or 0 if it is forgotten. */
static u64 study_probe(struct mrc_sender *sender, u16 id, u64 now_ns)
{
	s16 age = sender->probe_id - id;

	if (!age)
		return sender->probed_ns;
	/* Were the interval left so short, no answer would ever be recent enough to show a loss. */
	if (age > 0 && sender->earlier_probed_ns)
		mrc_loss_probe_was_late(&sender->loss, &sender->timing,
					mrc_rtt_sample(sender->earlier_probed_ns, now_ns));
	return age == 1 ? sender->earlier_probed_ns : 0;
}

static u32 plane_base_ns(const struct mrc_sender *sender, const struct mrc_tx_slot *slot)
{
	return READ_ONCE(sender->paths->base_rtt.plane_ns[mrc_path_plane(slot->path)]);
}

/* A plane's queue can grow faster than its samples show, but we know what we put into it. */
static u32 expected_rtt_ns(const struct mrc_sender *sender, const struct mrc_tx_slot *slot)
{
	if (slot->sends > 1)
		return 0;
	return mrc_load_longest_ns(&sender->paths->load, mrc_path_plane(slot->path),
				   slot->ahead * MRC_FLIGHT_UNIT + slot->size);
}

/*
 * A SACK returns on its trigger's plane, so a long plane brings old news. The usual margin allows
 * for one that is twice as long as @slot's.
 */
static u32 staleness_ns(const struct mrc_sender *sender, const struct mrc_tx_slot *slot,
			const struct evidence *evidence)
{
	return evidence->base_ns - min(evidence->base_ns, 2 * plane_base_ns(sender, slot));
}

static bool is_overdue(const struct mrc_sender *sender, const struct mrc_tx_slot *slot, u32 rtt_ns,
		       u64 now_ns)
{
	return now_ns > left_ns(slot) + mrc_loss_age_ns(&sender->loss, &sender->timing,
							mrc_path_plane(slot->path), rtt_ns);
}

static bool is_lost(const struct mrc_sender *sender, u32 psn, const struct evidence *evidence,
		    u64 now_ns)
{
	const struct mrc_tx_slot *slot = mrc_tx_slot(&sender->window, psn);
	u32 rtt_ns = evidence->by_probe ? 0 : mrc_rtt_sample(evidence->sent_ns, now_ns);

	/* MRC allows one fast resend of a packet; further ones wait for the timer. */
	if (slot->presumed_lost && !evidence->by_probe)
		return false;
	if (!evidence->complete && psn - evidence->first_shown >= 64)
		return false;
	if (sender->has_unsent && !mrc_psn_before(psn, sender->first_unsent))
		return false;
	/* Most are far too young, and this test is the cheaper. */
	return is_overdue(sender, slot, rtt_ns, now_ns) &&
	       is_overdue(sender, slot,
			  expected_rtt_ns(sender, slot) + staleness_ns(sender, slot, evidence),
			  now_ns);
}

/* Of a packet in flight. A burst is lost as one, so only the packet that @begins it costs more. */
static void give_up(struct mrc_sender *sender, u32 psn, bool begins, u64 now_ns,
		    struct mrc_findings *findings)
{
	struct mrc_tx_slot *slot = mrc_tx_slot(&sender->window, psn);
	unsigned int plane = mrc_path_plane(slot->path);

	mrc_tx_window_lose(&sender->window, psn);
	if (begins) {
		mrc_nscc_lost(&sender->cwnd, slot->size);
		mrc_load_lost(&sender->paths->load, plane, slot->sent_ns, now_ns);
		mrc_loss_found(&sender->loss);
	}
	slot->presumed_lost = true;
	findings->lost[plane]++;
	findings->largest_lost = max(findings->largest_lost, slot->size);
	blame(findings, slot->path);
}

static void detect_losses(struct mrc_sender *sender, const struct evidence *evidence, u64 now_ns,
			  struct mrc_findings *findings)
{
	struct mrc_tx_window *window = &sender->window;
	u16 last_path = MRC_NO_PATH;
	bool more;
	u32 next;

	for (more = mrc_tx_window_first(window, &window->in_flight, &next); more;) {
		struct mrc_tx_slot *slot = mrc_tx_slot(window, next);
		u32 psn = next;

		if (slot->sent_ns >= evidence->sent_ns)
			break;
		more = mrc_tx_window_following(window, &next);
		if (!is_lost(sender, psn, evidence, now_ns))
			continue;
		give_up(sender, psn, slot->path != last_path, now_ns, findings);
		last_path = slot->path;
	}
}

/*
 * A SACK counts @unnamed packets that no bitmap has shown. Their bytes are no longer in flight.
 * Some peers count duplicates too, so the total alone is not to be trusted.
 */
static void heed_total(struct mrc_sender *sender, const struct mrc_sack *sack, s32 unnamed)
{
	s32 bytes = sack->received_units * MRC_FLIGHT_UNIT - (MRC_FLIGHT_UNIT - 1) -
		    sender->arrived_bytes;

	bytes = min_t(s32, bytes, unnamed * (s32)sender->cwnd.fabric.packet_size);
	sender->reported_bytes = sender->arrived_bytes + max(bytes, 0);
}

bool mrc_sender_sack(struct mrc_sender *sender, const struct mrc_header *header, u64 now_ns,
		     struct mrc_findings *findings)
{
	const struct mrc_sack *sack = &header->sack;
	struct mrc_tx_window *window = &sender->window;
	u32 cumulative = mrc_psn_expand(window->oldest, sack->cumulative_psn);
	struct evidence evidence = {
		.first_shown = cumulative + sack->bitmap_offset,
		.by_probe = sack->answers_probe,
	};
	bool advances = !mrc_psn_before(cumulative, window->oldest);
	s32 unnamed;
	u64 bitmap;

	if (!advance(sender, cumulative + 1, now_ns, findings))
		return false;
	/* Only a SACK that moves the window is known to be newer than the last. */
	if (advances && sender->dynamic_mpr && sack->mpr)
		window->range = min(sack->mpr, sender->max_mpr) * MRC_MPR_UNIT;
	for (bitmap = sack->bitmap; bitmap; bitmap &= bitmap - 1)
		arrived(sender, evidence.first_shown + __ffs64(bitmap), now_ns, findings);

	if (sack->answers_probe) {
		evidence.sent_ns = study_probe(sender, sack->trigger_offset, now_ns);
		sender->answered_ns = max(sender->answered_ns, evidence.sent_ns);
	} else {
		u32 trigger = cumulative + sack->trigger_offset;

		arrived(sender, trigger, now_ns, findings);
		if (header->in_turn)
			mrc_nscc_yield(&sender->cwnd, now_ns);
		evidence.sent_ns = study_trigger(sender, trigger, header, now_ns, findings);
		if (evidence.sent_ns)
			evidence.base_ns = plane_base_ns(sender, mrc_tx_slot(window, trigger));
	}

	unnamed = sack->out_of_order - (window->oldest - (cumulative + 1) + window->arrived);
	if (sender->heeds_total)
		heed_total(sender, sack, max(unnamed, 0));
	/* Outside this bitmap, a packet may only seem missing because a SACK is. */
	evidence.complete = unnamed <= 0 || sender->timeouts >= TIMEOUTS_BEFORE_ASSUMING_LOSS;
	detect_losses(sender, &evidence, now_ns, findings);
	settle(sender);
	return true;
}

enum mrc_nack_verdict mrc_sender_nack(struct mrc_sender *sender, const struct mrc_header *header,
				      u64 now_ns, struct mrc_findings *findings)
{
	struct mrc_tx_window *window = &sender->window;
	u32 psn = mrc_psn_expand(window->oldest, header->nack.psn);
	struct mrc_tx_slot *slot = mrc_tx_slot(window, psn);
	u8 reason = header->nack.reason;

	if (!mrc_tx_window_holds(window, psn))
		return MRC_NACK_IGNORED;
	if (reason == MRC_NACK_UNEXPECTED)
		return MRC_NACK_FATAL;
	if (slot->state != MRC_TX_IN_FLIGHT ||
	    (header->resent ? slot->sends == 1 && !slot->copied : slot->sends > 1))
		return MRC_NACK_IGNORED;

	switch (reason) {
	case MRC_NACK_TRIMMED:
		mrc_paths_skip(sender->paths, slot->path, SKIPS_FOR_TRIM, now_ns);
		fallthrough;
	case MRC_NACK_TRIMMED_LAST_HOP:	/* no other path avoids the last hop */
		mrc_tx_window_lose(window, psn);
		settle(sender);
		mrc_nscc_trimmed(&sender->cwnd, slot->size, window->bytes_in_flight, now_ns);
		break;
	case MRC_NACK_NO_BITMAP:
	case MRC_NACK_NO_BUFFER:
	case MRC_NACK_NO_RESOURCE:
	case MRC_NACK_OUTSIDE_WINDOW:
		mrc_sender_refused(sender, psn);
		break;
	default:
		return MRC_NACK_IGNORED;
	}
	findings->delivered_planes |= BIT(mrc_path_plane(slot->path));
	return MRC_NACK_RESEND;
}

void mrc_sender_excuse(struct mrc_sender *sender, u64 from_ns, u64 until_ns)
{
	from_ns = max(from_ns, sender->progress_ns);
	if (until_ns > from_ns)
		sender->progress_ns += until_ns - from_ns;
}

/* When to give the last packet up, or U64_MAX. */
static u64 tail_deadline(const struct mrc_sender *sender)
{
	const struct mrc_tx_slot *slot = mrc_tx_slot(&sender->window, sender->window.next - 1);
	u64 age_ns;

	if (!sender->tail_asked || sender->has_unsent || slot->state != MRC_TX_IN_FLIGHT)
		return U64_MAX;
	age_ns = mrc_loss_tail_age_ns(&sender->loss, &sender->timing, mrc_path_plane(slot->path));
	return age_ns ? left_ns(slot) + age_ns : U64_MAX;
}

bool mrc_sender_give_up_tail(struct mrc_sender *sender, u64 now_ns, struct mrc_findings *findings)
{
	if (now_ns < tail_deadline(sender))
		return false;
	give_up(sender, sender->window.next - 1, true, now_ns, findings);
	settle(sender);
	return true;
}

u64 mrc_sender_deadline(const struct mrc_sender *sender, u64 max_interval_ns)
{
	const struct mrc_tx_window *window = &sender->window;
	unsigned int doublings =
		clamp_t(s64, (s64)sender->timeouts - TIMEOUTS_BEFORE_BACKOFF, 0, 24);
	u64 delay_ns = mrc_loss_probe_delay_ns(&sender->loss, &sender->timing);
	u64 since_ns = sender->progress_ns, share_ns = 0;
	u32 psn;

	/* Many streams that probe at a fixed pace can keep up the overload that stalls them. */
	if (sender->probed_ns > since_ns)
		share_ns = (sender->probed_ns - since_ns) / PROBES_IN_A_LONG_WAIT;
	max_interval_ns = max(max_interval_ns, min_t(u64, share_ns, MRC_MAX_RTT_NS));
	if (mrc_tx_window_first(window, &window->in_flight, &psn))
		since_ns = left_ns(mrc_tx_slot(window, psn));
	delay_ns = max(delay_ns, min(delay_ns << doublings, max_interval_ns));
	return min(max(since_ns, sender->probed_ns) + delay_ns, tail_deadline(sender));
}

u16 mrc_sender_probe(struct mrc_sender *sender, u64 now_ns)
{
	sender->timeouts++;
	sender->earlier_probed_ns = sender->probed_ns;
	sender->probed_ns = now_ns;
	return ++sender->probe_id;
}
