// SPDX-License-Identifier: GPL-2.0
#include "control/changes.h"
#include "control/denials.h"
#include "control/device.h"
#include "control/events.h"
#include "control/listings.h"
#include "control/netlink.h"
#include "control/probe.h"
#include "control/profiles.h"
#include "proto/paths.h"
#include "proto/usid.h"

#define MAX_DSCP	63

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

static struct netlink_range_validation udp_ports = { .min = 1, .max = U16_MAX };
static struct netlink_range_validation round_trips_us = { .max = USEC_PER_SEC };
static struct netlink_range_validation probe_waits_us = { .max = MRC_MAX_PROBE_WAIT_US };

static const struct nla_policy policy[__MRC_A_COUNT] = {
	[MRC_A_DEV_NAME]		= NAME_POLICY,
	[MRC_A_DEV_UDP_PORT]		= NLA_POLICY_FULL_RANGE(NLA_U32, &udp_ports),
	[MRC_A_DEV_BURST]		= NLA_POLICY_RANGE(NLA_U32, 1, MRC_MAX_BURST),
	[MRC_A_DEV_PATHS]		= NLA_POLICY_RANGE(NLA_U32, 1, MRC_MAX_PATHS),
	[MRC_A_DEV_BASE_RTT_US]		= NLA_POLICY_FULL_RANGE(NLA_U32, &round_trips_us),
	[MRC_A_DEV_DSCP_DATA]		= NLA_POLICY_MAX(NLA_U32, MAX_DSCP),
	[MRC_A_DEV_DSCP_RESEND]		= NLA_POLICY_MAX(NLA_U32, MAX_DSCP),
	[MRC_A_DEV_DSCP_CONTROL]	= NLA_POLICY_MAX(NLA_U32, MAX_DSCP),
	[MRC_A_DEV_DSCP_TRIMMED]	= NLA_POLICY_MAX(NLA_U32, MAX_DSCP),
	[MRC_A_DEV_DSCP_TRIMMED_LAST_HOP] = NLA_POLICY_MAX(NLA_U32, MAX_DSCP),
	[MRC_A_DEV_TIMESTAMPS]		= NLA_POLICY_MAX(NLA_U32, 1),
	[MRC_A_DEV_QUICK_ADAPT]		= NLA_POLICY_MAX(NLA_U32, 1),
	[MRC_A_DEV_LINE_RATE_MBPS]	= { .type = NLA_U32 },
	[MRC_A_DEV_TARGET_DELAY_US]	= NLA_POLICY_FULL_RANGE(NLA_U32, &round_trips_us),
	[MRC_A_DEV_MAX_WINDOW]		= { .type = NLA_U32 },
	[MRC_A_DEV_FAIR_INCREASE]	= { .type = NLA_U32 },
	[MRC_A_DEV_ETA]			= { .type = NLA_U32 },
	[MRC_A_DEV_ADJUST_BYTES]	= { .type = NLA_U32 },
	[MRC_A_DEV_ADJUST_PERIOD_US]	= NLA_POLICY_FULL_RANGE(NLA_U32, &round_trips_us),
	[MRC_A_DEV_FAST_SCALE]		= NLA_POLICY_MAX(NLA_U32, 8000),
	[MRC_A_DEV_GAMMA]		= NLA_POLICY_MAX(NLA_U32, 1000),
	[MRC_A_DEV_MIN_DECREASE_FACTOR]	= NLA_POLICY_MAX(NLA_U32, 1000),
	[MRC_A_DEV_ADAPT_GATE]		= NLA_POLICY_MAX(NLA_U32, 31),
	[MRC_A_DEV_ADAPT_DELAY_US]	= NLA_POLICY_FULL_RANGE(NLA_U32, &round_trips_us),
	[MRC_A_PORT_NAME]		= NAME_POLICY,
	[MRC_A_PLANE_INDEX]		= NLA_POLICY_MAX(NLA_U32, MRC_MAX_PLANES - 1),
	[MRC_A_PLANE_VIA]		= ADDRESS_POLICY,
	[MRC_A_PLANE_DRAINED]		= NLA_POLICY_MAX(NLA_U8, 1),
	[MRC_A_ROUTE_PREFIX]		= ADDRESS_POLICY,
	[MRC_A_ROUTE_PREFIX_LEN]	= NLA_POLICY_MAX(NLA_U8, 128),
	[MRC_A_ROUTE_BASE]		= BITS_POLICY,
	[MRC_A_ROUTE_PLANE_MASK]	= BITS_POLICY,
	[MRC_A_ROUTE_UPLINK_MASK]	= BITS_POLICY,
	[MRC_A_ROUTE_HOST_MASK]		= BITS_POLICY,
	[MRC_A_ROUTE_UPLINKS]		= NLA_POLICY_RANGE(NLA_U32, 1, MRC_MAX_UPLINKS),
	[MRC_A_ROUTE_SRH_BASE]		= BITS_POLICY,
	[MRC_A_ROUTE_SRH_PLANE_MASK]	= BITS_POLICY,
	[MRC_A_ROUTE_SRH_UPLINK_MASK]	= BITS_POLICY,
	[MRC_A_ROUTE_SRH_HOST_MASK]	= BITS_POLICY,
	[MRC_A_LOCAL_ADDRESS]		= ADDRESS_POLICY,
	[MRC_A_PEER_ADDRESS]		= ADDRESS_POLICY,
	[MRC_A_PATH_SLOT]		= NLA_POLICY_MAX(NLA_U32, MRC_MAX_PATHS - 1),
	[MRC_A_PATH_UPLINK]		= NLA_POLICY_MAX(NLA_U32, MRC_MAX_UPLINKS - 1),
	[MRC_A_PROBE]			= NLA_POLICY_NESTED(mrc_probe_policy),
	[MRC_A_PROBE_WAIT_US]		= NLA_POLICY_FULL_RANGE(NLA_U32, &probe_waits_us),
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
	CHANGE(MRC_CMD_DEV_DEL, mrc_cmd_dev_del),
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

static const struct genl_multicast_group groups[] = { { .name = MRC_GENL_EVENTS } };

struct genl_family mrc_family __ro_after_init = {
	.name = MRC_GENL_NAME,
	.version = MRC_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	/* Adding or removing a device waits for the RDMA core, and must not hold up others. */
	.parallel_ops = true,
	.maxattr = __MRC_A_COUNT - 1,
	.policy = policy,
	.pre_doit = lock_device,
	.post_doit = unlock_device,
	.small_ops = commands,
	.n_small_ops = ARRAY_SIZE(commands),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};
