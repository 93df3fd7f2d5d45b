// SPDX-License-Identifier: GPL-2.0
#include <linux/pid_namespace.h>

#include "control/attributes.h"
#include "control/dump.h"
#include "control/events.h"
#include "control/family.h"
#include "proto/paths.h"

#define EVENT_MESSAGE_SIZE	256

/* As the current task's namespace numbers it. That is 0 if it is outside, or has ended. */
static u32 visible_pid(u32 global_pid)
{
	u32 pid;

	if (task_active_pid_ns(current) == &init_pid_ns)
		return global_pid;
	rcu_read_lock();
	pid = pid_vnr(find_pid_ns(global_pid, &init_pid_ns));
	rcu_read_unlock();
	return pid;
}

bool mrc_put_qp_story(struct sk_buff *message, const struct mrc_qp_creator *creator,
		      const struct mrc_qp_failure *failure)
{
	u32 pid = visible_pid(creator->pid);

	if ((pid && nla_put_u32(message, MRC_A_QP_PID, pid)) ||
	    (creator->pid && nla_put_string(message, MRC_A_QP_PROCESS, creator->name)))
		return true;
	return failure->cause && (nla_put_u8(message, MRC_A_QP_ERROR, failure->cause) ||
				  nla_put_u8(message, MRC_A_QP_ERROR_STATUS, failure->status) ||
				  nla_put_u32(message, MRC_A_QP_ERROR_WAIT_MS, failure->wait_ms));
}

static bool put_path(struct sk_buff *message, const struct mrc_path_event *path)
{
	return mrc_nla_put_address(message, MRC_A_PEER_ADDRESS, &path->peer) ||
	       nla_put_u32(message, MRC_A_PLANE_INDEX, mrc_path_plane(path->id)) ||
	       nla_put_u32(message, MRC_A_PATH_SLOT, mrc_path_slot(path->id)) ||
	       mrc_nla_put_if_any(message, MRC_A_PATH_UPLINK, path->uplink) ||
	       (path->encapsulated && mrc_nla_put_bits(message, MRC_A_PATH_SRV6, &path->srv6)) ||
	       nla_put_u8(message, MRC_A_PATH_STATE, path->state);
}

static bool put_plane(struct sk_buff *message, const struct mrc_plane_event *plane)
{
	return nla_put_u32(message, MRC_A_PLANE_INDEX, plane->index) ||
	       nla_put_string(message, MRC_A_PORT_NAME, plane->port) ||
	       nla_put_u8(message, MRC_A_PLANE_STATE, plane->state);
}

static bool put_qp(struct sk_buff *message, const struct mrc_qp_event *qp)
{
	return nla_put_u32(message, MRC_A_QP_NUMBER, qp->number) ||
	       (qp->connected && (mrc_nla_put_address(message, MRC_A_PEER_ADDRESS, &qp->peer) ||
				  nla_put_u32(message, MRC_A_QP_PEER_NUMBER, qp->peer_number))) ||
	       mrc_put_qp_story(message, &qp->creator, &qp->failure);
}

static bool put_ev(struct sk_buff *message, const struct mrc_event *event)
{
	return nla_put_u64_64bit(message, MRC_A_PROFILE_ID, event->ev.profile_id, MRC_A_PAD) ||
	       nla_put(message, MRC_A_EV, sizeof(event->ev.ev), &event->ev.ev) ||
	       nla_put_u64_64bit(message, MRC_A_EVENT_EV_NUMBER, event->number_in_kind, MRC_A_PAD);
}

static bool put_event(struct sk_buff *message, const struct mrc_event *event)
{
	return nla_put_u64_64bit(message, MRC_A_EVENT_NUMBER, event->number, MRC_A_PAD) ||
	       nla_put_u64_64bit(message, MRC_A_EVENT_TIME_NS, event->time_ns, MRC_A_PAD) ||
	       nla_put_u8(message, MRC_A_EVENT_KIND, event->kind) ||
	       (event->kind == MRC_EVENT_PATH && put_path(message, &event->path)) ||
	       (event->kind == MRC_EVENT_PLANE && put_plane(message, &event->plane)) ||
	       (event->kind == MRC_EVENT_EV && put_ev(message, event)) ||
	       (event->kind == MRC_EVENT_QP && put_qp(message, &event->qp));
}

/* The cursor holds the number of the last event listed, and of the last to list. */
static bool list_events(struct mrc_dump *dump)
{
	struct mrc_dump_cursor *cursor = dump->cursor;
	struct mrc_net *net = &dump->device->net;
	struct mrc_event event;

	/* Events can come faster than they are read. */
	if (!cursor->subindex)
		cursor->subindex = READ_ONCE(net->history.latest);
	while (mrc_history_next(&net->history, cursor->index, &event) &&
	       event.number <= cursor->subindex) {
		if (!mrc_dump_end(dump, mrc_dump_begin(dump) || put_event(dump->message, &event)))
			return false;
		cursor->index = event.number;
	}
	return true;
}

int mrc_cmd_event_get(struct sk_buff *message, struct netlink_callback *callback)
{
	return mrc_dump_devices(message, callback, list_events, MRC_FOR_HOST);
}

/* A listener sees a failure here as a gap in the numbers. */
void mrc_event_announce(struct mrc_history *history, const struct mrc_event *event)
{
	const struct mrc_net *net = container_of(history, struct mrc_net, history);
	struct net *namespace = dev_net(net->netdev);
	char name[IFNAMSIZ];
	struct sk_buff *message;
	void *header;

	/* Unloading removes the family first, and its group may be another's by now. */
	if (!module_is_live(THIS_MODULE) || !genl_has_listeners(&mrc_family, namespace, 0))
		return;
	message = genlmsg_new(EVENT_MESSAGE_SIZE, GFP_KERNEL);
	if (!message)
		return;
	/* Without RTNL, a rename can garble the name but not lengthen it. */
	strscpy(name, net->netdev->name, sizeof(name));
	header = genlmsg_put(message, 0, 0, &mrc_family, 0, MRC_CMD_EVENT_GET);
	if (!header || nla_put_string(message, MRC_A_DEV_NAME, name) || put_event(message, event)) {
		nlmsg_free(message);
		return;
	}
	genlmsg_end(message, header);
	genlmsg_multicast_netns(&mrc_family, namespace, message, 0, 0, GFP_KERNEL);
}
