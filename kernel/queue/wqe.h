/* SPDX-License-Identifier: GPL-2.0 */
/* Work requests as the module keeps them: private copies, checked once. */
#ifndef MRC_QUEUE_WQE_H
#define MRC_QUEUE_WQE_H

#include "compat/rdma.h"
#include "peer/peer.h"
#include "queue/key.h"
#include "queue/limits.h"

struct mrc_send_wqe {
	u64 id;
	u32 length;
	u32 immediate;		/* in host order; or the key to invalidate, or a flush's FETH */
	u8 opcode;		/* enum ib_wr_opcode */
	u8 flags;		/* enum ib_send_flags */
	u8 status;		/* enum ib_wc_status: a fault, found when posted or since */
	u8 sge_count;

	/* Set by the requester when it starts on the request. */
	u32 first_psn;
	u32 end_psn;
	u16 msn;
	u16 receive_msn;
	bool replied;

	struct mrc_class class;	/* a datagram's; here it takes no room */

	union {
		struct {
			u64 address;
			u64 operand;	/* or a flush's length */
			u64 compare;
			u32 key;
		} remote;
		struct {
			struct mrc_peer_key ends;
			u32 qpn;
			u32 qkey;
		} datagram;
		struct mrc_binding binding;
	};

	/* With IB_SEND_INLINE, the payload itself. */
	struct ib_sge sges[];
};

struct mrc_recv_wqe {
	u64 id;
	u64 length;
	u32 sge_count;
	struct ib_sge sges[];	/* room for its queue's max_sges */
};

static inline u64 mrc_sges_length(const struct ib_sge *sges, unsigned int count)
{
	u64 length = 0;

	while (count--)
		length += sges[count].length;
	return length;
}

/* Completes a request whose SGEs have been copied in. */
static inline void mrc_wqe_set_sges(struct mrc_send_wqe *wqe, unsigned int count)
{
	u64 length = mrc_sges_length(wqe->sges, count);

	wqe->sge_count = count;
	wqe->length = length;
	if (length > MRC_MAX_MESSAGE)
		wqe->status = IB_WC_LOC_LEN_ERR;
}

static inline void mrc_wqe_set_atomic(struct mrc_send_wqe *wqe, u64 compare_or_add, u64 swap)
{
	bool swaps = wqe->opcode == IB_WR_ATOMIC_CMP_AND_SWP;

	wqe->remote.operand = swaps ? swap : compare_or_add;
	wqe->remote.compare = swaps ? compare_or_add : 0;
}

#endif
