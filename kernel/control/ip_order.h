/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hands arriving TCP segments to Linux in order, through GRO. A flow's segments take all planes, and
 * TCP would take their overtaking for loss. Its own sequence numbers show what is missing.
 */
#ifndef MRC_CONTROL_IP_ORDER_H
#define MRC_CONTROL_IP_ORDER_H

#include <linux/netdevice.h>

#include "frame/tcp.h"

struct mrc_ip_order;

/* These may sleep. The first returns NULL for lack of memory. */
struct mrc_ip_order *mrc_ip_order_create(struct net_device *netdev);
void mrc_ip_order_destroy(struct mrc_ip_order *order);

/* Consumes @skb, which may wait @patience_ns for earlier ones. With bottom halves disabled. */
void mrc_ip_order_add(struct mrc_ip_order *order, struct sk_buff *skb,
		      const struct mrc_tcp_segment *segment, u32 patience_ns);

#endif
