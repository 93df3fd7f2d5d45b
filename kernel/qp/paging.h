/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A QP that has missed a page of an on-demand region. It sends nothing, and the stream that missed
 * it stalls, while a worker brings the page in. Then all is tried again.
 */
#ifndef MRC_QP_PAGING_H
#define MRC_QP_PAGING_H

#include "qp/qp.h"

void mrc_paging_init(struct mrc_qp *qp);

/* The QP is in RESET, for good. May sleep. */
void mrc_paging_stop(struct mrc_qp *qp);

/*
 * For the owner, at once after a mrc_buffer has refused: whether that was only for a page which is
 * now being fetched. @ahead more bytes than its SGE has left will be wanted soon.
 */
bool mrc_qp_awaits_page(struct mrc_qp *qp, u32 ahead);

#endif
