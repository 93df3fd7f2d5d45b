/* SPDX-License-Identifier: GPL-2.0 */
/* Making an RC queue pair an OCP one, and setting its terms. */
#ifndef MRC_QP_TERMS_H
#define MRC_QP_TERMS_H

#include "qp/qp.h"

/* The caller serialises this with mrc_qp_modify(). May sleep. */
int mrc_qp_set_terms(struct mrc_qp *qp, const struct mrc_terms *terms);

#endif
