// SPDX-License-Identifier: GPL-2.0
#include "control/group_receive.h"
#include "fabric/routes.h"
#include "frame/intake.h"
#include "qp/engine.h"

/* The group's route says which protocol it speaks. */
static bool open_for_group(struct mrc_device *device, struct mrc_intake *intake, struct sk_buff *skb)
{
	const struct mrc_envelope *envelope = &intake->packet.envelope;

	if (!mrc_intake_open(intake, skb) || envelope->ipv4 != mrc_address_is_ipv4(&envelope->dest) ||
	    !mrc_group_next(&device->transport.groups, &envelope->dest, NULL))
		return false;
	intake->control_pkey = MRC_DEFAULT_PKEY;
	intake->takes_roce = mrc_route_is_roce(&device->net, &envelope->dest);
	intake->takes_mrc = !intake->takes_roce;
	return envelope->dest_port ==
	       (intake->takes_roce ? MRC_ROCE_UDP_PORT : READ_ONCE(device->net.settings.udp_port));
}

static bool is_sound_datagram(struct mrc_intake *intake)
{
	if (!mrc_intake_begin(intake) || intake->burst)
		return false;
	mrc_intake_check_batch(intake);
	return mrc_intake_next(intake) == MRC_INTAKE_SOUND && (intake->packet.traits & MRC_HAS_DETH) &&
	       intake->packet.header.dest_qpn == IB_MULTICAST_QPN;
}

/* Our own datagrams are looped back, and may also return from a switch. */
static bool is_wanted(struct mrc_device *device, const struct mrc_packet *packet)
{
	if (packet->skb->pkt_type == PACKET_LOOPBACK)
		return true;
	return !mrc_net_owns(&device->net, &packet->envelope.source) &&
	       mrc_group_is_news(&device->transport.groups, packet);
}

bool mrc_group_receive(struct mrc_device *device, struct sk_buff *skb)
{
	struct mrc_transport *transport = &device->transport;
	const struct mrc_member *member = NULL;
	struct mrc_intake intake;
	struct mrc_packet *packet = &intake.packet;

	if (likely(!READ_ONCE(transport->groups.count)) || !open_for_group(device, &intake, skb))
		return false;
	skb_orphan(skb);
	mrc_kept_prepare(skb);
	packet->path = 0;
	if (!is_sound_datagram(&intake)) {
		mrc_count(&device->net, MRC_COUNT_RX_MALFORMED);
	} else if (is_wanted(device, packet)) {
		while ((member = mrc_group_next(&transport->groups, &packet->envelope.dest, member))) {
			packet->header.dest_qpn = member->qpn;
			mrc_qp_end_turn(mrc_transport_receive(transport, packet, NULL));
		}
	}
	consume_skb(skb);
	return true;
}
