// SPDX-License-Identifier: GPL-2.0
#include "control/device.h"
#include "control/netlink.h"
#include "control/probe.h"
#include "net/survey.h"

const struct nla_policy mrc_probe_policy[MRC_A_PROBE_FULL_SIZE + 1] = {
	[MRC_A_PLANE_INDEX]	= NLA_POLICY_MAX(NLA_U32, MRC_MAX_PLANES - 1),
	[MRC_A_PATH_SLOT]	= NLA_POLICY_MAX(NLA_U32, MRC_MAX_PATHS - 1),
	[MRC_A_PATH_SRV6]	= NLA_POLICY_EXACT_LEN(sizeof(union mrc_address)),
	[MRC_A_PROBE_FULL_SIZE]	= { .type = NLA_FLAG },
};

static int read_probe(struct mrc_survey *survey, const struct nlattr *nest, struct genl_info *info)
{
	const struct nlattr *plane = nla_find_nested(nest, MRC_A_PLANE_INDEX);
	const struct nlattr *outer_dest = nla_find_nested(nest, MRC_A_PATH_SRV6);
	const struct nlattr *slot = nla_find_nested(nest, MRC_A_PATH_SLOT);
	struct mrc_survey_probe *probe;

	if (!plane || !slot || survey->count == MRC_MAX_PROBES) {
		GENL_SET_ERR_MSG(info, "give at most 256 probes, each with a plane and a slot");
		return -EINVAL;
	}
	if (!outer_dest && mrc_address_equal(&survey->ends.local, &survey->ends.remote)) {
		GENL_SET_ERR_MSG(info, "a probe to the local address needs an outer destination");
		return -EINVAL;
	}
	probe = &survey->probes[survey->count++];
	probe->path = mrc_path_id(nla_get_u32(plane), nla_get_u32(slot));
	probe->full_size = nla_find_nested(nest, MRC_A_PROBE_FULL_SIZE);
	probe->has_outer_dest = outer_dest;
	if (outer_dest)
		probe->outer_dest = mrc_nla_get_address(outer_dest);
	return 0;
}

static int read_origin(struct mrc_survey *survey, struct genl_info *info)
{
	struct mrc_device *device;
	int err;

	survey->namespace = genl_info_net(info);
	rtnl_lock();
	device = mrc_device_find(survey->namespace, info->attrs[MRC_A_DEV_NAME], info->extack);
	err = PTR_ERR_OR_ZERO(device);
	if (!err) {
		survey->ifindex = device->net.netdev->ifindex;
		err = mrc_read_ends(&survey->ends, &device->net, info->attrs, info->extack);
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
	size_t size = survey->count * sizeof(*survey->rtts_ns);
	struct sk_buff *message;
	void *header;

	message = genlmsg_new(nla_total_size(IFNAMSIZ) + nla_total_size(size), GFP_KERNEL);
	if (!message)
		return -ENOMEM;
	header = genlmsg_put_reply(message, info, &mrc_family, 0, MRC_CMD_PROBE);
	if (!header ||
	    nla_put_string(message, MRC_A_DEV_NAME, nla_data(info->attrs[MRC_A_DEV_NAME])) ||
	    nla_put(message, MRC_A_PROBE_RTTS, size, survey->rtts_ns)) {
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
