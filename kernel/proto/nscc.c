// SPDX-License-Identifier: GPL-2.0
#include "proto/nscc.h"
#include "proto/psn.h"

/* The standard's constants are for 100 Gb/s and 12 us. */
#define REFERENCE_BDP		150000
#define REFERENCE_DELAY_NS	12000

#define DEFAULT_GAMMA		(MRC_NSCC_ONE * 4 / 5)
#define DEFAULT_MIN_FACTOR	(MRC_NSCC_ONE / 2)
#define DEFAULT_ADAPT_GATE	3
#define DEFAULT_ADJUST_PACKETS	8

#define INITIAL_PACKETS		16
#define MAX_INITIAL_PACKETS	512
#define GROWTH_PIVOT_BYTES	(128 * 1024)
#define MAX_FUTILE_DECREASES	16
#define LOSS_MEMORY_PACKETS	64
#define CONGESTIVE_LOSS_SHARE	(MRC_NSCC_ONE / 16)

static u32 or_else(u32 setting, u64 automatic)
{
	return setting ? setting : min_t(u64, automatic, U32_MAX);
}

static u32 fraction_of(u32 value, u32 fraction)
{
	return min_t(u64, (u64)value * fraction / MRC_NSCC_ONE, U32_MAX);
}

static void set_window(struct mrc_nscc *nscc, s64 bytes)
{
	nscc->bytes = clamp_t(s64, bytes, nscc->packet_size, nscc->scale.max_window);
}

/* What the ports can send in this time, or as good as no limit if that is not known. */
static u64 line_bytes(const struct mrc_nscc *nscc, u64 duration_ns)
{
	if (!nscc->params.line_rate_mbps || !duration_ns)
		return U32_MAX;
	return div64_u64(nscc->params.line_rate_mbps * min_t(u64, duration_ns, U32_MAX), 8000);
}

/* 1.5 bandwidth-delay products, with room for the hosts' own delays and for several SACKs. */
static u32 ceiling(const struct mrc_nscc *nscc, u64 rtt_ns)
{
	u64 span_ns = rtt_ns ? rtt_ns + max_t(u64, rtt_ns / 2, 2ULL * nscc->jitter_ns) : 0;
	u64 bytes = max_t(u64, line_bytes(nscc, span_ns), INITIAL_PACKETS * nscc->packet_size);

	return clamp_t(u32, or_else(nscc->params.max_window, bytes), nscc->packet_size,
		       MRC_WINDOW_PACKETS * nscc->packet_size);
}

/*
 * The bandwidth-delay product that growth is scaled to. A port's speed can be a
 * hundred times what the CPU or a shaper lets through, so the window has a say.
 * By its square root only, for a small flow must gain on a large one.
 */
static u64 growth_bdp(const struct mrc_nscc *nscc)
{
	if (nscc->params.max_window)
		return nscc->scale.max_window * 2ULL / 3;
	return min_t(u64, line_bytes(nscc, nscc->scale.base_rtt_ns),
		     int_sqrt64((u64)GROWTH_PIVOT_BYTES * nscc->bytes));
}

static void rescale(struct mrc_nscc *nscc)
{
	const struct mrc_nscc_params *params = &nscc->params;
	struct mrc_nscc_scale *scale = &nscc->scale;
	u32 rtt_ns = min(or_else(params->base_rtt_ns, mrc_base_rtt_mean(nscc->base)), MRC_MAX_RTT_NS);
	u32 target_ns = max(nscc->trimming ? rtt_ns - rtt_ns / 4 : rtt_ns, nscc->jitter_ns);
	u64 bdp, unit;

	scale->base_rtt_ns = rtt_ns;
	scale->target_ns = clamp_t(u32, or_else(params->target_delay_ns, target_ns), 1, MRC_MAX_RTT_NS);
	scale->max_window = ceiling(nscc, rtt_ns);
	set_window(nscc, nscc->bytes);

	/* The standard lets this gain rise with the target, which at long round trips floods. */
	bdp = growth_bdp(nscc);
	unit = div64_u64(bdp * nscc->packet_size, REFERENCE_BDP);
	scale->proportional = div64_u64(4 * unit * min_t(u32, scale->target_ns, REFERENCE_DELAY_NS),
					REFERENCE_DELAY_NS);
	scale->fair_increase = or_else(params->fair_increase, 5 * unit);
	scale->eta = or_else(params->eta, div64_u64(3 * unit, 20));
	scale->fast_scale = or_else(params->fast_scale,
				    min_t(u64, div64_u64(bdp * MRC_NSCC_ONE / 4, REFERENCE_BDP),
					  MRC_NSCC_ONE));
}

