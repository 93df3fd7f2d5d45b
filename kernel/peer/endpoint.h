/* SPDX-License-Identifier: GPL-2.0 */
/* Endpoint operations: the probes that nodes, not queue pairs, send each other. */
#ifndef MRC_PEER_ENDPOINT_H
#define MRC_PEER_ENDPOINT_H

#include "frame/packet.h"
#include "peer/table.h"

void mrc_endpoint_receive(struct mrc_peer_table *peers, const struct mrc_packet *packet);

#endif
