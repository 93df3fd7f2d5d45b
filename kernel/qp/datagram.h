/* SPDX-License-Identifier: GPL-2.0 */
/* UD queue pairs and QP1: single packets, each flow on one healthy path. */
#ifndef MRC_QP_DATAGRAM_H
#define MRC_QP_DATAGRAM_H

#include "qp/qp.h"

extern const struct mrc_qp_kind mrc_ud_kind;
extern const struct mrc_qp_kind mrc_gsi_kind;

#endif
