// SPDX-License-Identifier: GPL-2.0
#include "qp/request.h"

struct mrc_buffer mrc_request_buffer(const struct mrc_qp *qp, const struct mrc_send_wqe *wqe)
{
	return (struct mrc_buffer){
		.who = wqe->flags & IB_SEND_INLINE ? NULL : &qp->accessor,
		.sges = wqe->sges,
		.count = wqe->flags & IB_SEND_INLINE ? 0 : wqe->sge_count,
		.rights = mrc_request_has_reply(wqe) ? IB_ACCESS_LOCAL_WRITE : 0,
	};
}
