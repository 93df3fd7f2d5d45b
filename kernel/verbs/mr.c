// SPDX-License-Identifier: GPL-2.0
/* Memory regions and windows: what stands behind their keys. */
#include <linux/vmalloc.h>

#include "compat/rdma.h"
#include "queue/limits.h"
#include "queue/pager.h"
#include "verbs/device.h"
#include "verbs/operations.h"

#define REGION_RIGHTS	(MRC_REMOTE_RIGHTS | IB_ACCESS_LOCAL_WRITE | IB_ACCESS_MW_BIND | \
			 IB_ZERO_BASED | IB_ACCESS_HUGETLB | IB_ACCESS_OPTIONAL | \
			 IB_ACCESS_FLUSH_GLOBAL | IB_ACCESS_ON_DEMAND)

struct mrc_mr {
	struct ib_mr ib;
	struct mrc_key *key;
	struct ib_umem *umem;	/* a process's pinned pages, or NULL */
	struct mrc_pager *pager;	/* or NULL */
	void **blocks;		/* kernel addresses */
	u32 block_count;	/* these two are for a fast region */
	u32 max_blocks;
};

struct mrc_mw {
	struct ib_mw ib;
	struct mrc_key *key;
};

static struct mrc_mr *mrc_mr_of(struct ib_mr *mr)
{
	return container_of(mr, struct mrc_mr, ib);
}

static struct mrc_keys *keys_of(struct ib_device *device)
{
	return &mrc_transport_of(device)->keys;
}

static void free_region(struct mrc_mr *mr)
{
	if (mr->pager)
		mrc_pager_destroy(mr->pager);
	ib_umem_release(mr->umem);
	kvfree(mr->blocks);
	kfree(mr);
}

/* Consumes @mr. */
static struct ib_mr *publish(struct mrc_mr *mr, struct ib_pd *pd, enum mrc_key_kind kind,
			     u32 rights, const struct mrc_extent *extent)
{
	mr->key = mrc_key_create(keys_of(pd->device), kind, pd, rights, extent);
	if (!mr->key) {
		free_region(mr);
		return ERR_PTR(-ENOMEM);
	}
	mr->ib.lkey = mr->key->value;
	mr->ib.rkey = mr->key->value;
	return &mr->ib;
}

static void **alloc_blocks(size_t count)
{
	size_t size = array_size(count, sizeof(void *));
	gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN;

	/* kvmalloc() would round megabytes up to a power of two, and stops at 2 GiB. */
	return size > SZ_32K ? __vmalloc(size, gfp) : kvmalloc(size, gfp);
}

/* Huge pages make for a short table, and long runs to copy. */
static int list_blocks(struct mrc_mr *mr, u64 iova, struct mrc_extent *extent)
{
	unsigned long block_size =
		ib_umem_find_best_pgsz(mr->umem, MRC_BLOCK_SIZES & PAGE_MASK, iova);
	struct ib_block_iter block;
	size_t count = 0;

	if (!block_size)
		return -EINVAL;
	mr->blocks = alloc_blocks(ib_umem_num_dma_blocks(mr->umem, block_size));
	if (!mr->blocks)
		return -ENOMEM;
	rdma_umem_for_each_dma_block(mr->umem, &block, block_size) {
		mr->blocks[count++] = mrc_dma_pointer(rdma_block_iter_dma_address(&block));
		if (!(count % SZ_64K))
			cond_resched();
	}
	extent->blocks = mr->blocks;
	extent->block_shift = __ffs(block_size);
	extent->origin = ib_umem_dma_offset(mr->umem, block_size);
	return 0;
}

static int pin_pages(struct mrc_mr *mr, struct ib_device *device, u64 start, u64 iova, int rights,
		     struct mrc_extent *extent)
{
	struct ib_umem *umem = ib_umem_get_va(device, start, extent->length, rights);

	if (IS_ERR(umem))
		return PTR_ERR(umem);
	mr->umem = umem;
	return list_blocks(mr, iova, extent);
}

