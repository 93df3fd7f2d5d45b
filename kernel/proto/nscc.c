// SPDX-License-Identifier: GPL-2.0
#include "proto/nscc.h"

#define DEFAULT_GAMMA		(MRC_NSCC_ONE * 4 / 5)
#define DEFAULT_MIN_FACTOR	(MRC_NSCC_ONE / 2)
#define DEFAULT_ADAPT_GATE	3
#define DEFAULT_ADJUST_PACKETS	8

#define MAX_FIRST_PACKETS	512
#define BACKLOG_PACKETS		32
#define MAX_SACK_INTERVAL_BYTES	(96 * 1024)
#define MAX_SOFTWARE_SACK_BYTES	(320 * 1024)

/*
 * A processor works in batches, so it needs two SACKs' worth on top of the backlog. It gets that
 * only where it is soon sent.
 */
#define BATCH_BACKLOG_BYTES	(2 * MAX_SOFTWARE_SACK_BYTES)
#define MAX_BATCH_BACKLOG_NS	1500000

/* Marks on up to this share of the packets are left to the choice of paths. */
#define TOLERATED_SHARE		(MRC_NSCC_ONE / 8)

/* Queues too short to show as delay, and that do not mark, show only as loss. */
#define MARKS_PER_LOSS		4

/* At the receiver's call: long enough for its queue to drain, and for each plane to be timed. */
#define YIELD_DIVISOR		8
#define YIELD_ROUND_TRIPS	4

u32 mrc_nscc_sack_interval(const struct mrc_nscc *nscc)
{
	return min_t(u32, nscc->bytes / nscc->scale.sacks,
		     nscc->params.in_software ? MAX_SOFTWARE_SACK_BYTES : MAX_SACK_INTERVAL_BYTES);
}

static u32 fraction_of(u32 value, u32 fraction)
{
	return min_t(u64, (u64)value * fraction / MRC_NSCC_ONE, U32_MAX);
}

static void set_window(struct mrc_nscc *nscc, s64 bytes)
{
	nscc->bytes = clamp_t(s64, bytes, nscc->fabric.packet_size, nscc->scale.max_window);
}

static void rescale(struct mrc_nscc *nscc)
{
	mrc_nscc_rescale(&nscc->scale, &nscc->params, &nscc->fabric, mrc_base_rtt_mean(nscc->base),
			 nscc->bytes);
	set_window(nscc, nscc->bytes);
}

void mrc_nscc_init(struct mrc_nscc *nscc, struct mrc_base_rtt *base, u32 packet_size,
		   u32 jitter_ns)
{
	*nscc = (struct mrc_nscc){
		.bytes = MRC_NSCC_FIRST_PACKETS * packet_size,
		.fabric = { .packet_size = packet_size, .jitter_ns = jitter_ns },
		.base = base,
		.starting = true,
	};
	rescale(nscc);
}

void mrc_nscc_tune(struct mrc_nscc *nscc, const struct mrc_nscc_params *params)
{
	nscc->params = *params;
	rescale(nscc);

	/* The standard starts at full speed, which is safe only on a fabric that was described. */
	if (!nscc->period.start_ns &&
	    (params->max_window || (params->base_rtt_ns && params->line_rate_mbps))) {
		set_window(nscc, MAX_FIRST_PACKETS * nscc->fabric.packet_size);
		nscc->starting = false;
	}
}

static void stop_hurrying(struct mrc_nscc *nscc)
{
	nscc->starting = false;
	nscc->fast = false;
	nscc->calm_bytes = 0;
}

static void resolve(struct mrc_nscc *nscc, u32 bytes)
{
	nscc->stale_bytes -= min(bytes, nscc->stale_bytes);
}

/*
 * In a heavy incast, replaces the window with what one interval really delivered.
 * Returns whether the event is dealt with.
 */
