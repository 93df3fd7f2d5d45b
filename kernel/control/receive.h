/* SPDX-License-Identifier: GPL-2.0 */
/* The way in: takes the device's packets from a port, and passes all else on. */
#ifndef MRC_CONTROL_RECEIVE_H
#define MRC_CONTROL_RECEIVE_H

#include <linux/netdevice.h>

/* The rx_handler of a plane's port. */
rx_handler_result_t mrc_receive(struct sk_buff **pskb);

/* For the frames that a device sends to itself. */
int mrc_receive_init(void);
void mrc_receive_exit(void);

#endif
