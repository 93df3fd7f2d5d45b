// SPDX-License-Identifier: GPL-2.0
/* What a sender sends next, and on which path. */
#include "proto/sender.h"

void mrc_sender_init(struct mrc_sender *sender, struct mrc_paths *paths,
		     const struct mrc_timing *timing, u32 first_psn, u32 full_packet_size, u32 seed,
		     struct mrc_tx_slot *slots, u32 capacity)
{
	unsigned int plane;

	memset(sender, 0, sizeof(*sender));
	mrc_tx_window_init(&sender->window, first_psn, slots, capacity);
	mrc_nscc_init(&sender->cwnd, &paths->base_rtt, full_packet_size, timing->jitter_ns);
	mrc_sender_agree(sender, MRC_MAX_MPR, true, true);
	sender->paths = paths;
	sender->loss.peer = &paths->data_rtt;
	sender->timing = *timing;
	sender->most_jitter_ns = timing->jitter_ns;
	sender->proven_path = MRC_NO_PATH;
	sender->unasked_planes = U16_MAX;
	sender->random = seed;
	sender->cursor.plane = seed >> 24;
	for (plane = 0; plane < MRC_MAX_PLANES; plane++)
		sender->cursor.slot[plane] = seed >> plane;
}

void mrc_sender_agree(struct mrc_sender *sender, u8 mpr, bool dynamic_mpr, bool service_time)
{
	sender->max_mpr = clamp_t(u8, mpr, 1, MRC_MAX_MPR);
	sender->window.range = sender->max_mpr * MRC_MPR_UNIT;
	sender->dynamic_mpr = dynamic_mpr;
	sender->service_time = service_time;
}

/*
 * Bursts shrink until the window holds two for each plane, or one for each of the most planes, and
 * until a plane delivers one in half the target delay. But a window that was never needed stays
 * small. So a burst may always take as long as two hosts may be late anyway.
 */
static u32 burst_limit(const struct mrc_sender *sender, u32 packet_size, u16 planes)
{
	u32 full_size = sender->cwnd.fabric.packet_size, packets = sender->cwnd.bytes / full_size;
	u32 limit = packets / min_t(u32, 2 * hweight16(planes ?: 1), MRC_MAX_PLANES);
	u32 packet_ns = min_t(u64, sender->cwnd.scale.base_rtt_ns,
			      (u64)READ_ONCE(sender->paths->load.fastest_kib_ns) * packet_size >> 10);

	if (packet_ns)
		limit = min(limit, sender->cwnd.scale.target_ns / 2 / packet_ns);
	if (packet_ns && packets >= MRC_NSCC_FIRST_PACKETS)
		limit = max(limit, 2 * sender->most_jitter_ns / packet_ns);
	return max(limit, 1U);
}

/*
 * The oldest goes first: a receiver that is out of memory takes no other. After the
 * range has shrunk, those beyond it wait.
 */
bool mrc_sender_next_lost(const struct mrc_sender *sender, u32 *psn)
{
	const struct mrc_tx_window *window = &sender->window;
	bool found = mrc_tx_window_first(window, &window->lost, psn);

	if (found && mrc_tx_slot(window, window->oldest)->state == MRC_TX_LOST)
		*psn = window->oldest;
	while (found && *psn - window->oldest >= window->range)
		found = mrc_tx_window_following(window, psn);
	return found;
}

u16 mrc_sender_plan(const struct mrc_sender *sender, u32 packet_size, u32 burst, u32 waiting,
		    u16 usable_planes, struct mrc_plane_choice *choice)
{
	const struct mrc_tx_window *window = &sender->window;
	const struct mrc_paths *paths = sender->paths;
	u32 used = window->next - window->oldest;
	u32 wanted = window->bytes_in_flight +
		     min(waiting, window->range - min(used, window->range)) * packet_size;
	u16 planes = mrc_paths_good_planes(paths, usable_planes) ?:
			     mrc_planes_in_common(paths, usable_planes);

	choice->packet_size = packet_size;
	choice->packets = min(burst, waiting);
	if (choice->packets > 1)
		choice->packets = min(choice->packets, burst_limit(sender, packet_size, planes));
	choice->more = waiting > choice->packets;
	choice->window = sender->cwnd.bytes;
	choice->backlog = wanted - min(wanted, choice->window);
	if (sender->equal_turns)
		mrc_plane_choose_all(planes, choice);
	else
		mrc_plane_choose(&paths->load, &paths->base_rtt, planes, choice);
	return choice->planes;
}

u32 mrc_sender_take(struct mrc_sender *sender, const struct mrc_plane_choice *choice, u16 path)
{
	sender->unasked_planes |= choice->trials & BIT(mrc_path_plane(path));
	return mrc_plane_take(&sender->paths->load, choice, mrc_path_plane(path));
}

