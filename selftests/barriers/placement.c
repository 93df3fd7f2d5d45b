// SPDX-License-Identifier: GPL-2.0
/* Just enough of the kernel and the module for the ordered copy of kernel/queue/memory.c. */
#include <string.h>

#include "placement.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;

#define __uninitialized
#define IS_ALIGNED(value, size)	((value) % (size) == 0)
#define smp_wmb			record_barrier

#define WRITE_ONCE(place, value) \
	record_store(&(place), &(typeof(place)){ value }, sizeof(place), true)

#define get_unaligned(from) \
	(*(typeof(from))memcpy(&(uint64_t){ 0 }, from, sizeof(*(from))))

struct mrc_reader {
	const u8 *data;
};

struct mrc_packet {
	struct mrc_reader payload;
	u32 payload_size;
};

struct mrc_buffer {
	u8 *memory;
};

static u32 min(u32 a, u32 b)
{
	return a < b ? a : b;
}

static const u8 *mrc_reader_get(struct mrc_reader *reader, u32 size, void *bounce)
{
	reader->data += size;
	return memcpy(bounce, reader->data - size, size);
}

static void mrc_reader_copy(struct mrc_reader *reader, void *to, u32 size)
{
	record_store(to, reader->data, size, false);
	reader->data += size;
}

/* A region is visited page by page. */
static bool visit_buffer(const struct mrc_buffer *buffer, u32 offset, u32 size,
			 void (*visit)(void *context, void *memory, u32 size), void *context)
{
	u8 *memory = buffer->memory + offset;
	u32 piece;

	for (; size; size -= piece, memory += piece) {
		piece = min(size, PLACEMENT_PAGE_SIZE - (uintptr_t)memory % PLACEMENT_PAGE_SIZE);
		visit(context, memory, piece);
	}
	return true;
}

#include "ordered_copy.inc"

bool place_last_packet(void *memory, const void *payload, u32 size)
{
	struct mrc_packet packet = { { payload }, size };
	struct mrc_buffer buffer = { memory };

	return mrc_buffer_scatter_in_order(&buffer, &packet);
}
