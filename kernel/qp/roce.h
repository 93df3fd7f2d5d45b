/* SPDX-License-Identifier: GPL-2.0 */
/* What an RC queue pair is while its peer speaks plain RoCE v2. */
#ifndef MRC_QP_ROCE_H
#define MRC_QP_ROCE_H

#include "qp/qp.h"

extern const struct mrc_qp_kind mrc_roce_kind;

#endif
