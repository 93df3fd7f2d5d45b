/* SPDX-License-Identifier: GPL-2.0 */
/* Events on netlink: the history as a dump, and new ones by multicast. */
#ifndef MRC_CONTROL_EVENTS_H
#define MRC_CONTROL_EVENTS_H

#include <linux/netlink.h>

#include "fabric/events.h"

int mrc_cmd_event_get(struct sk_buff *message, struct netlink_callback *callback);

/* May sleep. */
void mrc_event_announce(struct mrc_history *history, const struct mrc_event *event);

/* What a QP's listing shares with its events. Returns true if the message is full. */
bool mrc_put_qp_story(struct sk_buff *message, const struct mrc_qp_creator *creator,
		      const struct mrc_qp_failure *failure);

#endif
