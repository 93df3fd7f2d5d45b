/* SPDX-License-Identifier: GPL-2.0 */
/* What the connected kinds share: giving each packet, and each turn, to the right role. */
#ifndef MRC_QP_CONNECTED_H
#define MRC_QP_CONNECTED_H

#include "qp/qp.h"

bool mrc_connected_receive(struct mrc_qp *qp, const struct mrc_packet *packet);
void mrc_connected_run(struct mrc_qp *qp);

/* Whether the packet is from its peer, and of its kind. If not, it has been counted. */
bool mrc_connected_admits(struct mrc_qp *qp, const struct mrc_packet *packet);

#endif
