/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Moving bytes between packets and registered memory. All of it runs under RCU with
 * bottom halves disabled, and returns false if a key does not grant the access.
 * Empty SGEs and empty transfers need no key. A transfer also fails, and leaves a mrc_miss, if a
 * page of an on-demand region is absent.
 */
#ifndef MRC_QUEUE_MEMORY_H
#define MRC_QUEUE_MEMORY_H

#include "frame/frame.h"
#include "frame/packet.h"
#include "queue/key.h"

/* A list of SGEs as one run of bytes. A remote access is a list of one, with an R_Key. */
struct mrc_buffer {
	const struct mrc_accessor *who;	/* NULL, only to gather, if @sges are the bytes themselves */
	const struct ib_sge *sges;
	u32 count;
	u32 rights;
};

/* A place in one SGE. Unlike a buffer, it can be kept. */
struct mrc_target {
	const struct mrc_accessor *who;
	struct ib_sge sge;
	u32 offset;
	u32 rights;
};

static inline struct mrc_buffer mrc_target_buffer(const struct mrc_target *target)
{
	return (struct mrc_buffer){ target->who, &target->sge, 1, target->rights };
}

/* Finds @size bytes from @offset on, and checks no key. Returns false unless one SGE has them. */
bool mrc_buffer_narrow(const struct mrc_buffer *buffer, u32 offset, u32 size,
		       struct mrc_target *target);

bool mrc_buffer_check(const struct mrc_buffer *buffer);

/* Adds @size bytes from @offset on to the frame's packet. */
bool mrc_buffer_gather(const struct mrc_buffer *buffer, u32 offset, u32 size,
		       struct mrc_frame *frame);

/* Copies the packet's payload to @offset. */
bool mrc_buffer_scatter(const struct mrc_buffer *buffer, u32 offset,
			const struct mrc_packet *packet);

/* The same for the packet that ends a write, whose last bytes a program may be polling. */
bool mrc_buffer_scatter_in_order(const struct mrc_buffer *buffer, const struct mrc_packet *packet);

bool mrc_buffer_write(const struct mrc_buffer *buffer, u32 offset, const void *data, u32 size);

/* Runs the atomic in @packet on the buffer, which is 8 bytes. */
bool mrc_buffer_atomic(const struct mrc_buffer *buffer, const struct mrc_packet *packet, u64 *old);

#endif
