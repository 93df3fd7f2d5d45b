/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The label that a plane adds to its ARP replies and neighbour advertisements. Where several ports
 * of a node share a link, all of them answer for its one address, and their labels let each port of
 * the asker choose a partner of its own. Under RCU.
 */
#ifndef MRC_FABRIC_LABEL_H
#define MRC_FABRIC_LABEL_H

#include "fabric/plane.h"

/* It answers a request that went to this port alone, so the node's other ports will not. */
#define MRC_LABEL_SOLE_ANSWER	BIT(0)
/* This plane has heard of no other node yet. */
#define MRC_LABEL_LONELY	BIT(1)

struct mrc_label {
	char magic[3];
	u8 flags;
	u8 plane;
	u8 reserved;
	__be16 up_planes;
	__be16 rdma_mtu;
	__be16 udp_port;
	__be16 padding;		/* makes it fill an option of neighbour discovery */
};

struct mrc_label mrc_label_make(const struct mrc_plane *plane, u8 flags);
bool mrc_label_is_valid(const struct mrc_label *label);

/* Whether the port that sent @label is the one that @plane should send to. */
bool mrc_label_is_partner(const struct mrc_plane *plane, const struct mrc_label *label);

/* Notes how the node at @address is set up. Returns whether that differs from this one. */
bool mrc_label_compare(struct mrc_net *net, const union mrc_address *address,
		       const struct mrc_label *label);

#endif
