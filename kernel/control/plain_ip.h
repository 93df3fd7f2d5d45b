/* SPDX-License-Identifier: GPL-2.0 */
/* Plain IP over the planes: each packet in an MRC datagram, each flow on one good path. */
#ifndef MRC_CONTROL_PLAIN_IP_H
#define MRC_CONTROL_PLAIN_IP_H

#include "fabric/net.h"
#include "frame/packet.h"

netdev_tx_t mrc_ip_transmit(struct sk_buff *skb, struct net_device *netdev);
void mrc_ip_receive(struct mrc_net *net, const struct mrc_packet *packet);

#endif
