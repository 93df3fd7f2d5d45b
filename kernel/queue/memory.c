// SPDX-License-Identifier: GPL-2.0
#include "frame/copy.h"
#include "queue/memory.h"
#include "queue/pager.h"

/* Enough for NCCL's eight clear-to-send records, each of which ends in a flag. */
#define ORDERED_TAIL_SIZE	512

#define PREFETCH_PAGE_SIZE	SZ_4K
#define MIN_PREFETCH		512
#define TO_SECOND_LEVEL		2

/* Is given each contiguous piece in turn. Always inlined, to avoid the indirect call. */
typedef void mrc_visitor(void *context, void *memory, u32 size);

/*
 * The processor's own prefetching ends with each page, and the next one begins with a miss in the
 * TLB too. Past what is wanted now only a little is fetched, as another CPU may be storing there.
 */
static __always_inline void prefetch_page(const void *page, u32 wanted)
{
	const void *end = page + clamp_t(u32, wanted, MIN_PREFETCH, PREFETCH_PAGE_SIZE);

	for (; page < end; page += 4 * L1_CACHE_BYTES) {
		__builtin_prefetch(page, 0, TO_SECOND_LEVEL);
		__builtin_prefetch(page + L1_CACHE_BYTES, 0, TO_SECOND_LEVEL);
		__builtin_prefetch(page + 2 * L1_CACHE_BYTES, 0, TO_SECOND_LEVEL);
		__builtin_prefetch(page + 3 * L1_CACHE_BYTES, 0, TO_SECOND_LEVEL);
	}
}

static __always_inline void *memory_at(const struct mrc_extent *extent, u64 position)
{
	return extent->blocks[position >> extent->block_shift] +
	       (position & (BIT_ULL(extent->block_shift) - 1));
}

static __always_inline void visit_extent(const struct mrc_extent *extent, u64 iova, u32 size,
					 mrc_visitor *visit, void *context)
{
	u32 page_size = min_t(u64, BIT_ULL(extent->block_shift), PREFETCH_PAGE_SIZE);
	u64 position = extent->origin + (iova - extent->iova);

	if (!extent->blocks) {
		visit(context, mrc_dma_pointer(iova), size);
		return;
	}
	while (size) {
		u32 left = page_size - (position & (page_size - 1)), piece = min(size, left);

		if (piece == left && position + piece < extent->origin + extent->length)
			prefetch_page(memory_at(extent, position + piece), size - piece);
		visit(context, memory_at(extent, position), piece);
		position += piece;
		size -= piece;
	}
}

static noinline bool refuse(void)
{
	mrc_key_take_miss();
	return false;
}

/* Notes a miss if not. */
static noinline bool has_pages(const struct mrc_extent *extent, const struct mrc_buffer *buffer,
			       const struct ib_sge *sge, u32 offset, u32 size)
{
	u64 iova = sge->addr + offset;

	if (mrc_pager_holds(extent->pager, extent->origin + (iova - extent->iova), size,
			    buffer->rights & MRC_WRITE_RIGHTS))
		return true;
	this_cpu_ptr(&mrc_key_users)->miss = (struct mrc_miss){
		buffer->who, iova, size, sge->length - offset - size, sge->lkey, buffer->rights
	};
	return false;
}

/* With no @visit, it only checks the key. */
static __always_inline bool visit_sge(const struct mrc_buffer *buffer, const struct ib_sge *sge,
				      u32 offset, u32 size, mrc_visitor *visit, void *context)
{
	struct mrc_key *key = mrc_key_recall(buffer->who, sge->lkey);
	bool granted;

	if (!key)
		return refuse();
	mrc_key_begin_use(key);
	granted = mrc_key_grants(key, buffer->who, sge->lkey, sge->addr, sge->length,
				 buffer->rights) || refuse();
	if (granted && visit && unlikely(key->extent.pager))
		granted = has_pages(&key->extent, buffer, sge, offset, size);
	if (granted && visit)
		visit_extent(&key->extent, sge->addr + offset, size, visit, context);
	mrc_key_end_use(key);
	return granted;
}

static __always_inline bool visit_buffer(const struct mrc_buffer *buffer, u32 offset, u32 size,
					 mrc_visitor *visit, void *context)
{
	const struct ib_sge *sge;

	for (sge = buffer->sges; size && sge < buffer->sges + buffer->count; sge++) {
		u32 piece;

		if (offset >= sge->length) {
			offset -= sge->length;
			continue;
		}
		piece = min(size, sge->length - offset);
		if (!visit_sge(buffer, sge, offset, piece, visit, context))
			return false;
		size -= piece;
		offset = 0;
	}
	return !size || refuse();
}

bool mrc_buffer_check(const struct mrc_buffer *buffer)
{
	const struct ib_sge *sge;

	for (sge = buffer->sges; sge < buffer->sges + buffer->count; sge++)
		if (sge->length && !visit_sge(buffer, sge, 0, 0, NULL, NULL))
			return false;
	return true;
}

bool mrc_buffer_narrow(const struct mrc_buffer *buffer, u32 offset, u32 size,
		       struct mrc_target *target)
{
	const struct ib_sge *sge;

	for (sge = buffer->sges; sge < buffer->sges + buffer->count; sge++) {
		if (offset < sge->length) {
			*target = (struct mrc_target){ buffer->who, *sge, offset, buffer->rights };
			return size <= sge->length - offset;
		}
		offset -= sge->length;
	}
	return false;
}

