// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <rdma/ib_mad.h>

#include "peer/plain.h"
#include "peer/transmit.h"
#include "qp/completion.h"
#include "qp/datagram.h"
#include "qp/request.h"

/* A Q_Key with this bit stands for the sending QP's own. */
#define QKEY_OF_QP	BIT(31)

/* A port may refuse one datagram for good, as a filter does, while it takes all else. */
#define MAX_REFUSALS	100

static enum ib_wc_status check(const struct mrc_qp *qp, const struct mrc_send_wqe *wqe)
{
	struct mrc_buffer buffer = mrc_request_buffer(qp, wqe);

	if (wqe->status)
		return wqe->status;
	if (!mrc_request_suits(qp, wqe))
		return IB_WC_LOC_QP_OP_ERR;
	if (wqe->length > READ_ONCE(qp->net->rdma_mtu))
		return IB_WC_LOC_LEN_ERR;
	return mrc_buffer_check(&buffer) ? IB_WC_SUCCESS : IB_WC_LOC_PROT_ERR;
}

/* Returns whether the datagram now waits for its plane. For a stalled one it does not. */
static bool wait_in_line(struct mrc_qp *qp, u16 plane)
{
	struct mrc_waiter *waiter = &qp->requester.requests.waiter;
	u64 stalled_ns = mrc_line_stalled_ns(qp->net, plane);

	if (qp->channel.now_ns >= stalled_ns) {
		mrc_line_leave(qp->net, waiter);
		return false;
	}
	/* If there is room after all, the next turn is due at once. */
	if (!mrc_line_join(qp->net, waiter, &qp->channel.bell, plane))
		stalled_ns = qp->channel.now_ns;
	mrc_channel_wake_at(&qp->channel, stalled_ns);
	return true;
}

/* No probe finds a dead plane to a plain peer, so each of the connection manager's tries differs. */
static u16 choose_path(const struct mrc_qp *qp, struct mrc_peer *peer, const struct mrc_view *view,
		       const struct mrc_header *header, unsigned int mtu_class)
{
	u32 hash = jhash_2words(qp->number, header->dest_qpn, 0);

	if (view->roce)
		return mrc_plain_pin(peer, view, hash + (qp->type == IB_QPT_GSI ? header->psn << 8 : 0),
				     mtu_class);
	mrc_peer_note_ours(peer);
	return mrc_peer_pin(peer, view, hash, mtu_class);
}

/* Returns false if it must wait for room. With no path, or a stalled port, it is lost. */
static bool transmit(struct mrc_qp *qp, const struct mrc_send_wqe *wqe)
{
	u16 granted = mrc_line_take_turn(&qp->requester.requests.waiter), path, plane;
	struct mrc_buffer buffer = mrc_request_buffer(qp, wqe);
	struct mrc_header header = {
		.opcode = wqe->opcode == IB_WR_SEND ? MRC_OP_DATAGRAM : MRC_OP_DATAGRAM_IMM,
		.dest_qpn = wqe->datagram.qpn & MRC_QPN_MASK,
		.psn = qp->requester.next_psn++ & MRC_PSN_MASK,
		.solicited = wqe->flags & IB_SEND_SOLICITED,
		.data.key = wqe->datagram.qkey & QKEY_OF_QP ? qp->config.qkey : wqe->datagram.qkey,
		.data.immediate = wqe->immediate,
		.data.source_qpn = qp->number,
	};
	unsigned int mtu_class = order_base_2(DIV_ROUND_UP(wqe->length, 256));
	const struct mrc_view *view;
	struct mrc_frame frame;
	struct mrc_peer *peer;

	peer = mrc_peer_for_datagram(qp->transport->peers, &wqe->datagram.ends, &view);
	if (!peer)
		return true;
	path = choose_path(qp, peer, view, &header, mtu_class);
	if (path == MRC_NO_PATH)
		return true;
	plane = view->local ? 0 : BIT(mrc_path_plane(path));
	if (mrc_line_open_planes(qp->net, plane) != plane && !(plane & granted))
		return !wait_in_line(qp, plane);
	if (view->roce)
		header.opcode = MRC_ROCE_DATAGRAM_OP(header.opcode);
	mrc_transmit_open(view, path, &frame, mrc_data_class(&qp->net->settings, wqe->class));
	mrc_frame_begin(&frame, &header, wqe->length);
	mrc_buffer_gather(&buffer, 0, wqe->length, &frame);
	mrc_frame_end(&frame);
	if (!mrc_peer_send_datagram(peer, view, path, mrc_frame_finish(&frame), MRC_TRAFFIC_DATA))
		return !plane || ++qp->requester.refusals == MAX_REFUSALS ||
		       !wait_in_line(qp, plane);
	mrc_count(qp->net, MRC_COUNT_DATAGRAMS_SENT);
	return true;
}

