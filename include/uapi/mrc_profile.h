/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The values in profiles, which OCP queue pairs take their paths and congestion
 * control from. An EV, or entropy value, names one path. Numbers are in host order.
 */
#ifndef _UAPI_MRC_PROFILE_H
#define _UAPI_MRC_PROFILE_H

#include <linux/types.h>

#define MRC_MAX_PROFILES	1024	/* of each kind, on a device */
#define MRC_MAX_EVS		256	/* in a profile, and edits in a request */
#define MRC_MAX_EV_FIELDS	32
#define MRC_EV_BYTES		32

enum mrc_profile_kind {
	MRC_PROFILE_FORMAT,
	MRC_PROFILE_EV,
	MRC_PROFILE_CC,
	MRC_PROFILE_KINDS
};

/* A profile moves one step at a time. Every id that nobody has used is in INIT. */
enum mrc_profile_state {
	MRC_PROFILE_INIT,
	MRC_PROFILE_OFFLINE,
	MRC_PROFILE_ONLINE,
};

enum mrc_profile_mode {
	MRC_MODE_UNSET,

	/* Of a format: where an EV goes in a packet */
	MRC_MODE_STRUCTURED,	/* 32 bits: the flow label's low half, then the source port */
	MRC_MODE_SRV6,		/* the outer destination, then the SRH's entry unless that is 0 */
	MRC_MODE_UDP,		/* 16 bits: the source port */

	/* Of an EV profile: who chooses the EVs */
	MRC_MODE_AUTOMATIC,	/* the device's own paths, named by their source ports */
	MRC_MODE_EXPLICIT,
	MRC_MODE_GENERATED,	/* from the fields */

	/* Of a CC profile */
	MRC_MODE_NO_CC,
	MRC_MODE_NSCC,
};

enum mrc_ev_state {
	MRC_EV_UNSET,		/* an explicit EV that has not been given yet */
	MRC_EV_GOOD,
	MRC_EV_BAD,
	MRC_EV_DENIED,
};

struct mrc_ev {
	__u8 value[MRC_EV_BYTES];	/* the fields' bits; without fields, as on the wire */
	__u8 port;			/* the plane's index plus 1 */
	__u8 state;			/* enum mrc_ev_state */
	__u8 reserved[2];
};

/* A field is @initial, with the EV's next bits written into those of @mask. */
struct mrc_ev_field {
	__u32 width;		/* bits, 1 to 32 */
	__u32 initial;
	__u32 least;		/* these two bound the bits that are generated */
	__u32 most;
	__u32 mask;
};

#define MRC_EDIT_REPLACE	1	/* else only the state is taken from @to */
#define MRC_EDIT_ALL_COPIES	2

struct mrc_ev_edit {
	struct mrc_ev from;	/* matched by value and port */
	struct mrc_ev to;
	__u32 flags;
};

/* NSCC's parameters. 0 means automatic. */
struct mrc_cc_config {
	__u32 base_rtt_ns;
	__u32 target_delay_ns;
	__u32 max_window;		/* bytes, as are the next three */
	__u32 fair_increase;
	__u32 eta;
	__u32 adjust_bytes;
	__u32 adjust_period_ns;
	__u32 fast_scale;		/* millionths, up to 8 */
	__u32 gamma;			/* millionths, up to 1, as is the next */
	__u32 min_decrease_factor;
	__u32 adapt_gate;		/* a shift, up to 31 */
	__u32 adapt_delay_ns;
	__u32 no_quick_adapt;		/* 0 or 1 */
};

#endif /* _UAPI_MRC_PROFILE_H */
