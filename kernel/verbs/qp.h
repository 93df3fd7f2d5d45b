/* SPDX-License-Identifier: GPL-2.0 */
/* Queue pairs as the RDMA core knows them. */
#ifndef MRC_VERBS_QP_H
#define MRC_VERBS_QP_H

#include <rdma/ib_verbs.h>

#include "mrc_ioctl.h"

int mrc_set_qp_terms(struct ib_qp *ibqp, const struct mrc_terms *terms);

#endif
