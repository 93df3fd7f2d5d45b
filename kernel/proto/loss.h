/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Loss detection by time, after RACK (RFC 8985). Sprayed packets overtake each
 * other all the time, so a gap means nothing. A packet is lost when a SACK, drawn
 * by something sent after it, shows it missing well past its own plane's round trip.
 */
#ifndef MRC_PROTO_LOSS_H
#define MRC_PROTO_LOSS_H

#include "proto/timing.h"

/* Recent peaks, from all of a peer's streams. It needs no lock: a race loses one sample. */
struct mrc_peer_rtt {
	u32 plane_ns[MRC_MAX_PLANES];
	u32 any_ns;
	u32 samples;		/* wraps */
	u32 leap_ns;		/* the most that one lay above its plane's peak, in this epoch */
	u32 earlier_leap_ns;	/* and in the one before */
	u32 wary_samples;	/* until the latest loss is forgotten */
};

struct mrc_loss {
	u32 plane_rtt_ns[MRC_MAX_PLANES];	/* recent peak; 0 until measured */
	u32 rtt_ns;				/* the same over all planes */
	u32 reorder_ns;				/* learnt from needless resends */
	struct mrc_peer_rtt *peer;
};

/* How late the hosts have lately been, up to @most_ns. That also stands in until it is known. */
u32 mrc_loss_jitter_ns(const struct mrc_loss *loss, u32 most_ns);

void mrc_loss_sample(struct mrc_loss *loss, unsigned int plane, u32 rtt_ns);

/* A SACK has shown a packet to be lost. */
void mrc_loss_found(struct mrc_loss *loss);

/* A packet that was taken for lost has arrived after all. */
void mrc_loss_was_late(struct mrc_loss *loss);

/* A probe was answered after the next had left, and at least @rtt_ns after it did itself. */
void mrc_loss_probe_was_late(struct mrc_loss *loss, const struct mrc_timing *timing, u32 rtt_ns);

/* The age at which a packet on @plane is lost, if there is reason to expect @expected_ns or more. */
u64 mrc_loss_age_ns(const struct mrc_loss *loss, const struct mrc_timing *timing,
		    unsigned int plane, u32 expected_ns);

/* How long to wait for feedback before asking for it with a probe. */
u64 mrc_loss_probe_delay_ns(const struct mrc_loss *loss, const struct mrc_timing *timing);

/*
 * The age at which a last packet is given up without asking. That saves two round trips, but would
 * resend for every stall of a host. So it is 0, for never, unless the way has lately lost packets.
 */
u64 mrc_loss_tail_age_ns(const struct mrc_loss *loss, const struct mrc_timing *timing,
			 unsigned int plane);

#endif