static bool quick_adapt(struct mrc_nscc *nscc, bool alarm, bool marked, u32 in_flight, u64 now_ns)
{
	u32 gate = min(mrc_nscc_setting(nscc->params.adapt_gate, DEFAULT_ADAPT_GATE), 31U);
	bool claimed = marked && nscc->stale_bytes;

	if (nscc->params.no_quick_adapt)
		return false;
	if (!claimed && now_ns >= nscc->adapt_due_ns) {
		/* A sender that had little to send has not measured the fabric. */
		claimed = (alarm || nscc->adapt_armed) &&
			  nscc->adapt_bytes < nscc->scale.max_window >> gate &&
			  nscc->adapt_bytes < nscc->adapt_in_flight / 2;
		if (claimed) {
			set_window(nscc, min(nscc->adapt_bytes, nscc->bytes));
			nscc->stale_bytes = in_flight;
		}
		nscc->adapt_armed = false;
		nscc->adapt_bytes = 0;
		nscc->adapt_in_flight = in_flight;
		nscc->adapt_due_ns = now_ns + nscc->scale.base_rtt_ns + nscc->scale.target_ns;
	}
	if (claimed) {
		nscc->owed = 0;
		nscc->unadjusted_bytes = 0;
	}
	return claimed;
}

/* Takes off the share of @whole_ns by which @delay_ns exceeds the target. Returns what is left. */
static u32 cut(struct mrc_nscc *nscc, u32 delay_ns, u64 whole_ns, u64 now_ns)
{
	u32 gamma = mrc_nscc_setting(nscc->params.gamma, DEFAULT_GAMMA);
	u32 least = mrc_nscc_setting(nscc->params.min_decrease_factor, DEFAULT_MIN_FACTOR);
	u32 factor;

	stop_hurrying(nscc);
	if (delay_ns <= nscc->scale.target_ns ||
	    now_ns - nscc->decreased_ns <= nscc->scale.base_rtt_ns)
		return MRC_NSCC_ONE;
	factor = MRC_NSCC_ONE - div64_u64(min_t(u64, gamma, MRC_NSCC_ONE) *
					  (delay_ns - nscc->scale.target_ns), whole_ns);
	factor = min_t(u32, max(factor, least), MRC_NSCC_ONE);
	set_window(nscc, fraction_of(nscc->bytes, factor));
	nscc->decreased_ns = now_ns;
	return factor;
}

/*
 * Many fabrics do not mark, and a host's own queues never do. There, delay alone
 * must count, but a host that stalls delays a whole window with no queue at all.
 * So a queue is standing once it also delays a packet sent after it was first seen.
 */
static bool queue_stands(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback,
			 u32 delay_ns, u64 now_ns)
{
	struct mrc_nscc_queue *queue = &nscc->queue;

	if (delay_ns <= nscc->scale.target_ns) {
		if (feedback->plane == queue->plane || nscc->delay_ns < nscc->scale.target_ns / 4)
			queue->since_ns = 0;
		return false;
	}
	if (!queue->since_ns)
		*queue = (struct mrc_nscc_queue){ now_ns, delay_ns, MRC_NSCC_ONE, feedback->plane };
	if (feedback->plane == queue->plane &&
	    max(delay_ns, queue->delay_ns) - min(delay_ns, queue->delay_ns) > delay_ns / 32) {
		queue->delay_ns = delay_ns;
		queue->left = MRC_NSCC_ONE;
	}
	return feedback->sent_ns >= queue->since_ns;
}