/* A window has a lock of its own, for which the pager would not wait. */
static int page_on_demand(struct mrc_mr *mr, struct ib_device *device, u64 start, int rights,
			  struct mrc_extent *extent)
{
	struct mrc_pager *pager;

	if (rights & IB_ACCESS_MW_BIND)
		return -EOPNOTSUPP;
	pager = mrc_pager_create(device, start, rights, extent);
	if (!IS_ERR(pager))
		mr->pager = pager;
	return PTR_ERR_OR_ZERO(pager);
}

static struct ib_mr *make_region(struct ib_pd *pd, u64 start, u64 length, u64 iova, int rights)
{
	struct mrc_extent extent = { .iova = rights & IB_ZERO_BASED ? 0 : iova, .length = length };
	struct mrc_mr *mr;
	int err;

	/* The second is the implicit region, of a process's whole address space. */
	if (rights & ~REGION_RIGHTS || (rights & IB_ACCESS_ON_DEMAND && length == U64_MAX))
		return ERR_PTR(-EOPNOTSUPP);
	if (!length || length > MRC_MAX_REGION || iova + length < iova)
		return ERR_PTR(-EINVAL);
	mr = kzalloc(sizeof(*mr), GFP_KERNEL_ACCOUNT);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	err = rights & IB_ACCESS_ON_DEMAND ? page_on_demand(mr, pd->device, start, rights, &extent) :
					     pin_pages(mr, pd->device, start, iova, rights, &extent);
	if (!err)
		return publish(mr, pd, MRC_KEY_REGION, rights, &extent);
	free_region(mr);
	return ERR_PTR(err);
}

static struct ib_mr *mrc_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int rights,
				     MRC_DMAH_PARAMETER struct ib_udata *udata)
{
	return MRC_DMAH ? ERR_PTR(-EOPNOTSUPP) : make_region(pd, start, length, iova, rights);
}

/* Returns NULL if it changed the region in place. The core frees one that is replaced. */
static struct ib_mr *mrc_rereg_user_mr(struct ib_mr *ibmr, int changes, u64 start, u64 length,
				       u64 iova, int rights, struct ib_pd *pd,
				       struct ib_udata *udata)
{
	struct mrc_mr *mr = mrc_mr_of(ibmr);

	if (!(changes & IB_MR_REREG_PD))
		pd = ibmr->pd;
	if (!(changes & IB_MR_REREG_ACCESS))
		rights = mr->key->rights;
	if (rights & ~REGION_RIGHTS)
		return ERR_PTR(-EOPNOTSUPP);
	if (atomic_read(&mr->key->windows))
		return ERR_PTR(-EBUSY);
	if (changes & IB_MR_REREG_TRANS)
		return make_region(pd, start, length, iova, rights);
	if ((rights | mr->key->rights) & IB_ACCESS_ON_DEMAND)
		return ERR_PTR(-EOPNOTSUPP);
	/* Pages that were pinned for reading may be shared, and must be pinned anew. */
	if ((ib_access_writable(rights) && !mr->umem->writable) ||
	    ((rights ^ mr->key->rights) & IB_ZERO_BASED))
		return make_region(pd, mr->umem->address, mr->umem->length, mr->umem->iova, rights);
	return ERR_PTR(mrc_key_change(mr->key, pd, rights));
}

/* Advice that need not be followed at once is all the same, but its errors are then nobody's. */
static int mrc_advise_mr(struct ib_pd *pd, enum ib_uverbs_advise_mr_advice advice, u32 flags,
			 struct ib_sge *sges, u32 count, struct uverbs_attr_bundle *attrs)
{
	const struct mrc_accessor who = { keys_of(pd->device), pd };
	struct mrc_miss miss = { &who };
	struct ib_sge *sge;
	int err = 0;

