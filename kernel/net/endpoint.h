/* SPDX-License-Identifier: GPL-2.0 */
/* Endpoint operations: the probes that nodes, not queue pairs, send each other. */
#ifndef MRC_NET_ENDPOINT_H
#define MRC_NET_ENDPOINT_H

#include "net/netdev.h"

void mrc_endpoint_receive(struct mrc_net *net, const struct mrc_packet *packet);

#endif
