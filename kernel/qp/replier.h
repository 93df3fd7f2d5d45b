/* SPDX-License-Identifier: GPL-2.0 */
/* The responder's other half: sends the replies to READs and atomics, as a stream of their own. */
#ifndef MRC_QP_REPLIER_H
#define MRC_QP_REPLIER_H

#include "qp/qp.h"

/* Up to twice what was asked, since the requester moves on before its SACK frees a slot here. */
static inline u32 mrc_replier_capacity(u32 max_replies)
{
	return roundup_pow_of_two(clamp_t(u32, 2 * max_replies, 2, MRC_MAX_READS));
}

static inline bool mrc_replier_full(const struct mrc_replier *replier)
{
	return replier->next - replier->oldest == replier->capacity;
}

static inline struct mrc_reply *mrc_reply_at(const struct mrc_replier *replier, u32 index)
{
	return &replier->replies[index & (replier->capacity - 1)];
}

/* For a source, whose cookies are such indices. */
void mrc_replier_describe(struct mrc_channel *channel, struct mrc_outgoing *packet);

/* For a sink. */
bool mrc_replier_is_in_line(struct mrc_channel *channel);

void mrc_replier_init(struct mrc_qp *qp);
void mrc_replier_add(struct mrc_qp *qp, const struct mrc_reply *reply);

/* Frees the slots of acknowledged replies. Returns whether that made room in a full ring. */
bool mrc_replier_retire(struct mrc_replier *replier);

/* Returns whether replies are still under way to a peer that seems alive. */
bool mrc_replier_run(struct mrc_qp *qp);

#endif