	if (advice == IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_WRITE)
		miss.rights = IB_ACCESS_LOCAL_WRITE;
	else if (advice == IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH_NO_FAULT)
		count = 0;
	else if (advice != IB_UVERBS_ADVISE_MR_ADVICE_PREFETCH)
		return -EOPNOTSUPP;
	for (sge = sges; sge < sges + count && !err; sge++) {
		miss.iova = sge->addr;
		miss.size = sge->length;
		miss.key = sge->lkey;
		err = miss.size ? mrc_pager_fault(&miss) : 0;
	}
	return flags & IB_UVERBS_ADVISE_MR_FLAG_FLUSH ? err : 0;
}

/* Its addresses are the kernel's own, so no peer may ever present this key. */
static struct ib_mr *mrc_get_dma_mr(struct ib_pd *pd, int rights)
{
	const struct mrc_extent everything = { .length = U64_MAX };
	struct mrc_mr *mr;

	if (rights & MRC_REMOTE_RIGHTS)
		return ERR_PTR(-EOPNOTSUPP);
	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	return mr ? publish(mr, pd, MRC_KEY_DMA, rights, &everything) : ERR_PTR(-ENOMEM);
}

static struct ib_mr *mrc_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_blocks)
{
	struct mrc_extent extent = {};
	struct mrc_mr *mr;

	if (type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (!max_blocks || max_blocks > MRC_MAX_FAST_PAGES)
		return ERR_PTR(-EINVAL);
	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->max_blocks = max_blocks;
	mr->blocks = alloc_blocks(max_blocks);
	extent.blocks = mr->blocks;
	if (mr->blocks)
		return publish(mr, pd, MRC_KEY_FAST_REGION, 0, &extent);
	free_region(mr);
	return ERR_PTR(-ENOMEM);
}

static int add_block(struct ib_mr *ibmr, u64 address)
{
	struct mrc_mr *mr = mrc_mr_of(ibmr);

	if (mr->block_count == mr->max_blocks)
		return -ENOMEM;
	mr->blocks[mr->block_count++] = mrc_dma_pointer(address);
	return 0;
}

static int mrc_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *list, int entries,
			 unsigned int *offset)
{
	mrc_mr_of(ibmr)->block_count = 0;
	return ib_sg_to_pages(ibmr, list, entries, offset, add_block);
}

static int mrc_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct mrc_mr *mr = mrc_mr_of(ibmr);
	int err = mrc_key_destroy(keys_of(ibmr->device), mr->key);

	if (!err)
		free_region(mr);
	return err;
}

static int mrc_alloc_mw(struct ib_mw *ibmw, struct ib_udata *udata)
{
	enum mrc_key_kind kind = ibmw->type == IB_MW_TYPE_1 ? MRC_KEY_WINDOW_1 : MRC_KEY_WINDOW_2;
	struct mrc_mw *mw = container_of(ibmw, struct mrc_mw, ib);

	mw->key = mrc_key_create(keys_of(ibmw->device), kind, ibmw->pd, 0, NULL);
	if (!mw->key)
		return -ENOMEM;
	ibmw->rkey = mw->key->value;
	return 0;
}

static int mrc_dealloc_mw(struct ib_mw *ibmw)
{
	return mrc_key_destroy(keys_of(ibmw->device), container_of(ibmw, struct mrc_mw, ib)->key);
}

const struct ib_device_ops mrc_mr_ops = {
	.advise_mr = MRC_PAGED_OPERATIONS ? mrc_advise_mr : NULL,
	.alloc_mr = mrc_alloc_mr,
	.alloc_mw = mrc_alloc_mw,
	.dealloc_mw = mrc_dealloc_mw,
	.dereg_mr = mrc_dereg_mr,
	.get_dma_mr = mrc_get_dma_mr,
	.map_mr_sg = mrc_map_mr_sg,
	.reg_user_mr = mrc_reg_user_mr,
	.rereg_user_mr = mrc_rereg_user_mr,

	INIT_RDMA_OBJ_SIZE(ib_mw, mrc_mw, ib),
};
