/* SPDX-License-Identifier: GPL-2.0 */
/* A send request: what sort it is, and where its bytes are. */
#ifndef MRC_QP_REQUEST_H
#define MRC_QP_REQUEST_H

#include "qp/qp.h"
#include "queue/memory.h"

/* For mrc_qp_kind.opcodes. */
#define MRC_PLAIN_SENDS		(BIT_ULL(IB_WR_SEND) | BIT_ULL(IB_WR_SEND_WITH_IMM))
#define MRC_PLAIN_WRITES	(BIT_ULL(IB_WR_RDMA_WRITE) | BIT_ULL(IB_WR_RDMA_WRITE_WITH_IMM))
#define MRC_WITHOUT_REPLIES	(MRC_PLAIN_SENDS | MRC_PLAIN_WRITES | \
				 BIT_ULL(IB_WR_SEND_WITH_INV) | BIT_ULL(IB_WR_ATOMIC_WRITE))
#define MRC_WITH_REPLIES	(BIT_ULL(IB_WR_RDMA_READ) | BIT_ULL(IB_WR_ATOMIC_CMP_AND_SWP) | \
				 BIT_ULL(IB_WR_ATOMIC_FETCH_AND_ADD) | BIT_ULL(IB_WR_FLUSH))

/* Of a request that has no fault, and so a known opcode. */
static inline bool mrc_request_suits(const struct mrc_qp *qp, const struct mrc_send_wqe *wqe)
{
	return qp->kind->opcodes & BIT_ULL(wqe->opcode);
}

struct mrc_buffer mrc_request_buffer(const struct mrc_qp *qp, const struct mrc_send_wqe *wqe);

static inline bool mrc_request_is_atomic(const struct mrc_send_wqe *wqe)
{
	return wqe->opcode == IB_WR_ATOMIC_CMP_AND_SWP || wqe->opcode == IB_WR_ATOMIC_FETCH_AND_ADD;
}

static inline bool mrc_request_has_reply(const struct mrc_send_wqe *wqe)
{
	return wqe->opcode == IB_WR_RDMA_READ || wqe->opcode == IB_WR_FLUSH ||
	       mrc_request_is_atomic(wqe);
}

/* A write may be placed on arrival, but must not overtake one of these. */
static inline bool mrc_request_is_barrier(const struct mrc_send_wqe *wqe)
{
	return wqe->opcode == IB_WR_SEND_WITH_INV || mrc_request_is_atomic(wqe);
}

#endif
