// SPDX-License-Identifier: GPL-2.0
#include "control/changes.h"
#include "control/denials.h"
#include "control/device.h"
#include "control/events.h"
#include "control/family.h"
#include "control/listings.h"
#include "control/netlink.h"
#include "control/probe.h"
#include "control/profiles.h"
#include "frame/frame.h"
#include "proto/paths.h"
#include "proto/usid.h"

static int check_address(const struct nlattr *attribute, struct netlink_ext_ack *extack)
{
	if (nla_len(attribute) == sizeof(__be32) || nla_len(attribute) == sizeof(struct in6_addr))
		return 0;
	NL_SET_ERR_MSG_ATTR(extack, attribute, "an address must be 4 or 16 bytes");
	return -EINVAL;
}

#define NAME_POLICY	{ .type = NLA_NUL_STRING, .len = IFNAMSIZ - 1 }
#define ADDRESS_POLICY	NLA_POLICY_VALIDATE_FN(NLA_BINARY, check_address)
#define BITS_POLICY	NLA_POLICY_EXACT_LEN(sizeof(union mrc_address))
#define RANGE_POLICY(least, most) \
	NLA_POLICY_FULL_RANGE(NLA_U32, (&(struct netlink_range_validation){ least, most }))

static const struct nla_policy policy[__MRC_A_COUNT] = {
#define MRC_SETTING(attribute, member, least, most, initial) \
	[attribute] = RANGE_POLICY(least, most),
#define MRC_CC_SETTING(attribute, member, most, unit) \
	[attribute] = RANGE_POLICY(0, most),
#include "fabric/setting_table.h"
	[MRC_A_DEV_NAME]		= NAME_POLICY,
	[MRC_A_PORT_NAME]		= NAME_POLICY,
	[MRC_A_PLANE_INDEX]		= NLA_POLICY_MAX(NLA_U32, MRC_MAX_PLANES - 1),
	[MRC_A_PLANE_VIA]		= ADDRESS_POLICY,
	[MRC_A_PLANE_DRAINED]		= NLA_POLICY_MAX(NLA_U8, 1),
	[MRC_A_PLANE_CPUS]		= { .type = NLA_BINARY },
	[MRC_A_ROUTE_PREFIX]		= ADDRESS_POLICY,
	[MRC_A_ROUTE_PREFIX_LEN]	= NLA_POLICY_MAX(NLA_U8, 128),
	[MRC_A_ROUTE_BASE]		= BITS_POLICY,
	[MRC_A_ROUTE_PLANE_MASK]	= BITS_POLICY,
	[MRC_A_ROUTE_UPLINK_MASK]	= BITS_POLICY,
	[MRC_A_ROUTE_HOST_MASK]		= BITS_POLICY,
	[MRC_A_ROUTE_UPLINKS]		= NLA_POLICY_RANGE(NLA_U32, 1, MRC_MAX_UPLINKS),
	[MRC_A_ROUTE_ROCE]		= { .type = NLA_FLAG },
	[MRC_A_ROUTE_SRH_BASE]		= BITS_POLICY,
	[MRC_A_ROUTE_SRH_PLANE_MASK]	= BITS_POLICY,
	[MRC_A_ROUTE_SRH_UPLINK_MASK]	= BITS_POLICY,
	[MRC_A_ROUTE_SRH_HOST_MASK]	= BITS_POLICY,
	[MRC_A_LOCAL_ADDRESS]		= ADDRESS_POLICY,
	[MRC_A_PEER_ADDRESS]		= ADDRESS_POLICY,
	[MRC_A_PATH_SLOT]		= NLA_POLICY_MAX(NLA_U32, MRC_MAX_PATHS - 1),
	[MRC_A_PATH_UPLINK]		= NLA_POLICY_MAX(NLA_U32, MRC_MAX_UPLINKS - 1),
	[MRC_A_PROBE]			= NLA_POLICY_NESTED(mrc_probe_policy),
	[MRC_A_PROBE_WAIT_US]		= RANGE_POLICY(0, MRC_MAX_PROBE_WAIT_US),
	[MRC_A_PROFILE_KIND]		= NLA_POLICY_MAX(NLA_U8, MRC_PROFILE_KINDS - 1),
	[MRC_A_PROFILE_ID]		= { .type = NLA_U64 },
	[MRC_A_PROFILE_STATE]		= NLA_POLICY_MAX(NLA_U8, MRC_PROFILE_ONLINE),
	[MRC_A_PROFILE_EXPECTED_STATE]	= NLA_POLICY_MAX(NLA_U8, MRC_PROFILE_ONLINE),
	[MRC_A_PROFILE_MODE]		= { .type = NLA_U8 },
	[MRC_A_PROFILE_WIDTHS]		= { .type = NLA_BINARY },
	[MRC_A_PROFILE_CC]		= NLA_POLICY_EXACT_LEN(sizeof(struct mrc_cc_config)),
	[MRC_A_PROFILE_FORMAT_ID]	= { .type = NLA_U64 },
	[MRC_A_PROFILE_EV_COUNT]	= { .type = NLA_U32 },
	[MRC_A_PROFILE_MIN_ACTIVE]	= { .type = NLA_U32 },
	[MRC_A_PROFILE_EVENTS]		= { .type = NLA_U32 },
	[MRC_A_PROFILE_FIELDS]		= { .type = NLA_BINARY },
	[MRC_A_PROFILE_EDITS]		= { .type = NLA_BINARY },
};

