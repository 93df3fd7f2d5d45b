// SPDX-License-Identifier: GPL-2.0
#include "qp/request.h"

struct mrc_buffer mrc_request_buffer(const struct mrc_qp *qp, const struct mrc_send_wqe *wqe)
{
	return (struct mrc_buffer){
		.who = &qp->accessor,
		.sges = wqe->sges,
		.count = wqe->sge_count,
		.rights = mrc_request_has_reply(wqe) ? IB_ACCESS_LOCAL_WRITE : 0,
	};
}

bool mrc_request_gather(const struct mrc_qp *qp, const struct mrc_send_wqe *wqe, u32 offset,
			u32 size, struct mrc_frame *frame)
{
	struct mrc_buffer buffer = mrc_request_buffer(qp, wqe);

	if (!(wqe->flags & IB_SEND_INLINE))
		return mrc_buffer_gather(&buffer, offset, size, frame);
	mrc_frame_add(frame, (const u8 *)wqe->sges + offset, size);
	return true;
}
