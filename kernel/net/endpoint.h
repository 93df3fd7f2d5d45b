/* SPDX-License-Identifier: GPL-2.0 */
/* Endpoint operations: the probes that nodes, not queue pairs, send each other. */
#ifndef MRC_NET_ENDPOINT_H
#define MRC_NET_ENDPOINT_H

#include "net/view.h"

/*
 * Sends a probe with the id and timestamp in @header, padded to @size nominal bytes,
 * but not beyond a full data packet. Returns whether it left.
 */
bool mrc_endpoint_probe(const struct mrc_view *view, u16 path, struct mrc_header *header, u32 size);

void mrc_endpoint_receive(struct mrc_net *net, const struct mrc_packet *packet);

#endif
