/* SPDX-License-Identifier: GPL-2.0 */
/* The way in: takes the device's packets from a port, and passes all else on. */
#ifndef MRC_CONTROL_RECEIVE_H
#define MRC_CONTROL_RECEIVE_H

#include <linux/netdevice.h>

/* The rx_handler of a plane's port, and of the device's own netdev. */
rx_handler_result_t mrc_receive(struct sk_buff **pskb);
rx_handler_result_t mrc_receive_loopback(struct sk_buff **pskb);

#endif