/* A plane that could not take the whole frame has had all that it should. */
void mrc_sender_end_frame(struct mrc_sender *sender, const struct mrc_plane_choice *choice,
			  u16 path, u32 packets)
{
	unsigned int plane = mrc_path_plane(path);

	if ((choice->whole & BIT(plane)) &&
	    !mrc_turn_ends(&sender->turns, plane, packets * choice->packet_size,
			   choice->more && packets == choice->packets))
		mrc_paths_stay(sender->paths, &sender->cursor, path);
}

u16 mrc_sender_choose_path(struct mrc_sender *sender, u32 psn, u16 usable_planes)
{
	struct mrc_paths *paths = sender->paths;
	u16 proven = sender->proven_path;
	u16 others;

	if (psn == sender->window.next)
		return mrc_paths_balance(paths, &sender->cursor, usable_planes);

	/* All later packets wait for a resent one, so it takes the safest way there is. */
	others = usable_planes & ~BIT(mrc_path_plane(mrc_tx_slot(&sender->window, psn)->path));
	if (mrc_paths_good_planes(paths, others))
		usable_planes = others;
	sender->proven_path = MRC_NO_PATH;
	if (proven == MRC_NO_PATH)
		return mrc_paths_balance(paths, &sender->cursor, usable_planes);
	return mrc_paths_mirror(paths, &sender->cursor, proven, usable_planes);
}

/* The interval varies, or it would fall in step with the rotation and time only some planes. */
static void begin_sack_interval(struct mrc_sender *sender)
{
	u32 interval = mrc_nscc_sack_interval(&sender->cwnd);

	sender->random = sender->random * 1664525 + 1013904223;
	sender->bytes_to_request = interval - (interval / 2 * (sender->random >> 24) >> 8);
}

/* Whether a packet asks for a SACK, as it does anyway if it @must. */
static bool wants_sack(struct mrc_sender *sender, const struct mrc_tx_slot *slot, bool must)
{
	if (!must && slot->size < sender->bytes_to_request) {
		sender->bytes_to_request -= slot->size;
		return false;
	}
	/* A plane that carries little would seldom be timed. */
	if (++sender->requests % (2 * MRC_MAX_PLANES) == 0) {
		sender->unasked_planes = ~sender->asked_planes;
		sender->asked_planes = 0;
	}
	sender->asked_planes |= BIT(mrc_path_plane(slot->path));
	sender->unasked_planes &= ~sender->asked_planes;
	begin_sack_interval(sender);
	return true;
}

/* Returns the bytes that are ahead of these. */
static u32 add_load(struct mrc_sender *sender, u16 path, u32 bytes)
{
	return atomic_fetch_add(bytes, &sender->paths->load.plane[mrc_path_plane(path)].bytes);
}

void mrc_sender_send(struct mrc_sender *sender, const struct mrc_transmission *packet,
		     struct mrc_header *header, u64 now_ns)
{
	struct mrc_tx_slot *slot = mrc_tx_slot(&sender->window, packet->psn);
	unsigned int plane = mrc_path_plane(packet->path);
	bool must_ask = packet->last || (sender->unasked_planes & BIT(plane));
	u32 ahead;

	if (mrc_tx_window_empty(&sender->window))
		mrc_sender_progress(sender, now_ns);
	if (packet->psn != sender->window.next && slot->sends == 1) {
		slot->resent_after_ns = mrc_rtt_sample(slot->sent_ns, now_ns);
		slot->first_plane = mrc_path_plane(slot->path);
	}
	slot = mrc_tx_window_send(&sender->window, packet->psn, packet->size, packet->path);
	slot->sent_ns = now_ns;
	slot->cookie = packet->cookie;
	ahead = add_load(sender, packet->path, packet->size);
	if (slot->sends == 1)
		slot->ahead = mrc_flight_units(ahead);

	header->psn = packet->psn & MRC_PSN_MASK;
	header->resent = slot->sends > 1;
	/* After one that fills the window nothing can be sent until a SACK comes. */
	header->ack_request = wants_sack(sender, slot,
					 must_ask || mrc_tx_window_full(&sender->window)) ||
			      header->resent;
	sender->tail_asked = packet->last && !header->resent;
	slot->stamped = header->has_timestamp;
	if (header->has_timestamp)
		header->timestamp = mrc_timestamp(now_ns);
}

u32 mrc_sender_repeat(struct mrc_sender *sender, u32 count, u16 *ack_requests)
{
	const struct mrc_tx_slot *slot = mrc_tx_slot(&sender->window, sender->window.next - 1);
	u32 room = mrc_tx_window_room(&sender->window), index;

	count = mrc_tx_window_repeat(&sender->window, count);
	add_load(sender, slot->path, count * slot->size);
	for (index = 0; index < count; index++)
		if (wants_sack(sender, slot, index + 1 == room))
			*ack_requests |= BIT(index);
	return count;
}
