/* SPDX-License-Identifier: GPL-2.0 */
/* A queue pair's creation, its moves from state to state, and its end. */
#ifndef MRC_QP_LIFECYCLE_H
#define MRC_QP_LIFECYCLE_H

#include "qp/qp.h"

/* NULL for a type that the device does not offer. */
const struct mrc_qp_kind *mrc_qp_kind_for(enum ib_qp_type type);

/* These three may sleep. @srq and @context may be NULL. */
struct mrc_qp *mrc_qp_create(struct mrc_transport *transport, struct ib_qp *ib,
			     const struct ib_qp_init_attr *init, struct mrc_recv_queue *srq,
			     struct ib_ucontext *context);
void mrc_qp_destroy(struct mrc_qp *qp);

/* The caller serialises these, and has checked that the transition is legal. */
int mrc_qp_modify(struct mrc_qp *qp, enum ib_qp_state from, enum ib_qp_state to,
		  const struct mrc_qp_config *config);

#endif
