/* SPDX-License-Identifier: GPL-2.0 */
/* UD queue pairs and QP1: single packets, each flow on one healthy path. */
#ifndef MRC_TRANSPORT_DATAGRAM_H
#define MRC_TRANSPORT_DATAGRAM_H

#include "transport/qp.h"

void mrc_datagram_run(struct mrc_qp *qp);
void mrc_datagram_receive(struct mrc_qp *qp, const struct mrc_packet *packet);

#endif
