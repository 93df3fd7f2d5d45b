/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who does a QP's work. It runs where it arrives: in the doorbell call, the receive
 * softirq or the timer. One CPU at a time owns the QP. Others leave their packet or
 * a note and go, and the owner looks for those after it has let go of the lock.
 * A turn has a budget, and what is left over goes to a work queue.
 */
#ifndef MRC_QP_ENGINE_H
#define MRC_QP_ENGINE_H

#include "qp/qp.h"

int mrc_engines_init(void);
void mrc_engines_exit(void);

void mrc_engine_init(struct mrc_qp *qp);

/* The QP is in RESET, for good. May sleep. */
void mrc_engine_stop(struct mrc_qp *qp);

/* Has the QP looked at, from any context. */
void mrc_qp_kick(struct mrc_qp *qp);

/*
 * In softirq, under RCU. The packet need be valid only during the call. So that a burst is served
 * in one turn, this may return a QP that it has kept locked. The next call takes that as @turn,
 * and the last result goes to mrc_qp_end_turn(). Both take NULL too.
 */
struct mrc_qp *mrc_transport_receive(struct mrc_transport *transport,
				     const struct mrc_packet *packet, struct mrc_qp *turn);
void mrc_qp_end_turn(struct mrc_qp *qp);

/* For the control path, which waits for its turn. Unlocking acts on what has changed. */
void mrc_qp_lock(struct mrc_qp *qp) __acquires(&qp->lock) __acquires(RCU);
void mrc_qp_unlock(struct mrc_qp *qp) __releases(&qp->lock) __releases(RCU);

/* Moves every QP that is in use to the error state, and flushes it. May sleep. */
void mrc_transport_fail_all(struct mrc_transport *transport);

/* Whether a client in the kernel, such as NFS or NVMe, has an RC queue pair. */
bool mrc_transport_has_kernel_connections(struct mrc_transport *transport);

#endif
