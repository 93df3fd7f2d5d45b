// SPDX-License-Identifier: GPL-2.0
#include "control/dump.h"
#include "control/family.h"

int mrc_dump_begin(struct mrc_dump *dump)
{
	const struct nlmsghdr *request = dump->callback->nlh;
	const struct genlmsghdr *command = nlmsg_data(request);

	dump->header = genlmsg_put(dump->message, NETLINK_CB(dump->callback->skb).portid,
				   request->nlmsg_seq, &mrc_family, NLM_F_MULTI, command->cmd);
	if (!dump->header)
		return -EMSGSIZE;
	return nla_put_string(dump->message, MRC_A_DEV_NAME, dump->device->net.netdev->name);
}

bool mrc_dump_end(struct mrc_dump *dump, bool overflowed)
{
	if (overflowed)
		genlmsg_cancel(dump->message, dump->header);
	else
		genlmsg_end(dump->message, dump->header);
	return !overflowed;
}

/* In order of ifindex, so that devices which come and go do not disturb a dump. */
static struct mrc_device *first_from(struct net *namespace, int ifindex, struct mrc_device *only)
{
	struct net_device *netdev, *first = NULL;

	if (only)
		return only->net.netdev->ifindex >= ifindex ? only : NULL;
	for_each_netdev(namespace, netdev)
		if (mrc_net_of(netdev) && netdev->ifindex >= ifindex &&
		    (!first || netdev->ifindex < first->ifindex))
			first = netdev;
	return first ? mrc_device_of(mrc_net_of(first)) : NULL;
}

static int walk(struct mrc_dump *dump, mrc_lister *list)
{
	const struct nlattr *name = mrc_dump_attributes(dump->callback)[MRC_A_DEV_NAME];
	struct net *namespace = sock_net(dump->callback->skb->sk);
	struct mrc_dump_cursor *cursor = dump->cursor;
	struct mrc_device *only = NULL;

	if (name)
		only = mrc_device_find(namespace, name, dump->callback->extack);
	if (IS_ERR(only))
		return PTR_ERR(only);
	while ((dump->device = first_from(namespace, cursor->ifindex, only))) {
		int ifindex = dump->device->net.netdev->ifindex;

		if (ifindex != cursor->ifindex)
			*cursor = (struct mrc_dump_cursor){ .ifindex = ifindex };
		if (!list(dump))
			return dump->error ?: (int)dump->message->len ?: -EMSGSIZE;
		if (ifindex == INT_MAX)
			break;
		*cursor = (struct mrc_dump_cursor){ .ifindex = ifindex + 1 };
	}
	return 0;
}

int mrc_dump_devices(struct sk_buff *message, struct netlink_callback *callback, mrc_lister *list)
{
	struct mrc_dump dump = {
		.message = message,
		.callback = callback,
		.cursor = (struct mrc_dump_cursor *)callback->ctx,
	};
	int result;

	BUILD_BUG_ON(sizeof(*dump.cursor) > sizeof(callback->ctx));
	rtnl_lock();
	result = walk(&dump, list);
	rtnl_unlock();
	return result;
}
