/* SPDX-License-Identifier: GPL-2.0 */
/* Endpoint operations: the probes that nodes, not queue pairs, send each other. */
#ifndef MRC_NET_ENDPOINT_H
#define MRC_NET_ENDPOINT_H

#include "net/view.h"

/* The zeros that bring a probe to @size nominal bytes, but not beyond a full data packet. */
u32 mrc_endpoint_padding(const struct mrc_net *net, const struct mrc_header *header, u32 size);

void mrc_endpoint_receive(struct mrc_net *net, const struct mrc_packet *packet);

#endif
