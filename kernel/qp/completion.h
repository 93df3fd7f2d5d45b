/* SPDX-License-Identifier: GPL-2.0 */
/* What a QP tells its user: completions, events, and the flush after an error. */
#ifndef MRC_QP_COMPLETION_H
#define MRC_QP_COMPLETION_H

#include "qp/qp.h"

void mrc_qp_raise(struct mrc_qp *qp, enum ib_event_type type);

/* These four only change the state. The flush follows at the end of the turn. */
void mrc_qp_fail(struct mrc_qp *qp, enum mrc_qp_error cause);
void mrc_qp_fail_with_event(struct mrc_qp *qp, enum mrc_qp_error cause, enum ib_event_type type);

/* The request at @index gets @status, and all others are flushed. */
void mrc_qp_fail_request(struct mrc_qp *qp, u32 index, enum ib_wc_status status);

/* Because of the peer's request at @psn, which is refused with @syndrome. */
void mrc_qp_fail_refusing(struct mrc_qp *qp, u32 psn, enum mrc_syndrome syndrome);

/* Retires the oldest send request. */
void mrc_complete_send(struct mrc_qp *qp, enum ib_wc_status status);

/* Makes sure that the responder has a receive request in hand. */
bool mrc_take_receive(struct mrc_qp *qp);

/* Completes that request. The caller fills in the outcome, and this the rest. */
void mrc_complete_receive(struct mrc_qp *qp, struct ib_wc *completion, bool solicited);
void mrc_fail_receive(struct mrc_qp *qp, enum ib_wc_status status);

/* Does what SQD, SQE and ERR call for. */
void mrc_qp_wind_down(struct mrc_qp *qp);

/* Afterwards no lane touches the memory of any of its requests, and it waits in no line. */
void mrc_qp_stop_streams(struct mrc_qp *qp);

#endif