static void drain_unmarked_queue(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback,
				 u32 delay_ns, u64 now_ns)
{
	struct mrc_nscc_queue *queue = &nscc->queue;
	u32 factor;

	/* A packet sent before the last decrease says nothing of its effect. */
	if (feedback->sent_ns <= nscc->decreased_ns)
		return;

	/* Delay that is the same with half the window is a longer path, and not our queue. */
	if (queue->left <= MRC_NSCC_ONE / 2) {
		if (feedback->plane != queue->plane)
			return;
		mrc_base_rtt_forget(nscc->base);
		queue->since_ns = 0;
		nscc->delay_ns = 0;
		nscc->starting = true;
		return;
	}
	delay_ns = min(delay_ns, nscc->delay_ns);
	factor = cut(nscc, delay_ns, (u64)delay_ns + nscc->scale.base_rtt_ns, now_ns);

	/* The cut tests nothing if the window is unused. */
	if (nscc->limiting)
		queue->left = fraction_of(queue->left, factor);
}

static void increase(struct mrc_nscc *nscc, u32 delivered, u32 delay_ns)
{
	const struct mrc_nscc_scale *scale = &nscc->scale;
	u32 calm_ns = max3(1000U, scale->base_rtt_ns / 12, nscc->fabric.jitter_ns / 2);

	if (delay_ns >= scale->target_ns) {
		nscc->owed += (u64)scale->fair_increase * delivered;
		return;
	}
	nscc->calm_bytes = delay_ns < calm_ns ? min(nscc->calm_bytes + delivered, U32_MAX / 2) : 0;
	nscc->fast = delay_ns < calm_ns && (nscc->fast || nscc->calm_bytes > nscc->bytes);
	if (nscc->starting)
		set_window(nscc, (s64)nscc->bytes + delivered);
	else if (nscc->fast)
		set_window(nscc, (s64)nscc->bytes + fraction_of(delivered, scale->fast_scale));
	else
		nscc->owed += div_u64((u64)scale->proportional * (scale->target_ns - delay_ns),
				      scale->target_ns) * delivered;
}

/* Starts from the target, and follows slowly, so that a pause does not pass for a slow link. */
static void measure_backlog(struct mrc_nscc *nscc, u32 peer_bytes, u64 duration_ns)
{
	u32 old_ns = mrc_nscc_setting(nscc->fabric.backlog_ns, nscc->scale.target_ns);
	u64 bytes = BACKLOG_PACKETS * nscc->fabric.packet_size, new_ns, batch_ns;

	duration_ns = min_t(u64, duration_ns, MRC_MAX_RTT_NS);
	peer_bytes = max(peer_bytes, 1U);
	new_ns = div_u64(duration_ns * bytes, peer_bytes);
	batch_ns = div_u64(duration_ns * (bytes + BATCH_BACKLOG_BYTES), peer_bytes);
	if (nscc->params.in_software)
		new_ns = max(new_ns, min_t(u64, batch_ns, MAX_BATCH_BACKLOG_NS));
	new_ns = min_t(u64, new_ns, min(2 * old_ns + 8, MRC_MAX_RTT_NS));
	nscc->fabric.backlog_ns = old_ns - old_ns / 8 + new_ns / 8;
}

/* When many paths are marked, no choice of path can help, whatever the delay seems to be. */
static void weigh_congestion(struct mrc_nscc *nscc)
{
	const struct mrc_nscc_period *period = &nscc->period;
	u32 share = div_u64((u64)min(period->congested_bytes, period->bytes) * MRC_NSCC_ONE,
			    max(period->bytes, 1U));
	u32 weight, excess;

	nscc->congested_share += share / 4 - nscc->congested_share / 4;
	if (share > MRC_NSCC_ONE / 2 || (share && nscc->congested_share > 2 * TOLERATED_SHARE))
		stop_hurrying(nscc);
	if (!share || nscc->congested_share <= TOLERATED_SHARE)
		return;
	/* A large window grows faster. It must give way faster too, or a few marks decide the shares. */
	weight = clamp_t(u64, (u64)nscc->bytes * MRC_NSCC_ONE / MRC_NSCC_PIVOT_BYTES, MRC_NSCC_ONE,
			 2 * MRC_NSCC_ONE);
	excess = fraction_of(nscc->congested_share - TOLERATED_SHARE, weight / 7);
	set_window(nscc, fraction_of(nscc->bytes, MRC_NSCC_ONE - excess));
}

