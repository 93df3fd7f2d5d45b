/* SPDX-License-Identifier: GPL-2.0 */
/* Giving Linux the ordinary IP packets that peers have sent. Under RCU, in a softirq. */
#ifndef MRC_CONTROL_IP_RECEIVE_H
#define MRC_CONTROL_IP_RECEIVE_H

#include "control/device.h"
#include "frame/packet.h"

/* Takes a checked packet whose opcode is MRC_OP_IP or later. */
void mrc_ip_receive(struct mrc_device *device, const struct mrc_packet *packet);

/*
 * Consumes the skb of an MRC_OP_TCP packet, of which only the envelope has been read. Returns the
 * number of segments in it.
 */
unsigned int mrc_tcp_receive(struct mrc_device *device, struct mrc_packet *packet);

/* Returns whether a port's @skb is ordinary IP from a plain RoCE peer, and is now the netdev's. */
bool mrc_ip_claim_plain(struct mrc_net *net, struct sk_buff *skb);

#endif
