// SPDX-License-Identifier: GPL-2.0
#include "proto/cwnd.h"
#include "proto/psn.h"

#define INITIAL_PACKETS		16
#define MIN_PACKETS		2
#define MAX_FUTILE_DECREASES	16

void mrc_cwnd_init(struct mrc_cwnd *cwnd, u32 packet_size)
{
	*cwnd = (struct mrc_cwnd){
		.bytes = INITIAL_PACKETS * packet_size,
		.packet_size = packet_size,
		.starting = true,
	};
}

static void forget_minima(struct mrc_cwnd *cwnd)
{
	memset(cwnd->plane_min_rtt_ns, 0, sizeof(cwnd->plane_min_rtt_ns));
	cwnd->idle_rtt_ns = 0;
	cwnd->futile_decreases = 0;
}

static u32 average(u32 old, u32 sample)
{
	return old - old / 4 + sample / 4;
}

void mrc_cwnd_sample(struct mrc_cwnd *cwnd, unsigned int plane, u32 rtt_ns, u16 size)
{
	u32 *min_rtt_ns = &cwnd->plane_min_rtt_ns[plane];

	/* On a slow link a packet's own length is much of its round trip. */
	if (size > 2 * cwnd->timed_size) {
		forget_minima(cwnd);
		cwnd->timed_size = size;
	}
	if (2 * size >= cwnd->timed_size && (!*min_rtt_ns || rtt_ns < *min_rtt_ns))
		*min_rtt_ns = rtt_ns;
	if (!*min_rtt_ns)
		return;

	cwnd->delay_ns = average(cwnd->delay_ns, rtt_ns - min(rtt_ns, *min_rtt_ns));
	if (cwnd->idle_rtt_ns)
		cwnd->idle_rtt_ns = average(cwnd->idle_rtt_ns, *min_rtt_ns);
	else
		cwnd->idle_rtt_ns = *min_rtt_ns;
}

static void shrink(struct mrc_cwnd *cwnd, u32 bytes)
{
	cwnd->bytes -= min(bytes, cwnd->bytes - MIN_PACKETS * cwnd->packet_size);
	cwnd->starting = false;
}

/* Once a round trip, by the share of the window that is queued beyond the target. */
static void drain_queue(struct mrc_cwnd *cwnd, u32 target_ns, u64 now_ns)
{
	u64 rtt_ns = (u64)cwnd->idle_rtt_ns + cwnd->delay_ns;
	u32 excess;

	if (now_ns - cwnd->decreased_ns < rtt_ns)
		return;
	cwnd->decreased_ns = now_ns;
	excess = div64_u64((u64)cwnd->bytes * (cwnd->delay_ns - target_ns), rtt_ns);
	shrink(cwnd, min(excess, cwnd->bytes / 2));

	/* Delay that outlasts an empty window is a longer path, not our queue. */
	if (cwnd->bytes > MIN_PACKETS * cwnd->packet_size)
		cwnd->futile_decreases = 0;
	else if (++cwnd->futile_decreases == MAX_FUTILE_DECREASES)
		forget_minima(cwnd);
}

static void grow(struct mrc_cwnd *cwnd, u32 target_ns, u32 bytes)
{
	u32 growth = div64_u64((u64)cwnd->packet_size * bytes, cwnd->bytes);

	if (cwnd->delay_ns > target_ns / 2)
		cwnd->starting = false;
	else
		growth += cwnd->starting ? bytes : bytes / 16;
	cwnd->bytes = min(cwnd->bytes + growth, MRC_WINDOW_PACKETS * cwnd->packet_size);
	cwnd->limiting = false;
}

void mrc_cwnd_delivered(struct mrc_cwnd *cwnd, const struct mrc_timing *timing, u32 bytes,
			bool marked, u64 now_ns)
{
	u32 target_ns = max(cwnd->idle_rtt_ns, timing->jitter_ns);

	if (marked)
		shrink(cwnd, bytes / 2);
	else if (cwnd->delay_ns > target_ns)
		drain_queue(cwnd, target_ns, now_ns);
	else if (cwnd->limiting)
		grow(cwnd, target_ns, bytes);
}

/*
 * A loss is more often a failed path than congestion, so it costs little. Against
 * the growth above, queues too short to show as delay settle at a few percent of loss.
 */
void mrc_cwnd_lost(struct mrc_cwnd *cwnd, u32 bytes)
{
	shrink(cwnd, bytes + bytes / 2);
}
