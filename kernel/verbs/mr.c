// SPDX-License-Identifier: GPL-2.0
/* Memory regions and windows: what stands behind their keys. */
#include <linux/vmalloc.h>

#include "compat/rdma.h"
#include "queue/limits.h"
#include "verbs/device.h"
#include "verbs/operations.h"

#define REGION_RIGHTS	(MRC_REMOTE_RIGHTS | IB_ACCESS_LOCAL_WRITE | IB_ACCESS_MW_BIND | \
			 IB_ZERO_BASED | IB_ACCESS_HUGETLB | IB_ACCESS_OPTIONAL)

struct mrc_mr {
	struct ib_mr ib;
	struct mrc_key *key;
	struct ib_umem *umem;	/* a process's pinned pages, or NULL */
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

static struct ib_mr *pin_region(struct ib_pd *pd, u64 start, u64 length, u64 iova, int rights)
{
	struct mrc_extent extent = { .iova = rights & IB_ZERO_BASED ? 0 : iova, .length = length };
	struct ib_umem *umem;
	struct mrc_mr *mr;
	int err;

	if (rights & ~REGION_RIGHTS)
		return ERR_PTR(-EOPNOTSUPP);
	if (!length || length > MRC_MAX_REGION || iova + length < iova)
		return ERR_PTR(-EINVAL);
	mr = kzalloc(sizeof(*mr), GFP_KERNEL_ACCOUNT);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	umem = ib_umem_get_va(pd->device, start, length, rights);
	err = PTR_ERR_OR_ZERO(umem);
	if (!err) {
		mr->umem = umem;
		err = list_blocks(mr, iova, &extent);
	}
	if (!err)
		return publish(mr, pd, MRC_KEY_REGION, rights, &extent);
	free_region(mr);
	return ERR_PTR(err);
}

static struct ib_mr *mrc_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int rights,
				     MRC_DMAH_PARAMETER struct ib_udata *udata)
{
	return MRC_DMAH ? ERR_PTR(-EOPNOTSUPP) : pin_region(pd, start, length, iova, rights);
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
		return pin_region(pd, start, length, iova, rights);
	/* Pages that were pinned for reading may be shared, and must be pinned anew. */
	if ((ib_access_writable(rights) && !mr->umem->writable) ||
	    ((rights ^ mr->key->rights) & IB_ZERO_BASED))
		return pin_region(pd, mr->umem->address, mr->umem->length, mr->umem->iova, rights);
	return ERR_PTR(mrc_key_change(mr->key, pd, rights));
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