void mrc_nscc_init(struct mrc_nscc *nscc, struct mrc_base_rtt *base, u32 packet_size,
		   u32 jitter_ns)
{
	*nscc = (struct mrc_nscc){
		.bytes = INITIAL_PACKETS * packet_size,
		.packet_size = packet_size,
		.jitter_ns = jitter_ns,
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
	if (!nscc->adjusted_ns &&
	    (params->max_window || (params->base_rtt_ns && params->line_rate_mbps))) {
		set_window(nscc, MAX_INITIAL_PACKETS * nscc->packet_size);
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
	u32 gate = min_t(u32, or_else(nscc->params.adapt_gate, DEFAULT_ADAPT_GATE), 31);
	bool claimed = marked && nscc->stale_bytes;

	if (nscc->params.no_quick_adapt)
		return false;
	if (!claimed && now_ns >= nscc->adapt_due_ns) {
		claimed = nscc->adapt_due_ns && (alarm || nscc->adapt_armed) &&
			  nscc->adapt_bytes < nscc->scale.max_window >> gate;
		if (claimed) {
			set_window(nscc, min(nscc->adapt_bytes, nscc->bytes));
			nscc->stale_bytes = in_flight;
			nscc->adapt_armed = false;
		}
		nscc->adapt_bytes = 0;
		nscc->adapt_due_ns = now_ns + nscc->scale.base_rtt_ns + nscc->scale.target_ns;
	}
	if (claimed) {
		nscc->owed = 0;
		nscc->unadjusted_bytes = 0;
	}
	return claimed;
}

static void decrease(struct mrc_nscc *nscc, u32 delay_ns, u64 now_ns)
{
	u32 gamma = min_t(u32, or_else(nscc->params.gamma, DEFAULT_GAMMA), MRC_NSCC_ONE);
	u32 least = min_t(u32, or_else(nscc->params.min_decrease_factor, DEFAULT_MIN_FACTOR),
			  MRC_NSCC_ONE);
	u32 factor;

	stop_hurrying(nscc);
	if (delay_ns <= nscc->scale.target_ns || now_ns - nscc->decreased_ns <= nscc->scale.base_rtt_ns)
		return;
	factor = MRC_NSCC_ONE - div64_u64((u64)gamma * (delay_ns - nscc->scale.target_ns), delay_ns);
	set_window(nscc, fraction_of(nscc->bytes, max(factor, least)));
	nscc->decreased_ns = now_ns;
}

/*
 * Many fabrics do not mark, and a host's own queues never do. There, delay alone
 * must count, but a host that stalls delays a whole window with no queue at all.
 * So a queue is standing once it also delays a packet sent after it was first seen.
 */
static bool queue_stands(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback,
			 u32 delay_ns, u64 now_ns)
{
	if (delay_ns <= nscc->scale.target_ns) {
		if (feedback->plane == nscc->high_plane || nscc->delay_ns < nscc->scale.target_ns / 4)
			nscc->high_since_ns = 0;
		nscc->futile_decreases = 0;
		return false;
	}
	if (!nscc->high_since_ns) {
		nscc->high_since_ns = now_ns;
		nscc->high_plane = feedback->plane;
	}
	return feedback->sent_ns >= nscc->high_since_ns;
}

static void drain_unmarked_queue(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback,
				 u32 delay_ns, u64 now_ns)
{
	/* A packet sent before the last decrease says nothing of its effect. */
	if (feedback->sent_ns < nscc->decreased_ns)
		return;
	decrease(nscc, delay_ns, now_ns);

	/* Delay that outlasts an empty window is a longer path, not our queue. */
	if (nscc->bytes > nscc->packet_size) {
		nscc->futile_decreases = 0;
	} else if (++nscc->futile_decreases == MAX_FUTILE_DECREASES) {
		nscc->futile_decreases = 0;
		mrc_base_rtt_forget(nscc->base);
	}
}

static void increase(struct mrc_nscc *nscc, u32 delivered, u32 delay_ns)
{
	const struct mrc_nscc_scale *scale = &nscc->scale;
	u32 calm_ns = max3(1000U, scale->base_rtt_ns / 12, nscc->jitter_ns / 2);

	if (delay_ns > scale->target_ns / 2)
		nscc->starting = false;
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
		nscc->owed += div64_u64((u64)scale->proportional * (scale->target_ns - delay_ns),
					scale->target_ns) * delivered;
}

static void apply_growth(struct mrc_nscc *nscc, bool may_grow, u64 now_ns)
{
	u32 period_ns = or_else(nscc->params.adjust_period_ns, nscc->scale.base_rtt_ns);
	u32 batch = or_else(nscc->params.adjust_bytes, DEFAULT_ADJUST_PACKETS * nscc->packet_size);
	bool period_over = now_ns - nscc->adjusted_ns >= period_ns;

	if (!period_over && nscc->unadjusted_bytes <= batch)
		return;
	set_window(nscc, nscc->bytes + div64_u64(nscc->owed, nscc->bytes) +
			 (period_over && may_grow ? nscc->scale.eta : 0));
	nscc->owed = 0;
	nscc->unadjusted_bytes = 0;
	if (period_over) {
		nscc->adjusted_ns = now_ns;
		rescale(nscc);
	}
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

static void count_delivery(struct mrc_nscc *nscc, u32 bytes)
{
	u32 memory = LOSS_MEMORY_PACKETS * nscc->packet_size;

	resolve(nscc, bytes);
	nscc->unadjusted_bytes += bytes;
	nscc->adapt_bytes += bytes;
	if (nscc->loss_share)
		nscc->loss_share = div64_u64((u64)nscc->loss_share * memory, memory + bytes);
}

static void average_delay(struct mrc_nscc *nscc, u32 delay_ns)
{
	nscc->delay_ns += delay_ns / 8 - nscc->delay_ns / 8;
}

static u32 sample_delay(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback, u64 now_ns)
{
	u32 base_ns = mrc_base_rtt_sample(nscc->base, feedback->plane, feedback->rtt_ns,
					  feedback->size);
	u32 delay_ns = feedback->rtt_ns - min(base_ns, or_else(nscc->params.base_rtt_ns, base_ns));

	if (!nscc->adjusted_ns)
		nscc->adjusted_ns = now_ns;
	if (!nscc->scale.base_rtt_ns || nscc->starting)
		rescale(nscc);
	/* Bounded, so that one stall is soon forgotten. */
	average_delay(nscc, min(delay_ns, 4 * nscc->scale.target_ns));
	return delay_ns;
}

bool mrc_nscc_feedback(struct mrc_nscc *nscc, const struct mrc_nscc_feedback *feedback, u64 now_ns)
{
	bool standing, alarm, may_grow;
	u32 delay_ns;

	count_delivery(nscc, feedback->delivered);
	apply_penalty(nscc, feedback);
	if (!feedback->rtt_ns)
		return false;

	delay_ns = sample_delay(nscc, feedback, now_ns);
	standing = queue_stands(nscc, feedback, delay_ns, now_ns);
	alarm = (standing || feedback->marked) &&
		delay_ns > or_else(nscc->params.adapt_delay_ns,
				   nscc->trimming ? U32_MAX : 4ULL * nscc->scale.target_ns);
	if (quick_adapt(nscc, alarm, feedback->marked || standing, feedback->in_flight, now_ns))
		return false;

	/* Queues too short to show as delay show as loss. An unused window has proved nothing. */
	may_grow = nscc->limiting && !feedback->penalty && nscc->loss_share < CONGESTIVE_LOSS_SHARE;
	if (feedback->marked) {
		nscc->starting = false;
		if (delay_ns >= nscc->scale.target_ns)
			decrease(nscc, nscc->delay_ns, now_ns);
	} else if (standing) {
		drain_unmarked_queue(nscc, feedback, delay_ns, now_ns);
	} else if (may_grow) {
		increase(nscc, feedback->delivered, delay_ns);
	}
	apply_growth(nscc, may_grow, now_ns);
	nscc->limiting = false;
	return standing && !feedback->marked;
}

static void count_loss(struct mrc_nscc *nscc, u32 size)
{
	resolve(nscc, size);
	stop_hurrying(nscc);
	nscc->loss_share += (MRC_NSCC_ONE - nscc->loss_share) / LOSS_MEMORY_PACKETS;
}

void mrc_nscc_trimmed(struct mrc_nscc *nscc, u32 size, u32 in_flight, u64 now_ns)
{
	count_loss(nscc, size);
	average_delay(nscc, nscc->scale.base_rtt_ns);
	nscc->trimming = true;
	nscc->adapt_armed = true;
	if (!nscc->scale.base_rtt_ns || !quick_adapt(nscc, true, true, in_flight, now_ns))
		set_window(nscc, (s64)nscc->bytes - size);
}

void mrc_nscc_lost(struct mrc_nscc *nscc, u32 size)
{
	count_loss(nscc, size);
	set_window(nscc, (s64)nscc->bytes - size);
}