/* In a command's internal_flags. */
#define ON_DEVICE	BIT(0)

static int lock_device(const struct mrc_genl_op *command, struct sk_buff *request,
		       struct genl_info *info)
{
	if (!(command->internal_flags & ON_DEVICE))
		return 0;
	rtnl_lock();
	info->user_ptr[0] = mrc_device_find(genl_info_net(info), info->attrs[MRC_A_DEV_NAME],
					    info->extack);
	if (IS_ERR(info->user_ptr[0]))
		rtnl_unlock();
	return PTR_ERR_OR_ZERO(info->user_ptr[0]);
}

static void unlock_device(const struct mrc_genl_op *command, struct sk_buff *request,
			  struct genl_info *info)
{
	if (command->internal_flags & ON_DEVICE)
		rtnl_unlock();
}

#define CHANGE(command, handler) \
	{ .cmd = command, .doit = handler, .flags = GENL_ADMIN_PERM, .internal_flags = ON_DEVICE }

static const struct genl_small_ops commands[] = {
	{ .cmd = MRC_CMD_DEV_NEW, .doit = mrc_cmd_dev_new, .flags = GENL_ADMIN_PERM },
	{ .cmd = MRC_CMD_DEV_DEL, .doit = mrc_cmd_dev_del, .flags = GENL_ADMIN_PERM },
	CHANGE(MRC_CMD_DEV_SET, mrc_cmd_dev_set),
	CHANGE(MRC_CMD_PLANE_NEW, mrc_cmd_plane_new),
	CHANGE(MRC_CMD_PLANE_DEL, mrc_cmd_plane_del),
	CHANGE(MRC_CMD_PLANE_SET, mrc_cmd_plane_set),
	CHANGE(MRC_CMD_ROUTE_NEW, mrc_cmd_route_new),
	CHANGE(MRC_CMD_ROUTE_DEL, mrc_cmd_route_del),
	CHANGE(MRC_CMD_DENIAL_NEW, mrc_cmd_denial_new),
	CHANGE(MRC_CMD_DENIAL_DEL, mrc_cmd_denial_del),
	CHANGE(MRC_CMD_PROFILE_SET, mrc_cmd_profile_set),
	{ .cmd = MRC_CMD_PROBE, .doit = mrc_cmd_probe, .flags = GENL_ADMIN_PERM },
	{ .cmd = MRC_CMD_DEV_GET, .dumpit = mrc_cmd_dev_get },
	{ .cmd = MRC_CMD_PLANE_GET, .dumpit = mrc_cmd_plane_get },
	{ .cmd = MRC_CMD_ROUTE_GET, .dumpit = mrc_cmd_route_get },
	{ .cmd = MRC_CMD_PATH_GET, .dumpit = mrc_cmd_path_get },
	{ .cmd = MRC_CMD_QP_GET, .dumpit = mrc_cmd_qp_get },
	{ .cmd = MRC_CMD_PATH_PREVIEW, .dumpit = mrc_cmd_path_preview },
	{ .cmd = MRC_CMD_DENIAL_GET, .dumpit = mrc_cmd_denial_get },
	{ .cmd = MRC_CMD_EVENT_GET, .dumpit = mrc_cmd_event_get },
	{ .cmd = MRC_CMD_PROFILE_GET, .dumpit = mrc_cmd_profile_get },
};

int __init mrc_netlink_init(void)
{
	mrc_family.policy = policy;
	mrc_family.pre_doit = lock_device;
	mrc_family.post_doit = unlock_device;
	mrc_family.small_ops = commands;
	mrc_family.n_small_ops = ARRAY_SIZE(commands);
	return genl_register_family(&mrc_family);
}

void mrc_netlink_exit(void)
{
	genl_unregister_family(&mrc_family);
}
