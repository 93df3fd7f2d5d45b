// SPDX-License-Identifier: GPL-2.0
#include "proto/loss.h"

static void share_peak(u32 *peak_ns, u32 rtt_ns, unsigned int shift)
{
	WRITE_ONCE(*peak_ns, mrc_track_peak(READ_ONCE(*peak_ns), rtt_ns, shift));
}

/* Each epoch has as many samples as all before it, up to the longest. */
#define LONGEST_EPOCH		(1U << 20)
#define SAMPLES_TO_KNOW		64

/* For how long a loss makes the next one likely. */
#define WARY_SAMPLES		4096

static void sample_leap(struct mrc_peer_rtt *peer, unsigned int plane, u32 rtt_ns)
{
	u32 samples = READ_ONCE(peer->samples) + 1, peak_ns = READ_ONCE(peer->plane_ns[plane]);
	u32 leap_ns = READ_ONCE(peer->leap_ns), wary = READ_ONCE(peer->wary_samples);

	if (!(samples & (samples - 1) & (LONGEST_EPOCH - 1))) {
		WRITE_ONCE(peer->earlier_leap_ns, leap_ns);
		leap_ns = 0;
	}
	WRITE_ONCE(peer->leap_ns, max(leap_ns, rtt_ns - min(rtt_ns, peak_ns)));
	WRITE_ONCE(peer->samples, samples);
	WRITE_ONCE(peer->wary_samples, wary - !!wary);
}

u32 mrc_loss_jitter_ns(const struct mrc_loss *loss, u32 most_ns)
{
	const struct mrc_peer_rtt *peer = loss->peer;
	u32 leap_ns = max(READ_ONCE(peer->leap_ns), READ_ONCE(peer->earlier_leap_ns));

	return READ_ONCE(peer->samples) < SAMPLES_TO_KNOW ? most_ns : min(leap_ns, most_ns);
}

void mrc_loss_sample(struct mrc_loss *loss, unsigned int plane, u32 rtt_ns)
{
	sample_leap(loss->peer, plane, rtt_ns);
	share_peak(&loss->peer->plane_ns[plane], rtt_ns, 2);
	share_peak(&loss->peer->any_ns, rtt_ns, 4);
	loss->plane_rtt_ns[plane] = mrc_track_peak(loss->plane_rtt_ns[plane], rtt_ns, 2);
	/* Slower, since it must remember a slow plane while the others are sampled. */
	loss->rtt_ns = mrc_track_peak(loss->rtt_ns, rtt_ns, 4);
	loss->reorder_ns -= loss->reorder_ns >> 8;
}

void mrc_loss_found(struct mrc_loss *loss)
{
	WRITE_ONCE(loss->peer->wary_samples, WARY_SAMPLES);
}

void mrc_loss_was_late(struct mrc_loss *loss)
{
	WRITE_ONCE(loss->peer->wary_samples, 0);
	loss->reorder_ns = min(loss->reorder_ns + loss->rtt_ns / 4, 2 * loss->rtt_ns);
}

/* In steps, so that one straggler does not put the next probe off for long. */
void mrc_loss_probe_was_late(struct mrc_loss *loss, const struct mrc_timing *timing, u32 rtt_ns)
{
	rtt_ns = min_t(u64, rtt_ns, mrc_loss_probe_delay_ns(loss, timing));
	loss->rtt_ns = max(loss->rtt_ns, rtt_ns);
}

/*
 * The SACK's own round trip counts too: if it was slow to come back, its news is
 * that much older. So do other streams', which see a queue grow while this one waits.
 */
u64 mrc_loss_age_ns(const struct mrc_loss *loss, const struct mrc_timing *timing,
		    unsigned int plane, u32 expected_ns)
{
	u32 peer_ns = READ_ONCE(loss->peer->plane_ns[plane]);
	u64 rtt_ns = loss->plane_rtt_ns[plane];

	if (!rtt_ns)
		rtt_ns = max(timing->assumed_rtt_ns, loss->rtt_ns);
	rtt_ns = max_t(u64, rtt_ns, max(expected_ns, peer_ns));
	return rtt_ns + max_t(u64, rtt_ns / 2, timing->jitter_ns) + loss->reorder_ns;
}

/* Streams that start together queue behind each other, and must not all probe for it. */
u64 mrc_loss_probe_delay_ns(const struct mrc_loss *loss, const struct mrc_timing *timing)
{
	u64 rtt_ns = max_t(u64, loss->rtt_ns, READ_ONCE(loss->peer->any_ns));

	if (!loss->rtt_ns)
		return max_t(u64, timing->assumed_rtt_ns, 2 * rtt_ns) + timing->jitter_ns;
	return 2 * (rtt_ns + timing->jitter_ns) + loss->reorder_ns;
}

u64 mrc_loss_tail_age_ns(const struct mrc_loss *loss, const struct mrc_timing *timing,
			 unsigned int plane)
{
	u64 rtt_ns = max(loss->rtt_ns, READ_ONCE(loss->peer->plane_ns[plane]));

	if (!READ_ONCE(loss->peer->wary_samples) || !loss->plane_rtt_ns[plane])
		return 0;
	return rtt_ns + max_t(u64, rtt_ns / 8, 2ULL * timing->jitter_ns) + loss->reorder_ns;
}
