// SPDX-License-Identifier: GPL-2.0
#include <linux/if_vlan.h>

#include "control/device.h"
#include "control/group_receive.h"
#include "control/ip_receive.h"
#include "control/receive.h"
#include "fabric/discovery.h"
#include "fabric/routes.h"
#include "frame/intake.h"
#include "peer/endpoint.h"
#include "qp/engine.h"

static __always_inline bool is_for(const struct mrc_net *net, const struct mrc_envelope *envelope)
{
	return envelope->dest_port == READ_ONCE(net->settings.udp_port) &&
	       envelope->ipv4 == mrc_address_is_ipv4(&envelope->dest) &&
	       mrc_net_owns(net, &envelope->dest);
}

static noinline bool is_roce_for(struct mrc_net *net, const struct mrc_envelope *envelope)
{
	bool routed;

	if (envelope->ipv4 != mrc_address_is_ipv4(&envelope->dest) ||
	    !mrc_net_owns(net, &envelope->dest))
		return false;
	routed = mrc_route_is_roce(net, &envelope->source);
	if (!routed && READ_ONCE(net->settings.udp_port) != MRC_ROCE_UDP_PORT)
		mrc_mismatch_note(&net->mismatches, MRC_MISMATCH_ROCE, &envelope->source,
				  MRC_ROCE_UDP_PORT, 0);
	return routed;
}

/* Returns whether the frame is RDMA, and for this device. */
static bool open_envelope(struct mrc_intake *intake, struct mrc_net *net, struct sk_buff *skb)
{
	const struct mrc_envelope *envelope = &intake->packet.envelope;

	if (!mrc_intake_open(intake, skb))
		return false;
	intake->takes_mrc = is_for(net, envelope);
	intake->takes_roce = envelope->dest_port == MRC_ROCE_UDP_PORT && is_roce_for(net, envelope);
	return intake->takes_mrc || intake->takes_roce;
}

/* Whether a packet for us begins at @offset, inside another. It is counted, and must be dropped. */
static noinline bool is_nested(struct mrc_net *net, const struct sk_buff *skb, unsigned int offset)
{
	u8 copy[MRC_MAX_READ_ENVELOPE];
	struct mrc_envelope envelope;

	if (!mrc_envelope_read(&envelope, skb, offset, copy) || !is_for(net, &envelope))
		return false;
	mrc_count(net, MRC_COUNT_RX_BAD_NESTING);
	return true;
}

/* @turn is the QP that has been kept locked for the packets so far, or NULL. So is the result. */
static struct mrc_qp *dispatch(struct mrc_device *device, const struct mrc_packet *packet,
			       struct mrc_qp *turn)
{
	bool endpoint = packet->traits & (MRC_HAS_ERTH | MRC_HAS_EETH);

	if (likely(!endpoint && packet->header.opcode < MRC_OP_IP))
		return mrc_transport_receive(&device->transport, packet, turn);
	mrc_qp_end_turn(turn);
	if (endpoint)
		mrc_endpoint_receive(&device->peers, packet);
	else if (!packet->payload_size || !is_nested(&device->net, packet->skb, packet->payload_offset))
		mrc_ip_receive(device, packet);
	return NULL;
}

/* Returns whether the frame is what a switch left of a packet. */
static bool take_trimmed(struct mrc_device *device, struct mrc_intake *intake)
{
	u8 reason = mrc_trim_reason(&device->net.settings, intake->packet.envelope.traffic_class >> 2);

	if (!reason || !mrc_intake_take_trimmed(intake, reason))
		return false;
	mrc_count(&device->net, MRC_COUNT_TRIMMED_RECEIVED);
	if (intake->packet.traits & MRC_IS_SEQUENCED)
		mrc_qp_end_turn(dispatch(device, &intake->packet, NULL));
	return true;
}

/* A burst for one QP is served in one turn. */
static void take_batch(struct mrc_device *device, struct mrc_intake *intake)
{
	static const u8 counters[] = {
		[MRC_INTAKE_BAD_ICRC]	= MRC_COUNT_RX_BAD_ICRC,
		[MRC_INTAKE_MALFORMED]	= MRC_COUNT_RX_MALFORMED,
		[MRC_INTAKE_BAD_PKEY]	= MRC_COUNT_RX_BAD_PKEY,
	};
	struct mrc_qp *turn = NULL;

	mrc_intake_check_batch(intake);
	while (mrc_intake_batch_has_more(intake)) {
		enum mrc_intake_fault fault = mrc_intake_next(intake);

		if (likely(fault == MRC_INTAKE_SOUND))
			turn = dispatch(device, &intake->packet, turn);
		else
			mrc_count(&device->net, counters[fault]);
	}
	mrc_qp_end_turn(turn);
}

