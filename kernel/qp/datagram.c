// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <rdma/ib_mad.h>

#include "fabric/denial.h"
#include "peer/plain.h"
#include "peer/transmit.h"
#include "qp/completion.h"
#include "qp/datagram.h"
#include "qp/paging.h"
#include "qp/request.h"

/* A Q_Key with this bit stands for the sending QP's own. */
#define QKEY_OF_QP	BIT(31)

/* A port may refuse one datagram for good, as a filter does, while it takes all else. */
#define MAX_REFUSALS	100

/* Datagrams that wait for a page, at most. */
#define MAX_PARKED	128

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

static struct mrc_header header_for(struct mrc_qp *qp, const struct mrc_send_wqe *wqe)
{
	return (struct mrc_header){
		.opcode = wqe->opcode == IB_WR_SEND ? MRC_OP_DATAGRAM : MRC_OP_DATAGRAM_IMM,
		.dest_qpn = wqe->datagram.qpn & MRC_QPN_MASK,
		.psn = qp->requester.next_psn++ & MRC_PSN_MASK,
		.solicited = wqe->flags & IB_SEND_SOLICITED,
		.data.key = wqe->datagram.qkey & QKEY_OF_QP ? qp->config.qkey : wqe->datagram.qkey,
		.data.immediate = wqe->immediate,
		.data.source_qpn = qp->number,
	};
}

static unsigned int mtu_class_of(const struct mrc_send_wqe *wqe)
{
	return order_base_2(DIV_ROUND_UP(wqe->length, 256));
}

/* Returns false if the request cannot be read: it is then waiting for a page, or has a status. */
static bool build(struct mrc_qp *qp, struct mrc_send_wqe *wqe, const struct mrc_view *view, u16 path,
		  struct mrc_header header, struct sk_buff **skb)
{
	struct mrc_buffer buffer = mrc_request_buffer(qp, wqe);
	struct mrc_frame frame;
	bool readable;

	if (view->roce)
		header.opcode = MRC_ROCE_DATAGRAM_OP(header.opcode);
	mrc_transmit_open(view, path, &frame, mrc_data_class(&qp->net->settings, wqe->class));
	mrc_frame_begin(&frame, &header, wqe->length);
	readable = mrc_buffer_gather(&buffer, 0, wqe->length, &frame);
	mrc_frame_end(&frame);
	*skb = mrc_frame_finish(&frame);
	if (!readable && !mrc_qp_awaits_page(qp, 0))
		wqe->status = IB_WC_LOC_PROT_ERR;
	return readable;
}

static void send_copy(const struct mrc_view *view, u16 path, struct sk_buff *skb)
{
	struct mrc_way way = mrc_way_of(view, path, MRC_TRAFFIC_OTHER);
	struct sk_buff *copy = skb_clone(skb, GFP_ATOMIC);

	way.hop = view->envelope.dest;
	if (copy && !skb_cow_head(copy, ETH_HLEN))
		mrc_transmit_skb(&way, copy, (struct mrc_cut){ 1, 0, skb->len });
	else
		kfree_skb(copy);
}

/*
 * Nothing says which planes lead to the members, so it goes on all, and waits for none. A plain RoCE
 * host would take each copy for a new datagram.
 */
static noinline bool transmit_to_group(struct mrc_qp *qp, struct mrc_send_wqe *wqe)
{
	const struct mrc_peer_key *ends = &wqe->datagram.ends;
	unsigned long planes;
	struct mrc_view view;
	struct sk_buff *skb;
	unsigned int plane;

	mrc_view_init(&view, qp->net, &ends->local, &ends->remote, 0);
	mrc_view_drop_route(&view);
	if (!build(qp, wqe, &view, 0, header_for(qp, wqe), &skb))
		return false;
	if (!skb)
		return true;
	planes = mrc_view_planes(&view, mtu_class_of(wqe)) &
		 ~mrc_denied_planes(qp->net, &ends->remote);
	if (view.roce)
		planes &= -planes;
	for_each_set_bit(plane, &planes, MRC_MAX_PLANES)
		send_copy(&view, mrc_path_id(plane, 0), skb);
	view.local = true;
	if (mrc_group_next(&qp->transport->groups, &ends->remote, NULL))
		send_copy(&view, 0, skb);
	consume_skb(skb);
	mrc_count(qp->net, MRC_COUNT_DATAGRAMS_SENT);
	return true;
}

