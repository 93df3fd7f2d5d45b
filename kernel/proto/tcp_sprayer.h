/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Spreads the TCP buffers for one peer over its planes. Each goes where it will arrive first, and
 * the peer's receipt for it measures that plane. Nothing is resent here: a missing receipt only
 * speaks against its path. The owner serialises all calls.
 */
#ifndef MRC_PROTO_TCP_SPRAYER_H
#define MRC_PROTO_TCP_SPRAYER_H

#include "proto/sender.h"

/* Beyond this many in flight, the oldest are forgotten. */
#define MRC_TCP_BUFFERS		128

/* A segment's PSN holds its buffer's id, and above that its patience in these units. */
#define MRC_TCP_ID_BITS		12
#define MRC_TCP_PATIENCE_SHIFT	15

struct mrc_tcp_buffer {
	u64 sent_ns;
	u32 expected_ns;	/* its round trip, as predicted */
	u32 ahead;		/* the bytes that were in flight on its plane */
	u32 size;		/* 0 once it is accounted for */
	u16 segment_size;
	u16 path;
};

/* It starts zeroed. */
struct mrc_tcp_sprayer {
	struct mrc_load load;
	struct mrc_base_rtt base;
	struct mrc_path_cursor cursor;
	u64 delivered_sent_ns;	/* when the newest buffer with a receipt left */
	u32 delivered_rtt_ns;	/* and its round trip */
	u16 shunned_planes;	/* those with an overdue buffer, and no receipt since */
	u64 shunned_until_ns;
	u16 oldest;		/* ids; they wrap */
	u16 next;
	bool beside_qps;	/* they too had data in flight to the peer, at the last buffer */
	bool congested;		/* until a sender has been told */
	struct mrc_tcp_buffer buffers[MRC_TCP_BUFFERS];
};

struct mrc_tcp_ticket {
	/* The buffer, in bytes on the wire. */
	u32 size;
	u16 segment_size;

	/* What to do with it. */
	u16 path;		/* MRC_NO_PATH if there is none; the rest is then not set */
	u32 psn;
	bool congested;		/* its sender should slow down */
};

/* Fills in the second half of @ticket, and counts the buffer as sent. */
void mrc_tcp_spray(struct mrc_tcp_sprayer *sprayer, struct mrc_paths *paths, u16 usable_planes,
		   const struct mrc_timing *timing, u64 now_ns, struct mrc_tcp_ticket *ticket,
		   struct mrc_findings *findings);

/* The buffer with this @psn did not leave after all. */
void mrc_tcp_refused(struct mrc_tcp_sprayer *sprayer, u32 psn);

void mrc_tcp_receipt(struct mrc_tcp_sprayer *sprayer, u32 psn, u64 now_ns,
		     struct mrc_findings *findings);

/* For how long a receiver should wait for what was sent before the segment with this @psn. */
static inline u32 mrc_tcp_patience_ns(u32 psn)
{
	return psn >> MRC_TCP_ID_BITS << MRC_TCP_PATIENCE_SHIFT;
}

#endif
