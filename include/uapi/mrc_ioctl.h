/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The one uverbs ioctl of our own. It makes an RC queue pair in RESET an OCP one for
 * good, and sets the terms that verbs has no attributes for.
 *
 * Its ids share rdma_rxe's space, so make sure of the device's node description first.
 */
#ifndef _UAPI_MRC_IOCTL_H
#define _UAPI_MRC_IOCTL_H

#include <linux/types.h>

#define MRC_NODE_DESCRIPTION	"mrc: multipath RDMA over Ethernet"

/* A method of UVERBS_OBJECT_QP, and its attributes. 0x1000 marks a driver's own. */
enum mrc_ioctl_id {
	MRC_IOCTL_SET_TERMS	= 0x1006,
	MRC_IOCTL_ATTR_QP	= 0x1000,	/* the handle */
	MRC_IOCTL_ATTR_TERMS	= 0x1001,	/* struct mrc_terms */
};

#define MRC_TERMS_MAX_MPR		31
#define MRC_TERMS_MAX_IMMEDIATES	1024
#define MRC_TERMS_MAX_TIMEOUT		24
#define MRC_TERMS_MAX_LINEAR		7
#define MRC_TERMS_RETRY_FOR_EVER	25

#define MRC_TERMS_EV_PROFILE		1	/* the id is given; an unused id 0 means none */
#define MRC_TERMS_CC_PROFILE		2
#define MRC_TERMS_DYNAMIC_MPR		4
#define MRC_TERMS_NO_SERVICE_TIME	8	/* the peer does not report it */
#define MRC_TERMS_NO_FLOW_CONTROL	16	/* the responder asks for no smaller window */

/* The profiles and the responder's terms are fixed from RTR on, and the rest from RTS on. */
struct mrc_terms {
	__aligned_u64 ev_profile;
	__aligned_u64 cc_profile;
	__u32 flags;

	/* The responder's */
	__u16 own_immediates;	/* that it holds for their turn */
	__u8 own_mpr;		/* its window, in 128 packets; from 1 */

	/* The requester's */
	__u8 peer_mpr;		/* from 1; it uses no more than MRC_TERMS_MAX_MPR */
	__u16 peer_immediates;
	__u8 timeout;		/* 1024 ns << this */
	__u8 linear_retries;
	__u8 doubling_retries;
	__u8 reserved[3];
};

#endif /* _UAPI_MRC_IOCTL_H */