static void run(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;
	const struct mrc_send_wqe *wqe;

	while (qp->state == IB_QPS_RTS && qp->channel.budget > 0 &&
	       (wqe = mrc_send_queue_peek(&qp->sends, qp->sends.completed))) {
		enum ib_wc_status status = check(qp, wqe);

		qp->channel.budget--;
		if (status)
			mrc_qp_set_state(qp, IB_QPS_SQE);
		else if (!transmit(qp, wqe))
			return;
		requester->refusals = 0;
		requester->started++;
		mrc_complete_send(qp, status);
	}
}

/* Where InfiniBand has its GRH, RoCE has the IP header: the inner one, at the end. */
static bool write_network_header(const struct mrc_buffer *buffer, const struct mrc_packet *packet)
{
	struct mrc_envelope envelope = packet->envelope;
	u8 bytes[MRC_MAX_INNER_SIZE] = {};

	static_assert(sizeof(struct ib_grh) == MRC_IPV6_SIZE);
	envelope.encapsulated = false;
	mrc_envelope_set_size(&envelope, packet->size);
	mrc_envelope_write(bytes + sizeof(bytes) - mrc_envelope_inner_size(&envelope), &envelope);
	return mrc_buffer_write(buffer, 0, bytes, sizeof(struct ib_grh));
}

static void deliver(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	const struct mrc_recv_wqe *receive = qp->receive;
	struct mrc_buffer buffer = { &qp->recv_accessor, receive->sges, receive->sge_count,
				     IB_ACCESS_LOCAL_WRITE };
	struct ib_wc completion = {
		.opcode = IB_WC_RECV,
		.byte_len = sizeof(struct ib_grh) + packet->payload_size,
		.src_qp = packet->header.data.source_qpn,
		.wc_flags = IB_WC_GRH | IB_WC_WITH_NETWORK_HDR_TYPE,
		.network_hdr_type = packet->envelope.ipv4 ? RDMA_NETWORK_IPV4 : RDMA_NETWORK_IPV6,
	};

	if (packet->traits & MRC_HAS_IMM) {
		completion.wc_flags |= IB_WC_WITH_IMM;
		completion.ex.imm_data = cpu_to_be32(packet->header.data.immediate);
	}
	/* Any stranger can send too much, so that must not fail the QP. */
	if (completion.byte_len > receive->length) {
		mrc_fail_receive(qp, IB_WC_LOC_LEN_ERR);
	} else if (write_network_header(&buffer, packet) &&
		   mrc_buffer_scatter(&buffer, sizeof(struct ib_grh), packet)) {
		mrc_complete_receive(qp, &completion, packet->header.solicited);
		mrc_count(qp->net, MRC_COUNT_DATAGRAMS_RECEIVED);
	} else {
		mrc_qp_fail(qp, MRC_QP_ERROR_RECEIVE);
		mrc_fail_receive(qp, IB_WC_LOC_PROT_ERR);
	}
}

/* The MAD layer never replaces a receive that failed, and logs every other version that it gets. */
static bool is_mad(const struct mrc_packet *packet)
{
	struct mrc_reader reader = packet->payload;
	u8 version;

	return packet->payload_size == IB_MGMT_MAD_SIZE &&
	       mrc_reader_copy(&reader, &version, sizeof(version)) &&
	       version == IB_MGMT_BASE_VERSION;
}

static bool receive_if(struct mrc_qp *qp, const struct mrc_packet *packet, bool well_formed)
{
	if (!(packet->traits & MRC_HAS_DETH) || !mrc_qp_can_receive(qp))
		return false;
	if (packet->header.data.key != qp->config.qkey)
		mrc_count(qp->net, MRC_COUNT_RX_BAD_QKEY);
	else if (!well_formed)
		mrc_count(qp->net, MRC_COUNT_RX_MALFORMED);
	else if (!mrc_take_receive(qp))
		mrc_count(qp->net, MRC_COUNT_RX_NO_RECEIVE);
	else
		deliver(qp, packet);
	return true;
}

static bool receive_any(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	return receive_if(qp, packet, true);
}

static bool receive_mad(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	return receive_if(qp, packet, is_mad(packet));
}

const struct mrc_qp_kind mrc_ud_kind = {
	.receive = receive_any,
	.run = run,
	.opcodes = MRC_PLAIN_SENDS,
};

const struct mrc_qp_kind mrc_gsi_kind = {
	.receive = receive_mad,
	.run = run,
	.opcodes = MRC_PLAIN_SENDS,
	.number = MRC_GSI_QPN,
};
