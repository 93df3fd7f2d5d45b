// SPDX-License-Identifier: GPL-2.0
#include "qp/connected.h"
#include "qp/request.h"
#include "qp/roce.h"
#include "qp/roce_requester.h"
#include "qp/roce_responder.h"

static bool receive(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (!(packet->traits & MRC_IS_ROCE) || (packet->traits & MRC_HAS_DETH))
		return false;
	if (!mrc_connected_admits(qp, packet))
		return true;
	if (unlikely(mrc_packet_congested(packet)))
		mrc_course_marked(&qp->channel, &qp->roce.course);
	if (unlikely(packet->header.opcode == MRC_OP_ROCE_CNP))
		mrc_course_notified(&qp->channel, &qp->roce.course);
	else if (!(packet->traits & (MRC_HAS_AETH | MRC_IS_REPLY_STREAM)))
		mrc_roce_take_request(qp, packet);
	else if (mrc_qp_can_send(qp))
		mrc_roce_take_response(qp, packet);
	return true;
}

static void run(struct mrc_qp *qp)
{
	if (mrc_qp_can_receive(qp))
		mrc_roce_responder_run(qp);
	if (mrc_qp_can_send(qp))
		mrc_roce_requester_run(qp);
}

static void begin_receiving(struct mrc_qp *qp)
{
	memset(&qp->roce, 0, sizeof(qp->roce));
	mrc_roce_responder_init(qp);
}

const struct mrc_qp_kind mrc_roce_kind = {
	.receive = receive,
	.run = run,
	.opcodes = MRC_WITHOUT_REPLIES | MRC_WITH_REPLIES,
	.connected = true,
	.begin_receiving = begin_receiving,
	.begin_sending = mrc_roce_requester_init,
	.replies = true,
	.shares_psns = true,
};
