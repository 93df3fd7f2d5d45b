// SPDX-License-Identifier: GPL-2.0
#include "control/attributes.h"
#include "control/changes.h"
#include "control/lifetime.h"
#include "control/ports.h"
#include "control/settings.h"
#include "fabric/routes.h"

static struct mrc_net *net_of(const struct genl_info *info)
{
	struct mrc_device *device = info->user_ptr[0];

	return &device->net;
}

int mrc_cmd_dev_new(struct sk_buff *request, struct genl_info *info)
{
	struct mrc_settings settings = mrc_default_settings;

	if (GENL_REQ_ATTR_CHECK(info, MRC_A_DEV_NAME))
		return -EINVAL;
	mrc_settings_read(&settings, info->attrs);
	return mrc_device_create(genl_info_net(info), nla_data(info->attrs[MRC_A_DEV_NAME]),
				 &settings, info->extack);
}

int mrc_cmd_dev_del(struct sk_buff *request, struct genl_info *info)
{
	return mrc_device_delete(genl_info_net(info), info->attrs[MRC_A_DEV_NAME], info->extack);
}

int mrc_cmd_dev_set(struct sk_buff *request, struct genl_info *info)
{
	mrc_settings_read(&net_of(info)->settings, info->attrs);
	mrc_net_changed(net_of(info));
	if (info->attrs[MRC_A_DEV_UDP_PORT])
		mrc_ports_review(net_of(info));
	return 0;
}

static struct net_device *find_port(struct genl_info *info)
{
	struct net_device *port;

	if (GENL_REQ_ATTR_CHECK(info, MRC_A_PORT_NAME))
		return ERR_PTR(-EINVAL);
	port = __dev_get_by_name(genl_info_net(info), nla_data(info->attrs[MRC_A_PORT_NAME]));
	if (port)
		return port;
	GENL_SET_ERR_MSG(info, "no such port in this network namespace: see 'ip link'");
	return ERR_PTR(-ENODEV);
}

static struct mrc_plane *find_plane(struct genl_info *info)
{
	const struct nlattr *name = info->attrs[MRC_A_PORT_NAME];
	struct mrc_plane *plane = name ? mrc_port_find_missing(net_of(info), nla_data(name)) : NULL;
	struct net_device *port;

	if (plane)
		return plane;
	port = find_port(info);
	if (IS_ERR(port))
		return ERR_CAST(port);
	plane = mrc_plane_of(port);
	if (plane && plane->net == net_of(info))
		return plane;
	GENL_SET_ERR_MSG(info, "the port is not a plane of this device");
	return ERR_PTR(-ENOENT);
}

/* Returns NULL if the request chooses none. The caller frees the mask. */
static struct cpumask *chosen_cpus(struct genl_info *info)
{
	const struct nlattr *attribute = info->attrs[MRC_A_PLANE_CPUS];
	struct cpumask *cpus;
	int err;

	if (!attribute || !nla_len(attribute))
		return NULL;
	cpus = kzalloc(cpumask_size(), GFP_KERNEL);
	err = cpus ? mrc_read_cpus(cpus, attribute, info->extack) : -ENOMEM;
	if (!err)
		return cpus;
	kfree(cpus);
	return ERR_PTR(err);
}

static int add_plane(struct genl_info *info, const struct cpumask *cpus)
{
	const struct nlattr *index = info->attrs[MRC_A_PLANE_INDEX];
	const struct nlattr *hop = info->attrs[MRC_A_PLANE_VIA];
	struct net_device *port = find_port(info);
	union mrc_address via;
	int err;

	if (IS_ERR(port))
		return PTR_ERR(port);
	if (hop) {
		via = mrc_nla_get_address(hop);
		if (!mrc_address_is_unicast(&via)) {
			GENL_SET_ERR_MSG(info, "the next hop must be a unicast address");
			return -EINVAL;
		}
	}
	err = mrc_port_attach(net_of(info), port, index ? (int)nla_get_u32(index) : -1,
			      hop ? &via : NULL, info->extack);
	if (err || !cpus)
		return err;
	err = mrc_plane_cpus_set(&mrc_plane_of(port)->cpus, port, cpus);
	if (err)
		mrc_port_detach(mrc_plane_of(port));
	return err;
}

int mrc_cmd_plane_new(struct sk_buff *request, struct genl_info *info)
{
	struct cpumask *cpus = chosen_cpus(info);
	int err;

	if (IS_ERR(cpus))
		return PTR_ERR(cpus);
	err = add_plane(info, cpus);
	kfree(cpus);
	return err;
}

int mrc_cmd_plane_del(struct sk_buff *request, struct genl_info *info)
{
	struct mrc_plane *plane = find_plane(info);

	if (IS_ERR(plane))
		return PTR_ERR(plane);
	mrc_port_detach(plane);
	return 0;
}

/* Isolated CPUs may be chosen, because only the host's administrator may send the request. */
static int set_cpus(struct mrc_plane *plane, struct genl_info *info)
{
	struct cpumask *cpus = chosen_cpus(info);
	int err;

	if (IS_ERR(cpus))
		return PTR_ERR(cpus);
	err = mrc_plane_cpus_set(&plane->cpus, plane->port, cpus);
	kfree(cpus);
	return err;
}

int mrc_cmd_plane_set(struct sk_buff *request, struct genl_info *info)
{
	struct mrc_plane *plane = find_plane(info);
	int err;

	if (IS_ERR(plane))
		return PTR_ERR(plane);
	err = info->attrs[MRC_A_PLANE_CPUS] ? set_cpus(plane, info) : 0;
	if (!err && info->attrs[MRC_A_PLANE_DRAINED])
		mrc_port_set_drained(plane, nla_get_u8(info->attrs[MRC_A_PLANE_DRAINED]));
	return err;
}

static union mrc_address bits_or_none(const struct nlattr *attribute)
{
	return attribute ? mrc_nla_get_address(attribute) : (union mrc_address){};
}

/* The attributes of the masks follow that of the @base. */
static struct mrc_usid_template read_template(const struct genl_info *info, int base)
{
	const struct nlattr *uplinks = info->attrs[MRC_A_ROUTE_UPLINKS];

	if (!info->attrs[base])
		return (struct mrc_usid_template){};
	return (struct mrc_usid_template){
		.base = bits_or_none(info->attrs[base]),
		.plane_mask = bits_or_none(info->attrs[base + 1]),
		.uplink_mask = bits_or_none(info->attrs[base + 2]),
		.host_mask = bits_or_none(info->attrs[base + 3]),
		.uplinks = uplinks ? nla_get_u32(uplinks) : 1,
	};
}

int mrc_cmd_route_new(struct sk_buff *request, struct genl_info *info)
{
	struct mrc_usid_template usid = read_template(info, MRC_A_ROUTE_BASE);
	struct mrc_usid_template srh = read_template(info, MRC_A_ROUTE_SRH_BASE);
	struct mrc_prefix prefix;

	if (info->attrs[MRC_A_ROUTE_ROCE])
		return mrc_read_prefix(&prefix, info) ?:
		       mrc_route_add_roce(net_of(info), &prefix, info->extack);
	if (GENL_REQ_ATTR_CHECK(info, MRC_A_ROUTE_BASE))
		return -EINVAL;
	return mrc_read_prefix(&prefix, info) ?:
	       mrc_route_add(net_of(info), &prefix, &usid, &srh, info->extack);
}

int mrc_cmd_route_del(struct sk_buff *request, struct genl_info *info)
{
	struct mrc_prefix prefix;

	return mrc_read_prefix(&prefix, info) ?:
	       mrc_route_remove(net_of(info), &prefix, info->extack);
}
