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

/* The same where the caller's own stream has checked that, and @end is news. */
void mrc_tracker_advance(struct mrc_qp *qp, u32 end);

/* The request whose reply is next, or NULL. */
struct mrc_send_wqe *mrc_tracker_awaiting(struct mrc_qp *qp);
enum ib_wc_status mrc_tracker_store_reply(struct mrc_qp *qp, struct mrc_send_wqe *wqe, u32 offset,
					  const struct mrc_packet *packet);

enum ib_wc_status mrc_status_of_nak(u8 syndrome);

/* The next four follow verbs' rules. The peer has no receive for the request at @index. */
void mrc_tracker_not_ready(struct mrc_qp *qp, u32 index, unsigned int delay_code);

/* Returns whether a rest goes on, and then sets the timer. It costs no retry. */
bool mrc_tracker_rests(struct mrc_qp *qp);

/* Returns whether it has given up on the peer. */
bool mrc_tracker_runs_out(struct mrc_qp *qp);

/* Between two tries. */
u64 mrc_tracker_longest_wait_ns(const struct mrc_qp *qp);

/* Fails the QP, because its retries have run out. */
void mrc_tracker_give_up(struct mrc_qp *qp);

#endif
