// SPDX-License-Identifier: GPL-2.0
#include "control/attributes.h"
#include "control/denials.h"
#include "control/dump.h"
#include "fabric/denial.h"

static int number_or_any(const struct nlattr *attribute)
{
	return attribute ? nla_get_u32(attribute) : MRC_ANY;
}

static int read_selector(struct mrc_path_selector *paths, struct genl_info *info)
{
	*paths = (struct mrc_path_selector){
		.has_peers = info->attrs[MRC_A_ROUTE_PREFIX],
		.plane = number_or_any(info->attrs[MRC_A_PLANE_INDEX]),
		.uplink = number_or_any(info->attrs[MRC_A_PATH_UPLINK]),
		.slot = number_or_any(info->attrs[MRC_A_PATH_SLOT]),
	};
	if (paths->has_peers)
		return mrc_read_prefix(&paths->peers, info);
	if (paths->plane != MRC_ANY || paths->uplink != MRC_ANY || paths->slot != MRC_ANY)
		return 0;
	GENL_SET_ERR_MSG(info, "a denial must name peers, a plane, an uplink or a slot");
	return -EINVAL;
}

int mrc_cmd_denial_new(struct sk_buff *request, struct genl_info *info)
{
	struct mrc_device *device = info->user_ptr[0];
	struct mrc_path_selector paths;

	return read_selector(&paths, info) ?: mrc_denial_add(&device->net, &paths, info->extack);
}

int mrc_cmd_denial_del(struct sk_buff *request, struct genl_info *info)
{
	struct mrc_device *device = info->user_ptr[0];
	struct mrc_path_selector paths;

	return read_selector(&paths, info) ?: mrc_denial_remove(&device->net, &paths, info->extack);
}

static bool list_denial(struct mrc_dump *dump, const struct mrc_path_selector *paths)
{
	struct sk_buff *message = dump->message;
	bool overflowed;

	overflowed = mrc_dump_begin(dump) ||
		     (paths->has_peers && mrc_nla_put_prefix(message, &paths->peers)) ||
		     mrc_nla_put_if_any(message, MRC_A_PLANE_INDEX, paths->plane) ||
		     mrc_nla_put_if_any(message, MRC_A_PATH_UPLINK, paths->uplink) ||
		     mrc_nla_put_if_any(message, MRC_A_PATH_SLOT, paths->slot);
	return mrc_dump_end(dump, overflowed);
}

/* Ids rise along the list, so one that goes during a dump does not shift the others. */
static bool list_denials(struct mrc_dump *dump)
{
	const struct mrc_denial *denial;

	list_for_each_entry(denial, &dump->device->net.denials, node) {
		if (denial->id < dump->cursor->index)
			continue;
		dump->cursor->index = denial->id;
		if (!list_denial(dump, &denial->paths))
			return false;
	}
	return true;
}

int mrc_cmd_denial_get(struct sk_buff *message, struct netlink_callback *callback)
{
	return mrc_dump_devices(message, callback, list_denials, MRC_FOR_HOST);
}
