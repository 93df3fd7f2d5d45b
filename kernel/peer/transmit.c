// SPDX-License-Identifier: GPL-2.0
#include <linux/pkt_sched.h>

#include "fabric/line.h"
#include "fabric/neighbours.h"
#include "peer/transmit.h"

static bool loop_back(struct net_device *netdev, struct sk_buff *skb)
{
	skb->dev = netdev;
	skb->pkt_type = PACKET_LOOPBACK;
	skb->protocol = htons(MRC_ETH_P_LOCAL);
	memset(skb->data - ETH_HLEN, 0, ETH_HLEN);
	skb_set_mac_header(skb, -ETH_HLEN);
	return netif_rx(skb) == NET_RX_SUCCESS;
}

static bool send_on_plane(const struct mrc_way *way, struct sk_buff *skb, struct mrc_cut cut)
{
	struct mrc_plane *plane = rcu_dereference(way->net->planes[way->plane]);
	unsigned int bytes = skb->len + (cut.packets - 1) * cut.header_size;

	if (!plane || cut.header_size + cut.segment_size > READ_ONCE(plane->port->mtu) ||
	    skb_cow_head(skb, LL_RESERVED_SPACE(plane->port))) {
		kfree_skb(skb);
		return false;
	}
	if (way->traffic == MRC_TRAFFIC_FEEDBACK)
		skb->priority = TC_PRIO_CONTROL;
	if (!mrc_neighbour_transmit(plane, &way->hop, skb, way->traffic == MRC_TRAFFIC_DATA)) {
		this_cpu_inc(plane->counters[MRC_PLANE_TX_REFUSED]);
		mrc_line_refused(plane);
		return false;
	}
	this_cpu_add(plane->counters[MRC_PLANE_TX_PACKETS], cut.packets);
	this_cpu_add(plane->counters[MRC_PLANE_TX_BYTES], bytes);
	mrc_line_sent(plane);
	return true;
}

bool mrc_transmit_skb(const struct mrc_way *way, struct sk_buff *skb, struct mrc_cut cut)
{
	return way->local ? loop_back(way->net->netdev, skb) : send_on_plane(way, skb, cut);
}

bool mrc_transmit_by(const struct mrc_way *way, struct mrc_frame *frame)
{
	struct mrc_cut cut = { frame->packets, mrc_envelope_size(&frame->envelope),
			       frame->segment_size };
	struct sk_buff *skb = mrc_frame_finish(frame);

	return skb && mrc_transmit_skb(way, skb, cut);
}

void mrc_transmit_padded(const struct mrc_view *view, u16 path, struct mrc_class class,
			 struct mrc_header *header, unsigned int padding)
{
	u32 feedback = MRC_HAS_AETH | MRC_HAS_SETH | MRC_HAS_NETH;
	struct mrc_frame frame __uninitialized;

	if (path == MRC_NO_PATH)
		return;
	if (mrc_opcode_traits(header->opcode) & MRC_CONTROL_TRAITS)
		header->pkey = READ_ONCE(view->net->settings.control_pkey);
	mrc_transmit_open(view, path, &frame, class);
	mrc_frame_add_padded(&frame, header, padding);
	feedback &= mrc_opcode_traits(header->opcode);
	/* Plain RoCE's ACKs must stay behind its replies. */
	feedback = (feedback && header->opcode != MRC_OP_ROCE_ACK) ||
		   header->opcode == MRC_OP_TCP_RECEIPT || header->opcode == MRC_OP_ROCE_CNP;
	mrc_transmit(view, path, &frame, feedback ? MRC_TRAFFIC_FEEDBACK : MRC_TRAFFIC_OTHER);
}

u32 mrc_probe_padding(const struct mrc_net *net, const struct mrc_header *header, u32 size)
{
	u32 most = mrc_nominal_size(mrc_packet_size(MRC_MAX_DATA_HEADER_SIZE,
						    READ_ONCE(net->rdma_mtu)));
	u32 bare = mrc_nominal_size(mrc_packet_size(mrc_header_size(header), 0));

	return clamp(size, bare, most) - bare;
}
