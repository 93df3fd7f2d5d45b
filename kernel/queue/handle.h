/* SPDX-License-Identifier: GPL-2.0 */
/* Address handles. A process names them by number in its work requests. */
#ifndef MRC_QUEUE_HANDLE_H
#define MRC_QUEUE_HANDLE_H

#include <rdma/ib_verbs.h>

#include "peer/peer.h"

struct mrc_handle {
	struct ib_ah ib;
	struct rdma_ah_attr attributes;	/* as given, for queries */
	struct mrc_peer_key ends;
	struct mrc_class class;
	u32 number;			/* 0 for a kernel client's */
};

static inline struct mrc_handle *mrc_handle_of(struct ib_ah *ah)
{
	return container_of(ah, struct mrc_handle, ib);
}

static inline void mrc_handles_init(struct xarray *handles)
{
	/* The provider takes number 0 to mean an old kernel. */
	xa_init_flags(handles, XA_FLAGS_ALLOC1);
}

/* Gives the handle its number. May sleep, as may the next. */
int mrc_handle_publish(struct xarray *handles, struct mrc_handle *handle);
void mrc_handle_withdraw(struct xarray *handles, const struct mrc_handle *handle);

/* Under RCU. Returns false unless @pd has a handle with this number. */
bool mrc_handle_resolve(struct xarray *handles, const struct ib_pd *pd, u32 number,
			struct mrc_peer_key *ends, struct mrc_class *class);

#endif
