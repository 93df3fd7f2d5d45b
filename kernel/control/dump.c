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
	return nla_put_string(dump->message, MRC_A_DEV_NAME, dump->link->name);
}

bool mrc_dump_end(struct mrc_dump *dump, bool overflowed)
{
	if (overflowed)
		genlmsg_cancel(dump->message, dump->header);
	else
		genlmsg_end(dump->message, dump->header);
	return !overflowed;
}

/* The device that @link stands for. Beside its device, a pod's link would only repeat it. */
static struct mrc_net *net_of_link(struct net_device *link)
{
	struct mrc_net *net;

	rcu_read_lock();
	net = mrc_net_beneath(link);
	rcu_read_unlock();
	return net && !net_eq(dev_net(link), dev_net(net->netdev)) ? net : mrc_net_of(link);
}

bool mrc_dump_shows(const struct mrc_dump *dump, const union mrc_address *local)
{
	return !mrc_dump_is_for_pod(dump) || mrc_net_link_of(&dump->device->net, local) == dump->link;
}

/* In order of ifindex, so that devices which come and go do not disturb a dump. */
static struct net_device *first_from(struct net *namespace, int ifindex, struct net_device *only)
{
	struct net_device *link, *first = NULL;

	if (only)
		return only->ifindex >= ifindex ? only : NULL;
	for_each_netdev(namespace, link)
		if (link->ifindex >= ifindex && (!first || link->ifindex < first->ifindex) &&
		    net_of_link(link))
			first = link;
	return first;
}

static int walk(struct mrc_dump *dump, mrc_lister *list, enum mrc_audience audience)
{
	const struct nlattr *name = mrc_dump_attributes(dump->callback)[MRC_A_DEV_NAME];
	struct net *namespace = sock_net(dump->callback->skb->sk);
	struct mrc_dump_cursor *cursor = dump->cursor;
	struct net_device *only = name ? __dev_get_by_name(namespace, nla_data(name)) : NULL;

	if (name && (!only || !net_of_link(only)))
		return PTR_ERR(mrc_device_find(namespace, name, dump->callback->extack));
	while ((dump->link = first_from(namespace, cursor->ifindex, only))) {
		int ifindex = dump->link->ifindex;

		dump->device = mrc_device_of(net_of_link(dump->link));
		if (ifindex != cursor->ifindex)
			*cursor = (struct mrc_dump_cursor){ .ifindex = ifindex };
		if ((audience == MRC_FOR_PODS_TOO || !mrc_dump_is_for_pod(dump)) && !list(dump))
			return dump->error ?: (int)dump->message->len ?: -EMSGSIZE;
		if (ifindex == INT_MAX)
			break;
		*cursor = (struct mrc_dump_cursor){ .ifindex = ifindex + 1 };
	}
	return 0;
}

int mrc_dump_devices(struct sk_buff *message, struct netlink_callback *callback, mrc_lister *list,
		     enum mrc_audience audience)
{
	struct mrc_dump dump = {
		.message = message,
		.callback = callback,
		.cursor = (struct mrc_dump_cursor *)callback->ctx,
	};
	int result;

	BUILD_BUG_ON(sizeof(*dump.cursor) > sizeof(callback->ctx));
	rtnl_lock();
	result = walk(&dump, list, audience);
	rtnl_unlock();
	return result;
}
