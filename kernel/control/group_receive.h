/* SPDX-License-Identifier: GPL-2.0 */
/* Datagrams for multicast groups. */
#ifndef MRC_CONTROL_GROUP_RECEIVE_H
#define MRC_CONTROL_GROUP_RECEIVE_H

#include "control/device.h"

/* Returns whether @skb was for a group that has members here, and then consumes it. In softirq. */
bool mrc_group_receive(struct mrc_device *device, struct sk_buff *skb);

#endif
