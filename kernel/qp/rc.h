/* SPDX-License-Identifier: GPL-2.0 */
/* RC and UC queue pairs: InfiniBand's timeouts and RNR, and our extensions of MRC. */
#ifndef MRC_QP_RC_H
#define MRC_QP_RC_H

#include "qp/qp.h"

#define MRC_MAX_RETRIES		7

extern const struct mrc_qp_kind mrc_rc_kind;
extern const struct mrc_qp_kind mrc_uc_kind;

#endif
