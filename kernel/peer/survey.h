/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A survey: a batch of the operator's probes. They are endpoint requests that carry the
 * survey's tag as a private timestamp, which the answers echo. They leave path health alone.
 */
#ifndef MRC_PEER_SURVEY_H
#define MRC_PEER_SURVEY_H

#include "frame/packet.h"
#include "peer/peer.h"
#include "proto/ev.h"

/* Unless the caller chooses, a probe's id is this plus its index. */
#define MRC_SURVEY_FIRST_ID	(0x10000 - MRC_MAX_PROBES)

struct mrc_survey_probe {
	union mrc_address peer;
	u8 ev[MRC_EV_BYTES];		/* as on the wire */
	enum mrc_profile_mode format;	/* of @ev; unset to take the path's own */
	struct mrc_endpoint request;
	u16 id;
	u16 path;
	bool full_size;
};

struct mrc_survey {
	struct rcu_head rcu;		/* kvfree_rcu() needs it near the start */

	/* The caller's. The device is not held, so that it can go while the survey waits. */
	struct net *namespace;
	int ifindex;
	union mrc_address local;
	u8 dscp;
	unsigned int count;
	struct mrc_survey_probe probes[MRC_MAX_PROBES];

	u32 rtts_ns[MRC_MAX_PROBES];	/* start as zero; see MRC_A_PROBE_RTTS */
	u64 sent_ns[MRC_MAX_PROBES];
	u8 planes[MRC_MAX_PROBES];	/* that the answers came on */
	u32 tag;
	atomic_t awaited;
	struct completion done;
};

/* Sends the probes and waits. Free the survey by RCU afterwards. */
int mrc_survey_run(struct mrc_survey *survey, u32 wait_us);

/* Returns whether an endpoint packet was a survey's: an answer, or a probe that has come round. */
bool mrc_survey_receive(const struct mrc_net *net, const struct mrc_packet *packet);

/* The same for a response whose timestamp is not the survey's tag any more. */
bool mrc_survey_receive_adjusted(const struct mrc_net *net, const struct mrc_packet *packet);

#endif
