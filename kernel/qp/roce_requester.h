/* SPDX-License-Identifier: GPL-2.0 */
/* The requester's stream on plain RoCE: after a loss it goes back, and sends all again from there. */
#ifndef MRC_QP_ROCE_REQUESTER_H
#define MRC_QP_ROCE_REQUESTER_H

#include "qp/qp.h"

void mrc_roce_requester_init(struct mrc_qp *qp);

/* An ACK, a NAK or a reply. */
void mrc_roce_take_response(struct mrc_qp *qp, const struct mrc_packet *packet);
void mrc_roce_requester_run(struct mrc_qp *qp);

#endif
