/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What other nodes were lately seen to do differently from this one. It only serves the operator,
 * so the latest node of each kind is enough. Any context but a hard interrupt will do.
 */
#ifndef MRC_FABRIC_MISMATCH_H
#define MRC_FABRIC_MISMATCH_H

#include <linux/spinlock.h>

#include "proto/envelope.h"

enum mrc_mismatch_kind {
	MRC_MISMATCH_ROCE,		/* the value is that protocol's port */
	MRC_MISMATCH_UDP_PORT,
	MRC_MISMATCH_RDMA_MTU,
	MRC_MISMATCH_KINDS
};

struct mrc_mismatch {
	union mrc_address peer;
	u64 seen;			/* jiffies */
	u32 value;			/* the peer's; 0 for no mismatch */
};

struct mrc_mismatches {
	spinlock_t lock;		/* bottom halves off; nothing is taken under it */
	struct mrc_mismatch latest[MRC_MISMATCH_KINDS];
};

/* If @theirs equals @ours, this instead forgets what was noted of that peer. */
void mrc_mismatch_note(struct mrc_mismatches *all, enum mrc_mismatch_kind kind,
		       const union mrc_address *peer, u32 theirs, u32 ours);

/* Returns false unless there is a recent one whose value still differs from @ours. */
bool mrc_mismatch_get(struct mrc_mismatches *all, enum mrc_mismatch_kind kind, u32 ours,
		      struct mrc_mismatch *found);

#endif
