/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A survey: a batch of the operator's probes. They are endpoint requests that carry the
 * survey's tag as a private timestamp, which the answers echo. They leave path health alone.
 */
#ifndef MRC_NET_SURVEY_H
#define MRC_NET_SURVEY_H

#include "net/packet.h"
#include "net/peer.h"

struct mrc_survey_probe {
	union mrc_address outer_dest;	/* if has_outer_dest; else the path's own */
	u64 sent_ns;
	u16 path;
	bool has_outer_dest;
	bool full_size;
};

struct mrc_survey {
	struct rcu_head rcu;		/* kvfree_rcu() needs it near the start */

	/* The caller's. The device is not held, so that it can go while the survey waits. */
	struct net *namespace;
	int ifindex;
	struct mrc_peer_key ends;
	unsigned int count;
	struct mrc_survey_probe probes[MRC_MAX_PROBES];

	u32 rtts_ns[MRC_MAX_PROBES];	/* start as zero; see MRC_A_PROBE_RTTS */
	u32 tag;
	atomic_t awaited;
	struct completion done;
};

/* Sends the probes and waits. Free the survey by RCU afterwards. */
int mrc_survey_run(struct mrc_survey *survey, u32 wait_us);

/* Returns whether an endpoint packet was a survey's: an answer, or a probe that has come round. */
bool mrc_survey_receive(const struct mrc_net *net, const struct mrc_packet *packet);

#endif
