// SPDX-License-Identifier: GPL-2.0
#include "queue/handle.h"
#include "queue/limits.h"

/* The RDMA core frees a handle without a grace period, so the table holds copies. */
struct entry {
	struct mrc_peer_key ends;
	struct mrc_class class;
	const struct ib_pd *pd;
	struct rcu_head rcu;
};

int mrc_handle_publish(struct xarray *handles, struct mrc_handle *handle)
{
	struct entry *entry = kmalloc(sizeof(*entry), GFP_KERNEL_ACCOUNT);

	if (!entry)
		return -ENOMEM;
	entry->ends = handle->ends;
	entry->class = handle->class;
	entry->pd = handle->ib.pd;
	if (!xa_alloc(handles, &handle->number, entry, XA_LIMIT(1, MRC_MAX_HANDLES), GFP_KERNEL))
		return 0;
	kfree(entry);
	return -ENOMEM;
}

void mrc_handle_withdraw(struct xarray *handles, const struct mrc_handle *handle)
{
	struct entry *entry = xa_erase(handles, handle->number);

	kfree_rcu(entry, rcu);
}

bool mrc_handle_resolve(struct xarray *handles, const struct ib_pd *pd, u32 number,
			struct mrc_peer_key *ends, struct mrc_class *class)
{
	const struct entry *entry = xa_load(handles, number);

	if (!entry || entry->pd != pd)
		return false;
	*ends = entry->ends;
	*class = entry->class;
	return true;
}
