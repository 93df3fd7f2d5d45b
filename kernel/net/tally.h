/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping, for each plane and path, what senders find out: losses and round trips. */
#ifndef MRC_NET_TALLY_H
#define MRC_NET_TALLY_H

#include "net/peer.h"
#include "net/plane.h"
#include "proto/sender.h"

/* After a plane's named counters come its histogram's buckets, and their sum in nanoseconds. */
#define MRC_PLANE_RTT_BUCKET(bucket)	(MRC_PLANE_COUNTERS + (bucket))
#define MRC_PLANE_RTT_SUM		MRC_PLANE_RTT_BUCKET(MRC_RTT_BUCKETS)
#define MRC_PLANE_ALL_COUNTERS		(MRC_PLANE_RTT_SUM + 1)

/* Under RCU. */
void mrc_tally_findings(struct mrc_peer *peer, const struct mrc_findings *findings);

#endif
