/* SPDX-License-Identifier: GPL-2.0 */
/* The requester: starts send requests in order, and cuts them into packets. */
#ifndef MRC_TRANSPORT_REQUESTER_H
#define MRC_TRANSPORT_REQUESTER_H

#include "queue/memory.h"
#include "queue/wqe.h"
#include "transport/inbound.h"
#include "transport/outbound.h"

/* Indices are into the send queue. */
struct mrc_requester {
	u32 started;		/* index of the first request not started */
	u32 sending;		/* of the latest started one that has packets */
	u32 next_psn;		/* the first that no request has been given */
	u16 msn;
	u16 receive_msn;
	u16 awaited_replies;	/* started READs and atomics that lack theirs */
	u16 barriers;		/* started atomics and remote invalidations, not yet complete */
	u32 immediates;		/* started writes with one, not yet complete */
	u8 refusals;		/* by the port, of the datagram at the head */

	/* The tracker's. */
	u32 acked_psn;		/* the first that the peer is not known to have executed */
	u32 replying;		/* index from which to look for the next reply's request */
	u32 reply_offset;
	u32 failed;		/* index of the request to blame, if @failure is set */
	u8 failure;		/* enum ib_wc_status */
	u8 rnr_count;		/* RNR NAKs for @acked_psn */
	bool rnr;		/* the peer has no receive for @acked_psn */
	u64 rnr_until_ns;	/* when to try again; 0 once that is done */

	/* An OCP queue pair's timeout. */
	u64 waiting_since_ns;
	u8 retries;

	struct mrc_outbound requests;
	struct mrc_inbound replies;
};

void mrc_requester_init(struct mrc_qp *qp);
void mrc_requester_run(struct mrc_qp *qp);

struct mrc_buffer mrc_request_buffer(const struct mrc_qp *qp, const struct mrc_send_wqe *wqe);

/* Adds part of a request's payload to a frame. Returns false if a key forbids that. */
bool mrc_request_gather(const struct mrc_qp *qp, const struct mrc_send_wqe *wqe, u32 offset,
			u32 size, struct mrc_frame *frame, bool by_reference);

static inline bool mrc_request_is_atomic(const struct mrc_send_wqe *wqe)
{
	return wqe->opcode == IB_WR_ATOMIC_CMP_AND_SWP || wqe->opcode == IB_WR_ATOMIC_FETCH_AND_ADD;
}

static inline bool mrc_request_has_reply(const struct mrc_send_wqe *wqe)
{
	return wqe->opcode == IB_WR_RDMA_READ || mrc_request_is_atomic(wqe);
}

/* A write may be placed on arrival, so it must not overtake one of these. */
static inline bool mrc_request_is_barrier(const struct mrc_send_wqe *wqe)
{
	return wqe->opcode == IB_WR_SEND_WITH_INV || mrc_request_is_atomic(wqe);
}

#endif
