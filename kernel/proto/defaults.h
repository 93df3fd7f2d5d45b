/* SPDX-License-Identifier: GPL-2.0 */
/* What the module assumes with nothing set. The model takes the same values from here. */
#ifndef MRC_PROTO_DEFAULTS_H
#define MRC_PROTO_DEFAULTS_H

#include "proto/timing.h"

#define MRC_DEFAULT_BURST	8	/* packets in a frame, at most */
#define MRC_DEFAULT_PATHS	128	/* to each peer */

/* The longest round trip that must work with nothing tuned. */
#define MRC_ASSUMED_RTT_NS	20000000U

/* Until a stream has measured the jitter, and the most that it allows for. Path probes keep it. */
#define MRC_HOST_JITTER_NS	250000U

/* For mrc_nscc_params.in_software. */
#define MRC_IN_SOFTWARE		true

/*
 * How many of the default's paths a peer gets if no router or SRv6 route lies between. Each plane
 * then has one way, so they serve only to spread what the peer receives over its CPUs, at about
 * 10 Gb/s each. With fewer than four, random loss would often leave a plane no good path.
 */
static inline unsigned int mrc_direct_paths(unsigned int planes, u32 port_mbps)
{
	unsigned int paths = planes * (port_mbps > 40000 ? port_mbps / 10000 : 4);

	return paths < MRC_DEFAULT_PATHS ? paths : MRC_DEFAULT_PATHS;
}

/* @base_rtt_ns is the operator's, or 0. */
static inline struct mrc_timing mrc_host_timing(u32 base_rtt_ns)
{
	struct mrc_timing timing = {
		.assumed_rtt_ns = base_rtt_ns ? 2 * base_rtt_ns : MRC_ASSUMED_RTT_NS,
		.jitter_ns = MRC_HOST_JITTER_NS,
	};

	return timing;
}

#endif
