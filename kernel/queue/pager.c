// SPDX-License-Identifier: GPL-2.0
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "queue/pager.h"

#ifdef MRC_HAVE_SOFT_PAGING
#include <linux/hmm.h>
#include <rdma/ib_umem_odp.h>

/* The most that one fault brings in beyond what was missed. */
#define MOST_AHEAD	SZ_2M

static bool invalidate(struct mmu_interval_notifier *notifier, const struct mmu_notifier_range *range,
		       unsigned long sequence)
{
	struct ib_umem_odp *umem = container_of(notifier, struct ib_umem_odp, notifier);
	unsigned long start = ib_umem_start(umem);
	unsigned long first = (max(range->start, start) - start) >> PAGE_SHIFT;
	unsigned long end = DIV_ROUND_UP(min(range->end, ib_umem_end(umem)) - start, PAGE_SIZE);
	struct mrc_pager *pager;

	if (!mmu_notifier_range_blockable(range))
		return false;
	mutex_lock(&umem->umem_mutex);
	mmu_interval_set_seq(notifier, sequence);
	pager = umem->private;
	if (pager && find_next_bit(pager->present, end, first) < end) {
		bitmap_clear(pager->present, first, end - first);
		bitmap_clear(pager->writable, first, end - first);
		mrc_region_wait_for_users(pager->key);
	}
	mutex_unlock(&umem->umem_mutex);
	return true;
}

static const struct mmu_interval_notifier_ops notifier_ops = { .invalidate = invalidate };

static void free_pager(struct mrc_pager *pager)
{
	if (!IS_ERR_OR_NULL(pager->umem))
		ib_umem_odp_release(pager->umem);
	mutex_destroy(&pager->fault_lock);
	kvfree(pager->blocks);
	kvfree(pager->present);
	kfree(pager);
}

struct mrc_pager *mrc_pager_create(struct ib_device *device, u64 start, int rights,
				   struct mrc_extent *extent)
{
	size_t pages = DIV_ROUND_UP(offset_in_page(start) + extent->length, PAGE_SIZE);
	struct mrc_pager *pager = kzalloc(sizeof(*pager), GFP_KERNEL_ACCOUNT);
	gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NOWARN;
	int err = -ENOMEM;

	if (!pager)
		return ERR_PTR(-ENOMEM);
	mutex_init(&pager->fault_lock);
	refcount_set(&pager->users, 1);
	init_completion(&pager->unused);
	/* The core's own table is not charged to anybody, so this comes first. */
	pager->blocks = kvcalloc(pages, sizeof(void *), gfp);
	pager->present = kvcalloc(2 * BITS_TO_LONGS(pages), sizeof(long), gfp);
	if (pager->blocks && pager->present) {
		pager->writable = pager->present + BITS_TO_LONGS(pages);
		pager->umem = ib_umem_odp_get(device, start, extent->length,
					      rights & ~IB_ACCESS_HUGETLB, &notifier_ops);
		err = PTR_ERR_OR_ZERO(pager->umem);
	}
	if (err) {
		free_pager(pager);
		return ERR_PTR(err);
	}
	extent->blocks = pager->blocks;
	extent->block_shift = PAGE_SHIFT;
	extent->origin = offset_in_page(start);
	extent->pager = pager;
	return pager;
}

static void put_pager(struct mrc_pager *pager)
{
	if (refcount_dec_and_test(&pager->users))
		complete(&pager->unused);
}

void mrc_pager_destroy(struct mrc_pager *pager)
{
	put_pager(pager);
	wait_for_completion(&pager->unused);
	free_pager(pager);
}

/* Under the umem's mutex. A page that stays present keeps its block, which others may be reading. */
static int mark_page(struct mrc_pager *pager, unsigned long index, bool write)
{
	struct page *page = hmm_pfn_to_page(pager->umem->map.pfn_list[index]);
	u8 byte;

	if (!test_bit(index, pager->present)) {
		/* Secret memory is mapped for its process alone. */
		if (copy_from_kernel_nofault(&byte, page_address(page), sizeof(byte)))
			return -EFAULT;
		pager->blocks[index] = page_address(page);
		/* Pairs with mrc_pager_holds(). */
		smp_wmb();
		set_bit(index, pager->present);
	}
	/* Our stores pass no page table. Whatever cleans the page takes it from us first. */
	if (write) {
		folio_mark_dirty(page_folio(page));
		set_bit(index, pager->writable);
	}
	return 0;
}

static int bring_in(struct mrc_pager *pager, const struct mrc_key *key, u64 position, u64 size,
		    bool write)
{
	struct ib_umem_odp *umem = pager->umem;
	int pages = ib_umem_odp_map_dma_and_lock(umem, ib_umem_start(umem) + position, size,
						 write ? HMM_PFN_WRITE : 0, true);
	int page, err = 0;

	if (pages < 0)
		return pages;
	umem->private = pager;
	pager->key = key;
	for (page = 0; page < pages && !err; page++)
		err = mark_page(pager, (position >> PAGE_SHIFT) + page, write);
	mutex_unlock(&umem->umem_mutex);
	return err;
}

/* Returns its pager, held, if the key still grants the access; and a copy of its extent. */
static struct mrc_pager *hold_pager(const struct mrc_miss *miss, struct mrc_key **key,
				    struct mrc_extent *extent)
{
	struct mrc_pager *pager = NULL;

	local_bh_disable();
	rcu_read_lock();
	*key = mrc_key_find(miss->who, miss->key);
	if (*key) {
		mrc_key_begin_use(*key);
		*extent = (*key)->extent;
		if (mrc_key_grants(*key, miss->who, miss->key, miss->iova, miss->size, miss->rights))
			pager = extent->pager;
		if (pager)
			refcount_inc(&pager->users);
		mrc_key_end_use(*key);
	}
	rcu_read_unlock();
	local_bh_enable();
	return pager;
}

int mrc_pager_fault(const struct mrc_miss *miss)
{
	bool write = miss->rights & MRC_WRITE_RIGHTS;
	struct mrc_extent extent;
	struct mrc_key *key;
	struct mrc_pager *pager = hold_pager(miss, &key, &extent);
	u64 offset, ahead;
	int err;

	if (!pager)
		return -EFAULT;
	offset = miss->iova - extent.iova;
	ahead = min3((u64)miss->ahead, (u64)MOST_AHEAD, extent.length - offset - miss->size);
	mutex_lock(&pager->fault_lock);
	err = bring_in(pager, key, extent.origin + offset, miss->size + ahead, write);
	if (err && ahead)
		err = bring_in(pager, key, extent.origin + offset, miss->size, write);
	mutex_unlock(&pager->fault_lock);
	put_pager(pager);
	return err;
}
#endif
