/* SPDX-License-Identifier: GPL-2.0 */
/* The requester's other half: follows started requests to their completion or failure. */
#ifndef MRC_QP_TRACKER_H
#define MRC_QP_TRACKER_H

#include "qp/qp.h"

/* However long its timeout, a QP notices this soon that a short outage is over. */
#define MRC_MAX_PROBE_INTERVAL_NS	(100 * NSEC_PER_MSEC)

void mrc_tracker_init(struct mrc_qp *qp);

/* Takes a transport ACK or NAK. */
void mrc_tracker_ack(struct mrc_qp *qp, const struct mrc_header *header);

/* Completes the finished requests at the head of the queue. Returns whether there were any. */
bool mrc_tracker_complete(struct mrc_qp *qp);

/* The rest are for the kinds' own rules on NAKs and timeouts. */

/* Finds the started request that owns @psn. */
bool mrc_tracker_find(const struct mrc_qp *qp, u32 psn, u32 *index);

/* The peer has executed every PSN before @end. Returns false if that cannot be. */
bool mrc_tracker_executed(struct mrc_qp *qp, u32 end);

enum ib_wc_status mrc_status_of_nak(u8 syndrome);

/* Fails the QP, because its retries have run out. */
void mrc_tracker_give_up(struct mrc_qp *qp);

#endif
