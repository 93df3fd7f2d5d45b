/* SPDX-License-Identifier: GPL-2.0 */
/* What the operator is told of a peer's paths, beyond what the protocol needs to keep. */
#ifndef MRC_PEER_PATH_LOG_H
#define MRC_PEER_PATH_LOG_H

#include "peer/view.h"
#include "proto/paths.h"
#include "proto/sender.h"

/* Indexed as the path table is, and changed under the same lock. */
struct mrc_path_log {
	struct mrc_net *net;			/* these two never change */
	const struct mrc_paths *paths;
	u8 health[MRC_MAX_PATHS];		/* as last seen */
	u16 out_planes;				/* likewise */
	DECLARE_BITMAP(told_bad, MRC_MAX_PATHS);
	u32 since[MRC_MAX_PATHS];		/* in tenths of a second, which wrap in 13 years */
	atomic_long_t sent[MRC_MAX_PATHS];	/* data packets; needs no lock */
	u32 rtt_ns[MRC_MAX_PATHS];		/* of the last that was timed, or 0; likewise */
};

#define MRC_PATHS_IN_GROUP	(MRC_MAX_PATHS / 64)

/* What one QP has yet to add to the log, so that busy QPs do not fight over its cache lines. */
struct mrc_path_counts {
	u64 flushed_ns;
	u64 groups;		/* a bit for each group of paths that has something */
	u8 sent[MRC_MAX_PATHS];
};

/* The table has a new layout. */
void mrc_path_log_reset(struct mrc_path_log *log);

/* Moves @index on to the next path whose health differs from the log's, if there is one. */
bool mrc_path_log_find_change(struct mrc_path_log *log, unsigned int *index);

/*
 * Notes and traces such a change, under RCU. Returns whether it was a verdict, which also goes
 * into the device's history. @view may be NULL.
 */
bool mrc_path_log_note(struct mrc_path_log *log, unsigned int index,
		       const union mrc_address *remote, const struct mrc_view *view);

/* Adds a sender's losses and round trip to the log and the planes' counters. Under RCU alone. */
void mrc_path_log_tally(struct mrc_path_log *log, const struct mrc_findings *findings);

u64 mrc_path_log_age_ms(const struct mrc_path_log *log, unsigned int index);
enum mrc_path_state mrc_path_state_of(enum mrc_path_health health);

void mrc_path_counts_flush(struct mrc_path_counts *counts, struct mrc_path_log *log, u64 now_ns);

/* Counts data @packets, at most a burst, that were sent on path @id. */
static inline void mrc_path_counts_add(struct mrc_path_counts *counts, struct mrc_path_log *log,
				       u16 id, unsigned int packets)
{
	unsigned int index = mrc_path_index(log->paths, mrc_path_plane(id), mrc_path_slot(id));

	packets += counts->sent[index];
	if (unlikely(packets > U8_MAX)) {
		atomic_long_add(packets, &log->sent[index]);
		packets = 0;
	}
	counts->sent[index] = packets;
	counts->groups |= BIT_ULL(index / MRC_PATHS_IN_GROUP);
}

#endif
