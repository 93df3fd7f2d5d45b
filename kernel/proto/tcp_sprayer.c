// SPDX-License-Identifier: GPL-2.0
#include "proto/tcp_sprayer.h"

#define ID_MASK			(BIT(MRC_TCP_ID_BITS) - 1)
#define MAX_PATIENCE		(MRC_PSN_MASK >> MRC_TCP_ID_BITS)

/*
 * Most TCPs fill any queue until it overflows. That would starve the queue pairs, and make a loss
 * slow to mend. So a sender is slowed once it has this much waiting on a plane, for this long.
 * Beside queue pairs, which keep less than that waiting, it may have half as much.
 */
#define QUEUE_BYTES		(96 * 1024)
#define QUEUE_NS		2000000U

#define SHUNNED_ROUND_TRIPS	8

static struct mrc_tcp_buffer *buffer_at(struct mrc_tcp_sprayer *sprayer, u16 id)
{
	return &sprayer->buffers[id % MRC_TCP_BUFFERS];
}

static struct mrc_tcp_buffer *find_in_flight(struct mrc_tcp_sprayer *sprayer, u32 psn)
{
	struct mrc_tcp_buffer *buffer = buffer_at(sprayer, psn);

	if (((psn - sprayer->oldest) & ID_MASK) >= (u16)(sprayer->next - sprayer->oldest))
		return NULL;
	return buffer->size ? buffer : NULL;
}

static void settle(struct mrc_tcp_sprayer *sprayer, struct mrc_tcp_buffer *buffer)
{
	atomic_sub(buffer->size, &sprayer->load.plane[mrc_path_plane(buffer->path)].bytes);
	buffer->size = 0;
}

/* While no later one has arrived, it may be a host that has stalled. */
static bool is_lost(const struct mrc_tcp_sprayer *sprayer, const struct mrc_tcp_buffer *buffer,
		    u32 jitter_ns, u64 now_ns)
{
	u64 rtt_ns = max(buffer->expected_ns, sprayer->delivered_rtt_ns);

	return now_ns > buffer->sent_ns + MRC_MAX_RTT_NS ||
	       (buffer->sent_ns < sprayer->delivered_sent_ns &&
		now_ns > buffer->sent_ns + 2 * (rtt_ns + jitter_ns));
}

/*
 * TCP resends before a loss is certain here, and waits 200 ms if that is lost too. So a plane is
 * shunned as soon as a buffer is overdue, and until probes have had time to judge it.
 */
static void shun_if_overdue(struct mrc_tcp_sprayer *sprayer, const struct mrc_tcp_buffer *buffer,
			    u32 jitter_ns, u64 now_ns)
{
	if (buffer->sent_ns >= sprayer->delivered_sent_ns ||
	    now_ns <= buffer->sent_ns + buffer->expected_ns + buffer->expected_ns / 4 + jitter_ns)
		return;
	sprayer->shunned_planes |= BIT(mrc_path_plane(buffer->path));
	sprayer->shunned_until_ns = now_ns + SHUNNED_ROUND_TRIPS * (u64)buffer->expected_ns;
}

/* Gives up the buffers that are lost. Returns when the last of the others is due. */
static u64 review(struct mrc_tcp_sprayer *sprayer, u32 jitter_ns, u64 now_ns,
		  struct mrc_findings *findings)
{
	u64 due_ns = 0;
	u16 id;

	if ((u16)(sprayer->next - sprayer->oldest) == MRC_TCP_BUFFERS)
		settle(sprayer, buffer_at(sprayer, sprayer->oldest));
	if (now_ns > sprayer->shunned_until_ns)
		sprayer->shunned_planes = 0;
	for (id = sprayer->oldest; id != sprayer->next; id++) {
		struct mrc_tcp_buffer *buffer = buffer_at(sprayer, id);

		if (buffer->size)
			shun_if_overdue(sprayer, buffer, jitter_ns, now_ns);
		if (buffer->size && is_lost(sprayer, buffer, jitter_ns, now_ns)) {
			settle(sprayer, buffer);
			mrc_load_lost(&sprayer->load, mrc_path_plane(buffer->path), buffer->sent_ns,
				      now_ns);
			findings->largest_lost = max(findings->largest_lost, buffer->segment_size);
			if (findings->blamed_count < MRC_MAX_BLAMED_PATHS)
				findings->blamed[findings->blamed_count++] = buffer->path;
		}
		if (buffer->size)
			due_ns = max(due_ns, buffer->sent_ns + buffer->expected_ns);
		else if (id == sprayer->oldest)
			sprayer->oldest++;
	}
	return due_ns;
}

