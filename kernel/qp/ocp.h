/* SPDX-License-Identifier: GPL-2.0 */
/*
 * OCP queue pairs: they keep to MRC 1.0, on terms that the application has agreed with the peer.
 * To verbs they are RC ones.
 */
#ifndef MRC_QP_OCP_H
#define MRC_QP_OCP_H

#include "qp/qp.h"

extern const struct mrc_qp_kind mrc_ocp_kind;

#endif
