/* SPDX-License-Identifier: GPL-2.0 */
/* Route templates: how a plane, an uplink and a peer become an SRv6 uSID address. */
#ifndef MRC_PROTO_USID_H
#define MRC_PROTO_USID_H

#include "proto/envelope.h"

#define MRC_MAX_UPLINKS		4096

struct mrc_usid_template {
	union mrc_address base;
	union mrc_address plane_mask;	/* empty if every plane uses the same addresses */
	union mrc_address uplink_mask;
	union mrc_address host_mask;
	u32 uplinks;
};

enum mrc_usid_fault {
	MRC_USID_VALID,
	MRC_USID_MASKS_OVERLAP,
	MRC_USID_BASE_IN_MASK,
	MRC_USID_UPLINK_FIELD_NARROW,
	MRC_USID_PLANE_FIELD_NARROW,
};

/* @srh is the template of further uSIDs, with the same uplinks; all zeros if there are none. */
enum mrc_usid_fault mrc_usid_check(const struct mrc_usid_template *usid,
				   const struct mrc_usid_template *srh,
				   unsigned int highest_plane);

/* Sets the bits of @mask in @address from the low bits of @value, lowest last. */
void mrc_usid_fill(union mrc_address *address, const union mrc_address *mask,
		   const union mrc_address *value);

/*
 * The lowest bit of each field of a mask, where a field is a run of adjacent bits. Every switch on a
 * path belongs to its plane, so a template names the plane several times.
 */
struct mrc_usid_fields {
	u64 high;
	u64 low;
};

struct mrc_usid_fields mrc_usid_fields_of(const union mrc_address *mask);

/* Writes @value, which must fit, into each field. That is one multiplication of 128 bits. */
void mrc_usid_fill_number(union mrc_address *address, struct mrc_usid_fields fields, u32 value);

/*
 * A pair of nodes walks the uplinks from a start and with a stride of its own, and meets each
 * once before any twice. Pairs with one stride would share whole runs of busy uplinks, and have
 * no idle one to move to. @salt is the same at both ends.
 */
u32 mrc_uplink_stride(u32 salt, u32 uplinks);

static inline u32 mrc_uplink_of(u32 salt, u32 stride, unsigned int slot, u32 uplinks)
{
	return ((salt >> 1) + slot * stride) % uplinks;
}

#endif
