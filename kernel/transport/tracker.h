/* SPDX-License-Identifier: GPL-2.0 */
/* The requester's other half: follows started requests to their completion or failure. */
#ifndef MRC_TRANSPORT_TRACKER_H
#define MRC_TRANSPORT_TRACKER_H

#include "transport/qp.h"

void mrc_tracker_init(struct mrc_qp *qp);

/* Takes a transport ACK or NAK. */
void mrc_tracker_ack(struct mrc_qp *qp, const struct mrc_header *header);

/* Completes the finished requests at the head of the queue. Returns whether there were any. */
bool mrc_tracker_complete(struct mrc_qp *qp);

/* Probes a silent or unready peer, and gives up on it in the end. */
void mrc_tracker_watch(struct mrc_qp *qp);

/* Fails the QP. The request at @index gets @status, and all others are flushed. */
void mrc_tracker_fail(struct mrc_qp *qp, u32 index, enum ib_wc_status status);

#endif
