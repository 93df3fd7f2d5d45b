/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The responder's streams on plain RoCE. It drops all that follows a gap. Replies take their
 * requests' PSNs and draw no acknowledgement: a requester that lacks one asks again.
 */
#ifndef MRC_QP_ROCE_RESPONDER_H
#define MRC_QP_ROCE_RESPONDER_H

#include "qp/qp.h"

void mrc_roce_responder_init(struct mrc_qp *qp);
void mrc_roce_take_request(struct mrc_qp *qp, const struct mrc_packet *packet);
void mrc_roce_responder_run(struct mrc_qp *qp);

#endif