static void start_period(struct mrc_nscc *nscc, u64 now_ns)
{
	nscc->period = (struct mrc_nscc_period){
		.start_ns = now_ns,
		.peer_bytes = READ_ONCE(nscc->base->peer_bytes),
	};
}

static void adjust(struct mrc_nscc *nscc, bool may_grow, u64 now_ns)
{
	const struct mrc_nscc_params *params = &nscc->params;
	u64 duration_ns = now_ns - nscc->period.start_ns;
	bool period_over = duration_ns >= mrc_nscc_setting(params->adjust_period_ns,
							   nscc->scale.base_rtt_ns);
	u32 batch = mrc_nscc_setting(params->adjust_bytes,
				     DEFAULT_ADJUST_PACKETS * nscc->fabric.packet_size);

	if (!period_over && nscc->unadjusted_bytes <= batch)
		return;
	set_window(nscc, nscc->bytes + div_u64(nscc->owed, nscc->bytes) +
			 (period_over && may_grow ? nscc->scale.eta : 0));
	nscc->owed = 0;
	nscc->unadjusted_bytes = 0;
	if (!period_over)
		return;
	if (may_grow)
		measure_backlog(nscc,
				READ_ONCE(nscc->base->peer_bytes) - nscc->period.peer_bytes,
				duration_ns);
	weigh_congestion(nscc);
	start_period(nscc, now_ns);
	rescale(nscc);
}

/* From what was in flight before this SACK, or any lasting penalty would empty the window. */
static void apply_penalty(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback)
{
	if (feedback->penalty) {
		if (!nscc->saved_bytes)
			nscc->saved_bytes = nscc->bytes;
		set_window(nscc, (s64)min(nscc->bytes, feedback->in_flight + feedback->delivered) -
				 (s64)((u64)feedback->penalty * feedback->delivered / 128));
	} else if (feedback->restore && nscc->saved_bytes) {
		set_window(nscc, nscc->saved_bytes);
		nscc->saved_bytes = 0;
	}
}

static void count_delivery(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback)
{
	struct mrc_base_rtt *base = nscc->base;

	resolve(nscc, feedback->delivered);
	nscc->unadjusted_bytes += feedback->delivered;
	nscc->adapt_bytes += feedback->delivered;
	nscc->period.bytes += feedback->delivered;
	WRITE_ONCE(base->peer_bytes, READ_ONCE(base->peer_bytes) + feedback->delivered);
	if (feedback->marked) {
		nscc->period.congested_bytes += feedback->size;
		nscc->fabric.marks = true;
	}
}

/*
 * Every marked or trimmed packet is reported, and of the others only one in each
 * interval. Counted alike, a few congested paths would speak for all.
 */
static void average_delay(struct mrc_nscc *nscc, u32 delay_ns, bool congested)
{
	u32 parts = 8;

	if (congested)
		parts *= max(mrc_nscc_sack_interval(nscc) / nscc->fabric.packet_size, 1U);
	nscc->delay_ns += delay_ns / parts - nscc->delay_ns / parts;
}

static u32 sample_delay(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback, u64 now_ns)
{
	u32 base_ns = mrc_base_rtt_sample(nscc->base, feedback->plane, feedback->rtt_ns,
					  feedback->size);
	u32 delay_ns = feedback->rtt_ns - min(base_ns, mrc_nscc_setting(nscc->params.base_rtt_ns,
									 base_ns));

	if (!nscc->period.start_ns)
		start_period(nscc, now_ns);
	if (!nscc->scale.base_rtt_ns || (nscc->starting && nscc->limiting))
		rescale(nscc);
	/* Bounded, so that one stall is soon forgotten. */
	average_delay(nscc, min(delay_ns, 4 * nscc->scale.target_ns), feedback->marked);
	return delay_ns;
}

