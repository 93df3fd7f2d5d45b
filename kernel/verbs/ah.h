/* SPDX-License-Identifier: GPL-2.0 */
/* Address vectors, as address handles and connected QPs are given them. */
#ifndef MRC_VERBS_AH_H
#define MRC_VERBS_AH_H

#include <rdma/ib_verbs.h>

#include "peer/peer.h"

/* Checks @vector, and yields its two addresses and a copy that is safe to keep for queries. */
int mrc_vector_read(const struct rdma_ah_attr *vector, struct mrc_peer_key *ends,
		    struct mrc_class *class, struct rdma_ah_attr *copy);

#endif
