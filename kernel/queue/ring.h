/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring with one producer and one consumer, either of which may be a process.
 * That process can write all of the shared memory, so the geometry and our own
 * index are private, and the other side's index is only ever used masked.
 */
#ifndef MRC_QUEUE_RING_H
#define MRC_QUEUE_RING_H

#include <rdma/ib_verbs.h>

struct mrc_ring_mapping;

struct mrc_ring {
	u8 *entries;
	u32 *shared_produced;
	u32 *shared_consumed;
	u32 produced;		/* these two run freely */
	u32 consumed;
	u32 mask;		/* also the capacity, since one slot stays spare */
	u32 entry_shift;
	void *memory;
	struct mrc_ring_mapping *mapping;	/* NULL if both sides are in the kernel */
};

/* Where a process finds the ring in the device's file. */
struct mrc_ring_place {
	u64 offset;
	u32 size;
};

/* @context is NULL for a ring within the kernel. */
int mrc_ring_init(struct mrc_ring *ring, u32 depth, u32 entry_size, struct ib_ucontext *context);

/* Pages that a process has mapped stay valid until it unmaps them. */
void mrc_ring_release(struct mrc_ring *ring);

struct mrc_ring_place mrc_ring_place(const struct mrc_ring *ring);

/*
 * Moves the entries into the empty @spare and swaps the two, unless they exceed its @depth. It
 * takes the ring's @lock for a few entries at a time, and may sleep in between.
 */
int mrc_ring_replace(struct mrc_ring *ring, spinlock_t *lock, struct mrc_ring *spare, u32 depth);

int mrc_ring_mmap(struct ib_ucontext *context, struct vm_area_struct *vma);
void mrc_ring_mmap_free(struct rdma_user_mmap_entry *entry);

static inline void *mrc_ring_entry(const struct mrc_ring *ring, u32 index)
{
	return ring->entries + ((size_t)(index & ring->mask) << ring->entry_shift);
}

/* For the consumer: how many entries wait from @index on. */
static inline u32 mrc_ring_count_from(const struct mrc_ring *ring, u32 index)
{
	/* Pairs with the producer's release of the entries. */
	return (smp_load_acquire(ring->shared_produced) - index) & ring->mask;
}

static inline u32 mrc_ring_count(const struct mrc_ring *ring)
{
	return mrc_ring_count_from(ring, ring->consumed);
}

static inline void mrc_ring_consume(struct mrc_ring *ring, u32 count)
{
	ring->consumed += count;
	/* The entries have been read before the producer may reuse them. */
	smp_store_release(ring->shared_consumed, ring->consumed & ring->mask);
}

/* For the producer: the next entry to fill, or NULL if the ring is full. */
void *mrc_ring_reserve(struct mrc_ring *ring);

static inline void mrc_ring_publish(struct mrc_ring *ring)
{
	/* Pairs with mrc_ring_count_from(), or with its like in the provider. */
	smp_store_release(ring->shared_produced, ++ring->produced & ring->mask);
}

#endif
