// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>

#include "fabric/label.h"

static const char magic[] = { 'm', 'r', 'c' };

struct mrc_label mrc_label_make(const struct mrc_plane *plane, u8 flags)
{
	const struct mrc_net *net = plane->net;
	struct mrc_label label = {
		.flags = flags | (READ_ONCE(plane->met_node) ? 0 : MRC_LABEL_LONELY),
		.plane = plane->index,
		.up_planes = htons(READ_ONCE(net->up_planes[0])),
		.rdma_mtu = htons(READ_ONCE(net->rdma_mtu)),
		.udp_port = htons(READ_ONCE(net->settings.udp_port)),
	};

	memcpy(label.magic, magic, sizeof(magic));
	return label;
}

bool mrc_label_is_valid(const struct mrc_label *label)
{
	return !memcmp(label->magic, magic, sizeof(magic));
}

/*
 * Planes of the same number go together, as port status assumes, and the rest take the other
 * node's ports in turn. Each node starts at another of those, or all would crowd the first. For the
 * same reason, a node with fewer ports pays no heed to the numbers.
 */
bool mrc_label_is_partner(const struct mrc_plane *plane, const struct mrc_label *label)
{
	unsigned long theirs = ntohs(label->up_planes);
	u16 unpaired = READ_ONCE(plane->net->attached_planes);
	unsigned int count = hweight16(theirs), rank;

	if (count <= hweight16(unpaired))
		unpaired &= ~theirs;
	if (!(unpaired & BIT(plane->index)))
		return label->plane == plane->index;
	rank = hweight16(unpaired & (BIT(plane->index) - 1)) +
	       (u16)jhash2(plane->net->link_local.words, 4, 0);
	return count && label->plane == find_nth_bit(&theirs, MRC_MAX_PLANES, rank % count);
}

bool mrc_label_compare(struct mrc_net *net, const union mrc_address *address,
		       const struct mrc_label *label)
{
	u32 udp_port = READ_ONCE(net->settings.udp_port), rdma_mtu = READ_ONCE(net->rdma_mtu);
	struct mrc_mismatches *all = &net->mismatches;

	/* The operator knows a node by another address, which it announces too. */
	if (!(ipv6_addr_type(mrc_address_in6(address)) & IPV6_ADDR_LINKLOCAL)) {
		mrc_mismatch_note(all, MRC_MISMATCH_ROCE, address, 0, 0);
		mrc_mismatch_note(all, MRC_MISMATCH_UDP_PORT, address, ntohs(label->udp_port),
				  udp_port);
		mrc_mismatch_note(all, MRC_MISMATCH_RDMA_MTU, address, ntohs(label->rdma_mtu),
				  rdma_mtu);
	}
	return ntohs(label->udp_port) != udp_port || ntohs(label->rdma_mtu) != rdma_mtu;
}
