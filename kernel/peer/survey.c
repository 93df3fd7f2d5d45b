// SPDX-License-Identifier: GPL-2.0
#include "fabric/neighbours.h"
#include "peer/survey.h"
#include "peer/transmit.h"

/* By tag; read under RCU. */
static DEFINE_XARRAY_ALLOC1(surveys);
static u32 next_tag;

static void settle(struct mrc_survey *survey, unsigned int index, u32 outcome)
{
	if (!cmpxchg(&survey->rtts_ns[index], 0, outcome) && atomic_dec_and_test(&survey->awaited))
		complete(&survey->done);
}

static bool answers(const struct mrc_packet *packet, const struct mrc_survey_probe *probe)
{
	return (u16)packet->header.psn == probe->id &&
	       packet->header.endpoint.op == probe->request.op &&
	       mrc_address_equal(&packet->envelope.source, &probe->peer);
}

static bool take(struct mrc_survey *survey, const struct mrc_net *net,
		 const struct mrc_packet *packet)
{
	const struct mrc_envelope *envelope = &packet->envelope;
	bool came_round = mrc_address_equal(&envelope->source, &envelope->dest);
	unsigned int index = 0;
	u64 sent_ns;

	if (!survey || came_round != (packet->header.opcode == MRC_OP_ENDPOINT_REQUEST) ||
	    !net_eq(survey->namespace, dev_net(net->netdev)) ||
	    !mrc_address_equal(&envelope->dest, &survey->local))
		return false;
	while (!answers(packet, &survey->probes[index]))
		if (++index == survey->count)
			return false;
	sent_ns = READ_ONCE(survey->sent_ns[index]);
	if (sent_ns && !READ_ONCE(survey->rtts_ns[index])) {
		WRITE_ONCE(survey->planes[index], mrc_path_plane(packet->path));
		settle(survey, index, mrc_rtt_sample(sent_ns, ktime_get_ns()));
	}
	return true;
}

bool mrc_survey_receive(const struct mrc_net *net, const struct mrc_packet *packet)
{
	return take(xa_load(&surveys, packet->header.timestamp), net, packet);
}

/* An adjustment adds time. A lower echo is the tag of a survey that has ended. */
bool mrc_survey_receive_adjusted(const struct mrc_net *net, const struct mrc_packet *packet)
{
	struct mrc_survey *survey;
	unsigned long tag;

	xa_for_each_range(&surveys, tag, survey, 0, packet->header.timestamp)
		if (take(survey, net, packet))
			return true;
	return false;
}

/* Opens a frame that carries the probe's own EV, even if it is for the local address. */
static void steer(struct mrc_frame *frame, struct mrc_view *view, const struct mrc_plane *plane,
		  const struct mrc_survey_probe *probe, u8 dscp)
{
	struct mrc_envelope *envelope = &frame->envelope;
	const union mrc_address *dest;

	view->local = false;
	mrc_view_drop_route(view);
	mrc_transmit_open(view, probe->path, frame, (struct mrc_class){ dscp });
	mrc_ev_apply(envelope, probe->ev, probe->format);
	dest = envelope->encapsulated ? &envelope->outer_dest : &envelope->dest;
	view->hop[plane->index] = envelope->dest;
	if (mrc_address_equal(&envelope->source, &envelope->dest))
		view->hop[plane->index] = *dest;
	mrc_neighbour_find_gateway(plane, &envelope->source, dest, &view->hop[plane->index]);
}

static bool send_probe(struct mrc_survey *survey, struct mrc_net *net, unsigned int index)
{
	const struct mrc_survey_probe *probe = &survey->probes[index];
	const struct mrc_plane *plane = rcu_dereference(net->planes[mrc_path_plane(probe->path)]);
	struct mrc_header header = {
		.opcode = MRC_OP_ENDPOINT_REQUEST,
		.dest_qpn = MRC_ENDPOINT_QPN,
		.psn = probe->id,
		.pkey = READ_ONCE(net->settings.control_pkey),
		.has_timestamp = true,
		.private_timestamp = true,
		.timestamp = survey->tag,
		.endpoint = probe->request,
	};
	struct mrc_frame frame;
	struct mrc_view view;

	if (!plane || mrc_plane_state(plane) == MRC_PLANE_DOWN)
		return false;
	mrc_view_init(&view, net, &survey->local, &probe->peer, BIT(plane->index));
	if (probe->format)
		steer(&frame, &view, plane, probe, survey->dscp);
	else
		mrc_transmit_open(&view, probe->path, &frame, (struct mrc_class){ survey->dscp });
	WRITE_ONCE(survey->sent_ns[index], ktime_get_ns());
	mrc_frame_add_padded(&frame, &header,
			     mrc_probe_padding(net, &header, probe->full_size ? U32_MAX : 0));
	return mrc_transmit(&view, probe->path, &frame, MRC_TRAFFIC_OTHER);
}

static int send_probes(struct mrc_survey *survey)
{
	unsigned int index;

	for (index = 0; index < survey->count; index++) {
		struct net_device *netdev;
		struct mrc_net *net;

		local_bh_disable();
		rcu_read_lock();
		netdev = dev_get_by_index_rcu(survey->namespace, survey->ifindex);
		net = netdev ? mrc_net_of(netdev) : NULL;
		if (net && !send_probe(survey, net, index))
			settle(survey, index, MRC_PROBE_NOT_SENT);
		rcu_read_unlock();
		local_bh_enable();
		if (!net)
			return -ENODEV;
		cond_resched();
	}
	return 0;
}

int mrc_survey_run(struct mrc_survey *survey, u32 wait_us)
{
	int err;

	atomic_set(&survey->awaited, survey->count);
	init_completion(&survey->done);
	err = xa_alloc_cyclic(&surveys, &survey->tag, survey,
			      XA_LIMIT(1, MRC_FIRST_PROFILE_TAG - 1),
			      &next_tag, GFP_KERNEL);
	if (err < 0)
		return err;
	err = send_probes(survey);
	/* The first jiffy may be nearly over. */
	if (!err &&
	    wait_for_completion_killable_timeout(&survey->done, usecs_to_jiffies(wait_us) + 1) < 0)
		err = -EINTR;
	xa_erase(&surveys, survey->tag);
	return err;
}
