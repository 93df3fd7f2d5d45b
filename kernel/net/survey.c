// SPDX-License-Identifier: GPL-2.0
#include "net/endpoint.h"
#include "net/neighbours.h"
#include "net/survey.h"

/* Even ids ask for the answer on the same plane. */
#define ID_STEP		2
#define FIRST_ID	(0x10000 - ID_STEP * MRC_MAX_PROBES)

/* By tag; read under RCU. */
static DEFINE_XARRAY_ALLOC1(surveys);
static u32 next_tag;

static void settle(struct mrc_survey *survey, unsigned int index, u32 outcome)
{
	if (!cmpxchg(&survey->rtts_ns[index], 0, outcome) && atomic_dec_and_test(&survey->awaited))
		complete(&survey->done);
}

bool mrc_survey_receive(const struct mrc_net *net, const struct mrc_packet *packet)
{
	const struct mrc_envelope *envelope = &packet->envelope;
	unsigned int index = (u16)(packet->header.psn - FIRST_ID) / ID_STEP;
	struct mrc_survey *survey = xa_load(&surveys, packet->header.timestamp);
	bool came_round = mrc_address_equal(&envelope->source, &envelope->dest);
	u64 sent_ns;

	if (!survey || index >= survey->count || packet->header.endpoint.op != MRC_ENDPOINT_PROBE ||
	    came_round != (packet->header.opcode == MRC_OP_ENDPOINT_REQUEST) ||
	    !net_eq(survey->namespace, dev_net(net->netdev)) ||
	    !mrc_address_equal(&envelope->source, &survey->ends.remote) ||
	    !mrc_address_equal(&envelope->dest, &survey->ends.local))
		return false;
	sent_ns = READ_ONCE(survey->probes[index].sent_ns);
	if (sent_ns)
		settle(survey, index, mrc_rtt_sample(sent_ns, ktime_get_ns()));
	return true;
}

static void steer(struct mrc_view *view, const struct mrc_plane *plane,
		  const union mrc_address *outer_dest)
{
	view->local = false;
	view->route = NULL;
	view->envelope.encapsulated = true;
	view->envelope.has_srh = false;
	view->envelope.outer_dest = *outer_dest;
	view->hop[plane->index] = *outer_dest;
	mrc_neighbour_find_gateway(plane, outer_dest, &view->hop[plane->index]);
}

static bool send_probe(struct mrc_survey *survey, struct mrc_net *net, unsigned int index)
{
	struct mrc_survey_probe *probe = &survey->probes[index];
	const struct mrc_plane *plane = rcu_dereference(net->planes[mrc_path_plane(probe->path)]);
	struct mrc_header header = {
		.psn = FIRST_ID + ID_STEP * index,
		.has_timestamp = true,
		.private_timestamp = true,
		.timestamp = survey->tag,
	};
	struct mrc_view view;

	if (!plane || mrc_plane_state(plane) == MRC_PLANE_DOWN)
		return false;
	mrc_view_init(&view, net, &survey->ends.local, &survey->ends.remote, BIT(plane->index));
	if (probe->has_outer_dest)
		steer(&view, plane, &probe->outer_dest);
	WRITE_ONCE(probe->sent_ns, ktime_get_ns());
	return mrc_endpoint_probe(&view, probe->path, &header, probe->full_size ? U32_MAX : 0);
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
	err = xa_alloc_cyclic(&surveys, &survey->tag, survey, XA_LIMIT(1, U16_MAX), &next_tag,
			      GFP_KERNEL);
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