static u16 choose_path(struct mrc_tcp_sprayer *sprayer, struct mrc_paths *paths, u16 usable_planes,
		       u32 size)
{
	struct mrc_plane_choice choice = { .packet_size = size, .packets = 1, .window = size };
	u16 planes = mrc_paths_good_planes(paths, usable_planes) ?:
			     mrc_planes_in_common(paths, usable_planes);
	unsigned long rest;
	u16 path;

	planes = planes & ~sprayer->shunned_planes ?: planes;
	for (rest = planes; rest; rest &= rest - 1)
		sprayer->load.plane[__ffs(rest)].port_kib_ns =
			READ_ONCE(paths->load.plane[__ffs(rest)].port_kib_ns);
	mrc_plane_choose(&sprayer->load, &sprayer->base, planes, &choice);
	path = mrc_paths_spray(paths, &sprayer->cursor, choice.planes);
	if (path != MRC_NO_PATH)
		mrc_plane_take(&sprayer->load, &choice, mrc_path_plane(path));
	return path;
}

void mrc_tcp_spray(struct mrc_tcp_sprayer *sprayer, struct mrc_paths *paths, u16 usable_planes,
		   const struct mrc_timing *timing, u64 now_ns, struct mrc_tcp_ticket *ticket,
		   struct mrc_findings *findings)
{
	u64 due_ns = review(sprayer, timing->jitter_ns, now_ns, findings), patience_ns;
	struct mrc_tcp_buffer *buffer = buffer_at(sprayer, sprayer->next);
	unsigned int plane;

	ticket->path = choose_path(sprayer, paths, usable_planes, ticket->size);
	if (ticket->path == MRC_NO_PATH)
		return;
	plane = mrc_path_plane(ticket->path);
	*buffer = (struct mrc_tcp_buffer){
		.sent_ns = now_ns,
		.expected_ns = timing->assumed_rtt_ns,
		.size = ticket->size,
		.segment_size = ticket->segment_size,
		.path = ticket->path,
	};
	if (sprayer->load.measured_planes & BIT(plane))
		buffer->expected_ns = mrc_plane_predict(&sprayer->load, &sprayer->base, plane,
							ticket->size);
	buffer->ahead = atomic_fetch_add(ticket->size, &sprayer->load.plane[plane].bytes);

	/* By as much as it is expected to overtake another, and half a round trip for the error. */
	patience_ns = due_ns - min(due_ns, now_ns + buffer->expected_ns) + buffer->expected_ns / 2 +
		      4ULL * timing->jitter_ns;
	ticket->psn = min_t(u64, patience_ns >> MRC_TCP_PATIENCE_SHIFT, MAX_PATIENCE)
		      << MRC_TCP_ID_BITS | (sprayer->next++ & ID_MASK);
	sprayer->beside_qps = mrc_load_busy_planes(&paths->load, usable_planes);
	ticket->congested = sprayer->congested;
	sprayer->congested = false;
}

void mrc_tcp_refused(struct mrc_tcp_sprayer *sprayer, u32 psn)
{
	struct mrc_tcp_buffer *buffer = find_in_flight(sprayer, psn);

	if (buffer)
		settle(sprayer, buffer);
}

void mrc_tcp_receipt(struct mrc_tcp_sprayer *sprayer, u32 psn, u64 now_ns,
		     struct mrc_findings *findings)
{
	struct mrc_tcp_buffer *buffer = find_in_flight(sprayer, psn);
	struct mrc_load_sample sample;
	u32 base_ns, delay_ns;

	if (!buffer)
		return;
	sprayer->shunned_planes &= ~BIT(mrc_path_plane(buffer->path));
	/* It is the last segment that draws the receipt. */
	sample = (struct mrc_load_sample){
		.sent_ns = buffer->sent_ns,
		.rtt_ns = mrc_rtt_sample(buffer->sent_ns, now_ns),
		.ahead = buffer->ahead + buffer->size - buffer->segment_size,
		.size = buffer->segment_size,
		.plane = mrc_path_plane(buffer->path),
	};
	base_ns = mrc_base_rtt_sample(&sprayer->base, sample.plane, sample.rtt_ns, sample.size);
	delay_ns = sample.rtt_ns - base_ns;
	mrc_load_sample(&sprayer->load, &sprayer->base, sample, now_ns);
	if (delay_ns > max(base_ns / 2, QUEUE_NS) &&
	    (u64)sample.ahead * delay_ns > (u64)(QUEUE_BYTES >> sprayer->beside_qps) * sample.rtt_ns)
		sprayer->congested = true;
	if (buffer->sent_ns > sprayer->delivered_sent_ns) {
		sprayer->delivered_sent_ns = buffer->sent_ns;
		sprayer->delivered_rtt_ns = sample.rtt_ns;
	}
	findings->delivered_planes |= BIT(sample.plane);
	settle(sprayer, buffer);
}
