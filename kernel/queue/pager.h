/* SPDX-License-Identifier: GPL-2.0 */
/*
 * On-demand paging: a region whose pages are not pinned. The data path touches only those that are
 * marked present, under its key's lock, and the kernel waits for that lock before it takes one away.
 */
#ifndef MRC_QUEUE_PAGER_H
#define MRC_QUEUE_PAGER_H

#include "compat/rdma.h"
#include "queue/key.h"

struct mrc_pager {
	struct ib_umem_odp *umem;	/* its mutex guards changes to the next four */
	const struct mrc_key *key;	/* only ever compared */
	void **blocks;			/* valid where @present is set */
	unsigned long *present;
	unsigned long *writable;
	struct mutex fault_lock;	/* the RDMA core has one buffer for a region's faults */
	refcount_t users;		/* the region, and each fault */
	struct completion unused;
};

/* While the region's key is in use. @position is as mrc_extent.origin. */
static inline bool mrc_pager_holds(const struct mrc_pager *pager, u64 position, u32 size, bool write)
{
	unsigned long end = ((position + size - 1) >> PAGE_SHIFT) + 1;
	/* Whoever clears a bit then waits for the key's users. */
	bool holds = data_race(find_next_zero_bit(write ? pager->writable : pager->present, end,
						  position >> PAGE_SHIFT)) == end;

	/* Pairs with mark_page(): a page that is marked has its block. */
	smp_rmb();
	return holds;
}

#ifdef MRC_HAVE_SOFT_PAGING
/* These may sleep. The first completes @extent, and returns an ERR_PTR on failure. */
struct mrc_pager *mrc_pager_create(struct ib_device *device, u64 start, int rights,
				   struct mrc_extent *extent);

/* Once its key is destroyed. */
void mrc_pager_destroy(struct mrc_pager *pager);

/* Brings in what was missed, and as much of what lies ahead as there is. Returns 0 or an error. */
int mrc_pager_fault(const struct mrc_miss *miss);
#else
static inline struct mrc_pager *mrc_pager_create(struct ib_device *device, u64 start, int rights,
						 struct mrc_extent *extent)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline void mrc_pager_destroy(struct mrc_pager *pager)
{
}

static inline int mrc_pager_fault(const struct mrc_miss *miss)
{
	return -EOPNOTSUPP;
}
#endif

#endif
