/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CRC-32 as crc32_le() defines it, by itself or in one pass with a copy.
 *
 * Taking the vector unit costs as much as summing a packet, so it is taken once for many sums,
 * which form a section. A section may take spinlocks and allocate atomically. It must not sleep,
 * begin another, or call code that might want the vector unit.
 */
#ifndef MRC_FRAME_CRC_H
#define MRC_FRAME_CRC_H

#include <linux/crc32.h>

#include "frame/copy.h"

/* KMSAN cannot follow values through assembly. */
#if defined(CONFIG_X86_64) && !defined(CONFIG_KMSAN)
#define MRC_CRC_HAS_VECTORS	1
#else
#define MRC_CRC_HAS_VECTORS	0
#endif

/* The vector routines need this many bytes. */
#define MRC_CRC_FOLD_MIN_SIZE	16

/* A processor that is fit for one of these is fit for those before it. */
enum mrc_crc_method {
	MRC_CRC_KERNEL,		/* crc32_le() and a plain copy, which need no section */
	MRC_CRC_128,		/* PCLMULQDQ */
	MRC_CRC_256,		/* VPCLMULQDQ with AVX2 */
	MRC_CRC_512,		/* VPCLMULQDQ with AVX-512 */
} __packed;

#if MRC_CRC_HAS_VECTORS
void mrc_crc_init(void);

/* Begins a section, and returns the best method that may be used in it. */
enum mrc_crc_method mrc_crc_begin(void);
#else
static inline void mrc_crc_init(void)
{
}

static inline enum mrc_crc_method mrc_crc_begin(void)
{
	return MRC_CRC_KERNEL;
}
#endif

/* For the functions below. */
void mrc_crc_release_vectors(void);
u32 mrc_crc_fold(u32 crc, const void *data, size_t size, enum mrc_crc_method method);
u32 mrc_crc_fold_copy(u32 crc, void *to, const void *from, size_t size, enum mrc_crc_method method);

static __always_inline bool mrc_crc_is_vector(enum mrc_crc_method method)
{
	return MRC_CRC_HAS_VECTORS && method != MRC_CRC_KERNEL;
}

/* @method is what mrc_crc_begin() returned, or MRC_CRC_KERNEL if that was not called. */
static __always_inline void mrc_crc_end(enum mrc_crc_method method)
{
	if (mrc_crc_is_vector(method))
		mrc_crc_release_vectors();
}

static __always_inline u32 mrc_crc(enum mrc_crc_method method, u32 crc, const void *data,
				   size_t size)
{
	if (mrc_crc_is_vector(method) && size >= MRC_CRC_FOLD_MIN_SIZE)
		return mrc_crc_fold(crc, data, size, method);
	return crc32_le(crc, data, size);
}

/* The CRC is of what was stored at @to, since a program may be changing @from. */
static __always_inline u32 mrc_crc_copy(enum mrc_crc_method method, u32 crc, void *to,
					const void *from, size_t size)
{
	if (mrc_crc_is_vector(method) && size >= MRC_CRC_FOLD_MIN_SIZE)
		return mrc_crc_fold_copy(crc, to, from, size, method);
	mrc_copy(to, from, size);
	return crc32_le(crc, to, size);
}

#endif
