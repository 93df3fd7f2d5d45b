/* SPDX-License-Identifier: GPL-2.0 */
/* The requester: starts send requests in order, and cuts them into packets. */
#ifndef MRC_QP_REQUESTER_H
#define MRC_QP_REQUESTER_H

#include "qp/qp.h"

/* For the sources of the connected kinds. */
bool mrc_requester_offer(struct mrc_channel *channel, u32 psn, u32 *cookie);
void mrc_requester_describe(struct mrc_channel *channel, struct mrc_outgoing *packet);
u32 mrc_requester_waiting(struct mrc_channel *channel, u32 psn, u32 cookie);
void mrc_requester_unreadable(struct mrc_channel *channel, u32 cookie);

/* No more than @max_immediates writes with an immediate will be under way at once. */
void mrc_requester_init(struct mrc_qp *qp, const struct mrc_source *source, u32 max_immediates);
void mrc_requester_run(struct mrc_qp *qp);

#endif