/* Consumes the skb of an open frame, and returns the number of packets in it. */
static unsigned int take_frame(struct mrc_net *net, struct mrc_intake *intake, unsigned int plane)
{
	struct mrc_packet *packet = &intake->packet;

	mrc_kept_prepare(packet->skb);
	intake->control_pkey = READ_ONCE(net->settings.control_pkey);
	packet->path = mrc_path_id(plane, mrc_path_slot(packet->envelope.source_port));
	if (unlikely(mrc_intake_is_short(intake)) && intake->takes_mrc &&
	    take_trimmed(mrc_device_of(net), intake)) {
		consume_skb(packet->skb);
		return 1;
	}
	if (mrc_intake_opcode(intake) == MRC_OP_TCP && intake->takes_mrc)
		return mrc_tcp_receive(mrc_device_of(net), packet);
	if (!mrc_intake_begin(intake)) {
		mrc_count(net, MRC_COUNT_RX_MALFORMED);
		kfree_skb(packet->skb);
		return 1;
	}
	if (intake->burst)
		mrc_count(net, MRC_COUNT_RX_BURSTS);
	while (mrc_intake_has_more(intake))
		take_batch(mrc_device_of(net), intake);
	napi_consume_skb(packet->skb, NAPI_POLL_WEIGHT);
	mrc_lane_catch_up();
	return intake->index ?: 1;
}

static rx_handler_result_t receive_other(struct mrc_plane *plane, struct sk_buff *skb)
{
	u8 copy;
	const u8 *next = skb_header_pointer(skb, offsetof(struct ipv6hdr, nexthdr), 1, &copy);

	if (skb->protocol == htons(ETH_P_IPV6) && next && *next == IPPROTO_IPV6 &&
	    skb->pkt_type == PACKET_HOST && is_nested(plane->net, skb, MRC_IPV6_SIZE)) {
		kfree_skb(skb);
		return RX_HANDLER_CONSUMED;
	}
	if (skb->pkt_type == PACKET_MULTICAST && mrc_group_receive(mrc_device_of(plane->net), skb))
		return RX_HANDLER_CONSUMED;
	if (!mrc_discovery_receive(plane, skb))
		return mrc_ip_claim_plain(plane->net, skb) ? RX_HANDLER_ANOTHER : RX_HANDLER_PASS;
	consume_skb(skb);
	return RX_HANDLER_CONSUMED;
}

/*
 * This sits below IP and UDP, which would discard zero IPv6 checksums and trimmed
 * packets, and could not tell that an outer address is meant for us.
 */
rx_handler_result_t mrc_receive(struct sk_buff **pskb)
{
	struct sk_buff *skb = *pskb;
	struct mrc_plane *plane = rcu_dereference(skb->dev->rx_handler_data);
	bool ip = skb->protocol == htons(ETH_P_IPV6) || skb->protocol == htons(ETH_P_IP);
	unsigned int packets, bytes = skb->len;
	struct mrc_intake intake __uninitialized;

	if (skb->pkt_type == PACKET_OTHERHOST ||
	    (skb_vlan_tag_present(skb) && skb_vlan_tag_get_id(skb)))
		return RX_HANDLER_PASS;
	if (!ip || skb->pkt_type != PACKET_HOST || !open_envelope(&intake, plane->net, skb))
		return receive_other(plane, skb);

	/* Over veth it is still charged to its sender's socket, which holding it would block. */
	skb_orphan(skb);
	packets = take_frame(plane->net, &intake, plane->index);
	if (unlikely(mrc_packet_congested(&intake.packet)))
		this_cpu_add(plane->counters[MRC_PLANE_RX_ECN_MARKED], packets);
	if (unlikely(intake.packet.trimmed))
		this_cpu_inc(plane->counters[MRC_PLANE_RX_TRIMMED]);
	this_cpu_add(plane->counters[MRC_PLANE_RX_PACKETS], packets);
	this_cpu_add(plane->counters[MRC_PLANE_RX_BYTES],
		     bytes + (packets - 1) * mrc_envelope_size(&intake.packet.envelope));
	return RX_HANDLER_CONSUMED;
}

/* No frame from a port or a pod has that packet type. */
static int receive_local(struct sk_buff *skb, struct net_device *netdev, struct packet_type *type,
			 struct net_device *first_netdev)
{
	struct mrc_net *net = mrc_net_of(netdev);
	struct mrc_intake intake __uninitialized;

	skb = skb_share_check(skb, GFP_ATOMIC);
	if (skb && net && skb->pkt_type == PACKET_LOOPBACK) {
		if (open_envelope(&intake, net, skb)) {
			take_frame(net, &intake, 0);
			return NET_RX_SUCCESS;
		}
		if (mrc_group_receive(mrc_device_of(net), skb))
			return NET_RX_SUCCESS;
	}
	kfree_skb(skb);
	return NET_RX_DROP;
}

/* The netdev's one rx_handler is left for macvlan or ipvlan. */
static struct packet_type local_frames __read_mostly = {
	.type = cpu_to_be16(MRC_ETH_P_LOCAL),
	.func = receive_local,
};

int mrc_receive_init(void)
{
	dev_add_pack(&local_frames);
	return 0;
}

void mrc_receive_exit(void)
{
	dev_remove_pack(&local_frames);
}
