// SPDX-License-Identifier: GPL-2.0
#include <linux/vmalloc.h>
#include <rdma/rdma_user_rxe.h>

#include "compat/compat.h"
#include "queue/ring.h"

/* A resize copies this much at a time, with interrupts disabled. */
#define REPLACE_STEP_BYTES	SZ_16K

/* Owns a shared ring's memory, so that a racing mmap() never meets a freed one. */
struct mrc_ring_mapping {
	struct rdma_user_mmap_entry entry;
	void *memory;
};

static int share(struct mrc_ring *ring, size_t size, struct ib_ucontext *context)
{
	struct mrc_ring_mapping *mapping = kzalloc(sizeof(*mapping), GFP_KERNEL_ACCOUNT);
	int err;

	if (!mapping)
		return -ENOMEM;
	/* Unlike vmalloc_user(), this is charged to the process's control group. */
	mapping->memory = __vmalloc(size, GFP_KERNEL_ACCOUNT | __GFP_ZERO | __GFP_NOWARN);
	err = mapping->memory ? rdma_user_mmap_entry_insert(context, &mapping->entry, size) :
				-ENOMEM;
	if (err) {
		mrc_ring_mmap_free(&mapping->entry);
		return err;
	}
	ring->memory = mapping->memory;
	ring->mapping = mapping;
	return 0;
}

int mrc_ring_init(struct mrc_ring *ring, u32 depth, u32 entry_size, struct ib_ucontext *context)
{
	struct rxe_queue_buf *buffer;
	size_t size;
	int err;

	*ring = (struct mrc_ring){
		.mask = roundup_pow_of_two(depth + 1) - 1,
		.entry_shift = order_base_2(entry_size),
	};
	size = sizeof(*buffer) + ((size_t)(ring->mask + 1) << ring->entry_shift);
	if (context) {
		err = share(ring, PAGE_ALIGN(size), context);
	} else {
		ring->memory = kvzalloc(size, GFP_KERNEL);
		err = ring->memory ? 0 : -ENOMEM;
	}
	if (err)
		return err;

	buffer = ring->memory;
	buffer->log2_elem_size = ring->entry_shift;
	buffer->index_mask = ring->mask;
	ring->entries = buffer->data;
	ring->shared_produced = &buffer->producer_index;
	ring->shared_consumed = &buffer->consumer_index;
	return 0;
}

void mrc_ring_release(struct mrc_ring *ring)
{
	if (ring->mapping)
		rdma_user_mmap_entry_remove(&ring->mapping->entry);
	else
		kvfree(ring->memory);
}

struct mrc_ring_place mrc_ring_place(const struct mrc_ring *ring)
{
	struct mrc_ring_place place = {};

	if (ring->mapping) {
		place.offset = rdma_user_mmap_get_offset(&ring->mapping->entry);
		place.size = ring->mapping->entry.npages << PAGE_SHIFT;
	}
	return place;
}

static void follow_consumer(struct mrc_ring *ring)
{
	/* Pairs with the consumer's release of the entries. */
	ring->consumed += (smp_load_acquire(ring->shared_consumed) - ring->consumed) & ring->mask;
}

/*
 * Copies a few more of the waiting entries, and swaps the rings once none is left. An entry keeps
 * its free-running index, so earlier copies stay good while the ring is used, or even replaced.
 */
static int replace_step(struct mrc_ring *ring, struct mrc_ring *spare, u32 depth, bool first)
{
	u32 left = REPLACE_STEP_BYTES >> ring->entry_shift;
	u32 count;

	follow_consumer(ring);
	count = mrc_ring_count(ring);
	if (count > depth)
		return -EINVAL;
	if (first || spare->produced - ring->consumed > count)
		spare->produced = ring->consumed;
	for (; spare->produced - ring->consumed < count; spare->produced++) {
		if (!left--)
			return -EAGAIN;
		memcpy(mrc_ring_entry(spare, spare->produced),
		       mrc_ring_entry(ring, spare->produced), 1U << ring->entry_shift);
	}
	spare->consumed = ring->consumed;
	*spare->shared_consumed = spare->consumed & spare->mask;
	/* Pairs with mrc_ring_count_from(), or with its like in the provider. */
	smp_store_release(spare->shared_produced, spare->produced & spare->mask);
	swap(*ring, *spare);
	return 0;
}

int mrc_ring_replace(struct mrc_ring *ring, spinlock_t *lock, struct mrc_ring *spare, u32 depth)
{
	/* Twice what a full ring needs. A process could move the indices on for ever. */
	u32 most_steps = 2 * DIV_ROUND_UP(depth, REPLACE_STEP_BYTES >> spare->entry_shift);
	u32 step;
	int err;

	for (step = 0; step < most_steps; step++) {
		spin_lock_irq(lock);
		err = replace_step(ring, spare, depth, !step);
		spin_unlock_irq(lock);
		if (err != -EAGAIN)
			return err;
		cond_resched();
	}
	return -EBUSY;
}

void *mrc_ring_reserve(struct mrc_ring *ring)
{
	follow_consumer(ring);

	/* Before rdma-core 55, ibv_end_poll() can step past the last entry. Follow it. */
	if ((s32)(ring->produced - ring->consumed) < 0)
		ring->produced = ring->consumed;
	if (ring->produced - ring->consumed == ring->mask)
		return NULL;
	return mrc_ring_entry(ring, ring->produced);
}

static int map_pages(struct vm_area_struct *vma, const u8 *memory)
{
	unsigned long offset;
	int err = 0;

	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP);
	for (offset = 0; !err && offset < vma->vm_end - vma->vm_start; offset += PAGE_SIZE)
		err = vm_insert_page(vma, vma->vm_start + offset, vmalloc_to_page(memory + offset));
	return err;
}

/* It sets no vm_ops: a mapping may outlive the module. */
int mrc_ring_mmap(struct ib_ucontext *context, struct vm_area_struct *vma)
{
	/* This finds only an entry that is exactly as long as @vma. */
	struct rdma_user_mmap_entry *entry = rdma_user_mmap_entry_get(context, vma);
	int err;

	if (!entry)
		return -EINVAL;
	err = map_pages(vma, container_of(entry, struct mrc_ring_mapping, entry)->memory);
	rdma_user_mmap_entry_put(entry);
	return err;
}

void mrc_ring_mmap_free(struct rdma_user_mmap_entry *entry)
{
	struct mrc_ring_mapping *mapping = container_of(entry, struct mrc_ring_mapping, entry);

	vfree(mapping->memory);
	kfree(mapping);
}