static bool is_alarming(const struct mrc_nscc *nscc, u32 delay_ns)
{
	return delay_ns >
	       mrc_nscc_setting(nscc->params.adapt_delay_ns,
				nscc->fabric.trims ? U32_MAX : 4 * nscc->scale.target_ns);
}

static bool is_yielding(struct mrc_nscc *nscc, u64 now_ns)
{
	if (!nscc->yields_until_ns)
		return false;
	if (now_ns >= nscc->yields_until_ns) {
		nscc->yields_until_ns = 0;
		set_window(nscc, nscc->yield_bytes);
	}
	return true;
}

/* A new stream gets that much without proof, and a smaller window allows no bursts. */
static bool is_below_first(const struct mrc_nscc *nscc)
{
	return nscc->bytes < MRC_NSCC_FIRST_PACKETS * nscc->fabric.packet_size;
}

void mrc_nscc_feedback(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback, u64 now_ns)
{
	bool standing, congested, may_grow;
	u32 delay_ns;

	count_delivery(nscc, feedback);
	apply_penalty(nscc, feedback);
	if (!feedback->rtt_ns)
		return;

	delay_ns = sample_delay(nscc, feedback, now_ns);
	if (is_yielding(nscc, now_ns))
		return;
	standing = queue_stands(nscc, feedback, delay_ns, now_ns);
	congested = feedback->marked || (standing && nscc->delay_ns > nscc->scale.target_ns);
	if (quick_adapt(nscc, congested && is_alarming(nscc, delay_ns), congested,
			feedback->in_flight, now_ns))
		return;

	/* An unused window has proved nothing. */
	may_grow = nscc->limiting && !feedback->penalty;
	if (feedback->marked) {
		/* A long queue spans several base round trips, and calls for one cut. */
		if (delay_ns >= nscc->scale.target_ns && feedback->sent_ns > nscc->decreased_ns)
			cut(nscc, nscc->delay_ns, nscc->delay_ns, now_ns);
	} else if (standing) {
		drain_unmarked_queue(nscc, feedback, delay_ns, now_ns);
	} else if (may_grow || (is_below_first(nscc) && !feedback->penalty)) {
		increase(nscc, feedback->delivered, delay_ns);
	}
	adjust(nscc, may_grow, now_ns);
	nscc->limiting = false;
}

void mrc_nscc_yield(struct mrc_nscc *nscc, u64 now_ns)
{
	u64 rtt_ns = (u64)nscc->scale.base_rtt_ns + nscc->delay_ns;

	/* Marks make the shares fair without it. */
	if (nscc->fabric.marks || nscc->fabric.trims || nscc->yields_until_ns || !rtt_ns)
		return;
	nscc->yields_until_ns = now_ns + YIELD_ROUND_TRIPS * rtt_ns;
	nscc->yield_bytes = nscc->bytes;
	set_window(nscc, nscc->bytes / YIELD_DIVISOR);
}

static void count_loss(struct mrc_nscc *nscc, u32 size, unsigned int weight)
{
	resolve(nscc, size);
	nscc->period.bytes += size;
	nscc->period.congested_bytes += weight * size;
}

void mrc_nscc_trimmed(struct mrc_nscc *nscc, u32 size, u32 in_flight, u64 now_ns)
{
	count_loss(nscc, size, 1);
	stop_hurrying(nscc);
	average_delay(nscc, nscc->scale.base_rtt_ns, true);
	nscc->fabric.trims = true;
	nscc->adapt_armed = true;
	if (!nscc->scale.base_rtt_ns || !quick_adapt(nscc, true, true, in_flight, now_ns))
		set_window(nscc, (s64)nscc->bytes - size);
}

void mrc_nscc_lost(struct mrc_nscc *nscc, u32 size)
{
	count_loss(nscc, size, MARKS_PER_LOSS);
	set_window(nscc, (s64)nscc->bytes - size);
}