/* Returns false if it must wait for room, or as build(). With no path, or a stalled port, it is lost. */
static bool transmit(struct mrc_qp *qp, struct mrc_send_wqe *wqe)
{
	u16 granted = mrc_line_take_turn(&qp->requester.requests.waiter), path, plane;
	const struct mrc_view *view;
	struct mrc_header header;
	struct mrc_peer *peer;
	struct sk_buff *skb;

	if (unlikely(mrc_address_is_multicast(&wqe->datagram.ends.remote)))
		return transmit_to_group(qp, wqe);
	peer = mrc_peer_for_datagram(qp->transport->peers, &wqe->datagram.ends, &view);
	if (!peer)
		return true;
	header = header_for(qp, wqe);
	path = choose_path(qp, peer, view, &header, mtu_class_of(wqe));
	if (path == MRC_NO_PATH)
		return true;
	plane = view->local ? 0 : BIT(mrc_path_plane(path));
	if (mrc_line_open_planes(qp->net, plane) != plane && !(plane & granted))
		return !wait_in_line(qp, plane);
	if (!build(qp, wqe, view, path, header, &skb))
		return false;
	if (!mrc_peer_send_datagram(peer, view, path, skb, MRC_TRAFFIC_DATA))
		return !plane || ++qp->requester.refusals == MAX_REFUSALS ||
		       !wait_in_line(qp, plane);
	mrc_count(qp->net, MRC_COUNT_DATAGRAMS_SENT);
	return true;
}

static void send_all(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;
	struct mrc_send_wqe *wqe;

	while (qp->state == IB_QPS_RTS && qp->channel.budget > 0 && !qp->channel.paging &&
	       (wqe = mrc_send_queue_peek(&qp->sends, qp->sends.completed))) {
		qp->channel.budget--;
		wqe->status = check(qp, wqe);
		if (!wqe->status && !transmit(qp, wqe) && !wqe->status)
			return;
		if (wqe->status)
			mrc_qp_set_state(qp, IB_QPS_SQE);
		requester->refusals = 0;
		requester->started++;
		mrc_complete_send(qp, wqe->status);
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

/* Into the receive that has been taken. Returns false if that waits for a page. */
static bool fill_receive(struct mrc_qp *qp, const struct mrc_packet *packet)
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
		if (mrc_qp_awaits_page(qp, 0))
			return false;
		mrc_qp_fail(qp, MRC_QP_ERROR_RECEIVE);
		mrc_fail_receive(qp, IB_WC_LOC_PROT_ERR);
	}
	return true;
}

/* Returns false as fill_receive() does. */
static bool deliver(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	if (mrc_take_receive(qp))
		return fill_receive(qp, packet);
	mrc_count(qp->net, MRC_COUNT_RX_NO_RECEIVE);
	return true;
}

static void park(struct mrc_qp *qp, const struct mrc_packet *packet)
{
	struct mrc_kept *kept = NULL;

	if (qp->responder.parked.count < MAX_PARKED && !mrc_held_memory_is_spent(qp->channel.held))
		kept = mrc_keep(qp->channel.held, packet);
	if (kept)
		mrc_kept_queue_push(&qp->responder.parked, kept);
	else
		mrc_count(qp->net, MRC_COUNT_RX_NO_MEMORY);
}

static void run(struct mrc_qp *qp)
{
	struct mrc_kept_queue *parked = &qp->responder.parked;

	while (unlikely(parked->count) && !qp->channel.paging && mrc_qp_can_receive(qp) &&
	       deliver(qp, &parked->first->packet))
		mrc_kept_free(mrc_kept_queue_pop(parked));
	send_all(qp);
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
	else if (qp->responder.parked.count || !deliver(qp, packet))
		park(qp, packet);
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
