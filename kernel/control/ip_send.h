/* SPDX-License-Identifier: GPL-2.0 */
/* Sending the netdev's ordinary IP packets to a peer, in MRC's envelope. */
#ifndef MRC_CONTROL_IP_SEND_H
#define MRC_CONTROL_IP_SEND_H

#include <linux/netdevice.h>

netdev_tx_t mrc_ip_transmit(struct sk_buff *skb, struct net_device *netdev);

#endif
