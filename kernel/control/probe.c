// SPDX-License-Identifier: GPL-2.0
#include "control/attributes.h"
#include "control/device.h"
#include "control/family.h"
#include "control/probe.h"
#include "peer/survey.h"

const struct nla_policy mrc_probe_policy[MRC_A_PROBE_PORT_MASK + 1] = {
	[MRC_A_PLANE_INDEX]	= NLA_POLICY_MAX(NLA_U32, MRC_MAX_PLANES - 1),
	[MRC_A_PATH_SLOT]	= NLA_POLICY_MAX(NLA_U32, MRC_MAX_PATHS - 1),
	[MRC_A_PATH_SRV6]	= NLA_POLICY_EXACT_LEN(sizeof(union mrc_address)),
	[MRC_A_PROBE_FULL_SIZE]	= { .type = NLA_FLAG },
	[MRC_A_PEER_ADDRESS]	= NLA_POLICY_EXACT_LEN(sizeof(union mrc_address)),
	[MRC_A_PROFILE_MODE]	= NLA_POLICY_RANGE(NLA_U8, MRC_MODE_STRUCTURED, MRC_MODE_UDP),
	[MRC_A_EV]		= NLA_POLICY_EXACT_LEN(sizeof(struct mrc_ev)),
	[MRC_A_PROBE_ID]	= { .type = NLA_U16 },
	[MRC_A_PROBE_PORT_MASK]	= { .type = NLA_U32 },
};

static void read_ev(struct mrc_survey_probe *probe, const struct nlattr *nest)
{
	const struct nlattr *outer_dest = nla_find_nested(nest, MRC_A_PATH_SRV6);
	const struct nlattr *format = nla_find_nested(nest, MRC_A_PROFILE_MODE);
	const struct nlattr *ev = nla_find_nested(nest, MRC_A_EV);

	if (ev && format) {
		nla_memcpy(probe->ev, ev, sizeof(probe->ev));
		probe->format = nla_get_u8(format);
	} else if (outer_dest) {
		nla_memcpy(probe->ev, outer_dest, sizeof(probe->ev));
		probe->format = MRC_MODE_SRV6;
	}
}

static int read_probe(struct mrc_survey *survey, const struct nlattr *nest, struct genl_info *info)
{
	const struct nlattr *port_mask = nla_find_nested(nest, MRC_A_PROBE_PORT_MASK);
	const struct nlattr *plane = nla_find_nested(nest, MRC_A_PLANE_INDEX);
	const struct nlattr *peer = nla_find_nested(nest, MRC_A_PEER_ADDRESS);
	const struct nlattr *slot = nla_find_nested(nest, MRC_A_PATH_SLOT);
	const struct nlattr *id = nla_find_nested(nest, MRC_A_PROBE_ID);
	struct mrc_survey_probe *probe;

	if (!plane || !slot || survey->count == MRC_MAX_PROBES) {
		GENL_SET_ERR_MSG(info, "give at most 256 probes, each with a plane and a slot");
		return -EINVAL;
	}
	probe = &survey->probes[survey->count];
	probe->peer = mrc_nla_get_address(peer ?: info->attrs[MRC_A_PEER_ADDRESS]);
	probe->id = id ? nla_get_u16(id) : MRC_SURVEY_FIRST_ID + survey->count;
	probe->path = mrc_path_id(nla_get_u32(plane), nla_get_u32(slot));
	probe->full_size = nla_find_nested(nest, MRC_A_PROBE_FULL_SIZE);
	probe->request.op = port_mask ? MRC_ENDPOINT_PORT_STATUS : MRC_ENDPOINT_PROBE;
	probe->request.port_mask = port_mask ? nla_get_u32(port_mask) : 0;
	read_ev(probe, nest);
	survey->count++;

	if (mrc_address_is_ipv4(&survey->local) != mrc_address_is_ipv4(&probe->peer))
		GENL_SET_ERR_MSG(info, "a probe's peer is not of the local address's family");
	else if (probe->format != MRC_MODE_SRV6 && mrc_address_equal(&survey->local, &probe->peer))
		GENL_SET_ERR_MSG(info, "a probe to the local address needs an outer destination");
	else
		return 0;
	return -EINVAL;
}

static int read_origin(struct mrc_survey *survey, struct genl_info *info)
{
	const struct nlattr *dscp = info->attrs[MRC_A_DEV_DSCP_DATA];
	struct mrc_peer_key ends = {};
	struct mrc_device *device;
	int err;

	survey->namespace = genl_info_net(info);
	rtnl_lock();
	device = mrc_device_find(survey->namespace, info->attrs[MRC_A_DEV_NAME], info->extack);
	err = PTR_ERR_OR_ZERO(device);
	if (!err) {
		survey->ifindex = device->net.netdev->ifindex;
		/* By default in the data class, so that they meet what data would. */
		survey->dscp = dscp ? nla_get_u32(dscp) : device->net.settings.dscp_data;
		err = mrc_read_ends(&ends, &device->net, info->attrs, info->extack);
		survey->local = ends.local;
	}
	rtnl_unlock();
	return err;
}

static int read_survey(struct mrc_survey *survey, struct genl_info *info)
{
	const struct nlattr *attribute;
	int err, left;

	if (GENL_REQ_ATTR_CHECK(info, MRC_A_PROBE_WAIT_US) ||
	    GENL_REQ_ATTR_CHECK(info, MRC_A_PROBE))
		return -EINVAL;
	err = read_origin(survey, info);
	nlmsg_for_each_attr(attribute, info->nlhdr, GENL_HDRLEN, left)
		if (!err && nla_type(attribute) == MRC_A_PROBE)
			err = read_probe(survey, attribute, info);
	return err;
}

static int reply(const struct mrc_survey *survey, struct genl_info *info)
{
	size_t rtts_size = survey->count * sizeof(*survey->rtts_ns);
	size_t times_size = survey->count * sizeof(*survey->sent_ns);
	struct sk_buff *message;
	void *header;

	message = genlmsg_new(nla_total_size(IFNAMSIZ) + nla_total_size(rtts_size) +
			      nla_total_size(times_size) + nla_total_size(survey->count),
			      GFP_KERNEL);
	if (!message)
		return -ENOMEM;
	header = genlmsg_put_reply(message, info, &mrc_family, 0, MRC_CMD_PROBE);
	if (!header ||
	    nla_put_string(message, MRC_A_DEV_NAME, nla_data(info->attrs[MRC_A_DEV_NAME])) ||
	    nla_put(message, MRC_A_PROBE_RTTS, rtts_size, survey->rtts_ns) ||
	    nla_put(message, MRC_A_PROBE_SENT_NS, times_size, survey->sent_ns) ||
	    nla_put(message, MRC_A_PROBE_PLANES, survey->count, survey->planes)) {
		nlmsg_free(message);
		return -EMSGSIZE;
	}
	genlmsg_end(message, header);
	return genlmsg_reply(message, info);
}

int mrc_cmd_probe(struct sk_buff *request, struct genl_info *info)
{
	struct mrc_survey *survey = kvzalloc(sizeof(*survey), GFP_KERNEL);
	int err;

	if (!survey)
		return -ENOMEM;
	err = read_survey(survey, info);
	if (!err)
		err = mrc_survey_run(survey, nla_get_u32(info->attrs[MRC_A_PROBE_WAIT_US]));
	if (!err)
		err = reply(survey, info);
	kvfree_rcu(survey, rcu);
	return err;
}