static __always_inline void add_to_frame(void *frame, void *memory, u32 size)
{
	mrc_frame_add(frame, memory, size);
}

bool mrc_buffer_gather(const struct mrc_buffer *buffer, u32 offset, u32 size,
		       struct mrc_frame *frame)
{
	if (buffer->who)
		return visit_buffer(buffer, offset, size, add_to_frame, frame);
	mrc_frame_add(frame, (const u8 *)buffer->sges + offset, size);
	return true;
}

/* In a run, trailers and headers lie between the payloads. */
struct payloads {
	struct mrc_reader reader;
	u32 left;		/* of this one */
	u32 each;
	u32 gap;
};

static __always_inline void copy_payload(void *context, void *memory, u32 size)
{
	struct payloads *payloads = context;
	const u8 *data;
	u32 piece;

	for (; size; size -= piece, memory += piece, payloads->left -= piece) {
		if (!payloads->left) {
			mrc_reader_skip(&payloads->reader, payloads->gap);
			payloads->left = payloads->each;
		}
		piece = mrc_reader_take(&payloads->reader, min(size, payloads->left), &data);
		if (!piece)
			return;
		mrc_copy(memory, data, piece);
	}
}

bool mrc_buffer_scatter(const struct mrc_buffer *buffer, u32 offset,
			const struct mrc_packet *packet)
{
	u32 each = mrc_packet_payload_of_each(packet);
	struct payloads payloads = { packet->payload, each, each, packet->size - each };

	return visit_buffer(buffer, offset, packet->payload_size, copy_payload, &payloads);
}

struct ordered_copy {
	struct mrc_reader reader;
	u32 unordered;		/* bytes still to come before the ordered tail */
};

/* Stores the widest aligned unit that fits, whole, and returns its size. */
static u32 store_unit(void *to, const void *from, u32 size)
{
	/* A reader that sees this unit sees all before it. memcpy() promises no such thing. */
	smp_wmb();
	if (size >= sizeof(long) && IS_ALIGNED((uintptr_t)to, sizeof(long))) {
		WRITE_ONCE(*(long *)to, get_unaligned((const long *)from));
		return sizeof(long);
	}
	if (size >= sizeof(u32) && IS_ALIGNED((uintptr_t)to, sizeof(u32))) {
		WRITE_ONCE(*(u32 *)to, get_unaligned((const u32 *)from));
		return sizeof(u32);
	}
	if (size >= sizeof(u16) && IS_ALIGNED((uintptr_t)to, sizeof(u16))) {
		WRITE_ONCE(*(u16 *)to, get_unaligned((const u16 *)from));
		return sizeof(u16);
	}
	WRITE_ONCE(*(u8 *)to, *(const u8 *)from);
	return 1;
}

static void copy_payload_in_order(void *context, void *memory, u32 size)
{
	struct ordered_copy *copy = context;
	u32 bulk = min(size, copy->unordered), done = 0;
	u8 bounce[ORDERED_TAIL_SIZE] __uninitialized;
	const u8 *tail;

	if (bulk)
		mrc_reader_copy(&copy->reader, memory, bulk);
	copy->unordered -= bulk;
	size -= bulk;
	tail = size ? mrc_reader_get(&copy->reader, size, bounce) : NULL;
	while (tail && done < size)
		done += store_unit(memory + bulk + done, tail + done, size - done);
}

bool mrc_buffer_scatter_in_order(const struct mrc_buffer *buffer, const struct mrc_packet *packet)
{
	struct ordered_copy copy = { packet->payload };

	if (packet->payload_size > ORDERED_TAIL_SIZE)
		copy.unordered = packet->payload_size - ORDERED_TAIL_SIZE;
	return visit_buffer(buffer, 0, packet->payload_size, copy_payload_in_order, &copy);
}

static void copy_bytes(void *context, void *memory, u32 size)
{
	const void **data = context;

	memcpy(memory, *data, size);
	*data += size;
}

bool mrc_buffer_write(const struct mrc_buffer *buffer, u32 offset, const void *data, u32 size)
{
	return visit_buffer(buffer, offset, size, copy_bytes, &data);
}

struct atomic_operation {
	const struct mrc_header *request;
	u64 old;
	bool done;
};

/* A zero-based window can misalign a word whose remote address is aligned. */
static void run_atomic(void *context, void *memory, u32 size)
{
	struct atomic_operation *operation = context;
	const struct mrc_data *data = &operation->request->data;

	if (size != sizeof(u64) || !IS_ALIGNED((uintptr_t)memory, sizeof(u64)))
		return;
	if (operation->request->opcode == MRC_OP_COMPARE_SWAP ||
	    operation->request->opcode == MRC_ROCE_OP(MRC_OP_COMPARE_SWAP))
		operation->old = atomic64_cmpxchg(memory, data->compare, data->operand);
	else
		operation->old = atomic64_fetch_add(data->operand, memory);
	operation->done = true;
}

bool mrc_buffer_atomic(const struct mrc_buffer *buffer, const struct mrc_packet *packet, u64 *old)
{
	struct atomic_operation operation = { &packet->header };

	visit_buffer(buffer, 0, sizeof(u64), run_atomic, &operation);
	*old = operation.old;
	return operation.done;
}
