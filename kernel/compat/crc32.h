/* SPDX-License-Identifier: GPL-2.0 */
/* The fastest CRC-32 that the kernel has. On older ones it is behind the crypto API. */
#ifndef MRC_COMPAT_CRC32_H
#define MRC_COMPAT_CRC32_H

#include <linux/crc32.h>

#include "mrc_features.h"

#ifdef MRC_HAVE_FAST_CRC32_LE

#define MRC_CRC32_MODULE		""
#define mrc_crc32			crc32_le

static inline int mrc_crc32_init(void)
{
	return 0;
}

static inline void mrc_crc32_exit(void)
{
}

#else

/* This alias covers both the generic and the accelerated implementation. */
#define MRC_CRC32_MODULE		"crc32"

/* Below this, setting up the vector unit costs more than the tables do. */
#define MRC_CRC32_ACCELERATED_MIN_SIZE	128

int mrc_crc32_init(void);
void mrc_crc32_exit(void);
u32 mrc_crc32_accelerated(u32 crc, const void *data, unsigned int size);

static inline u32 mrc_crc32(u32 crc, const void *data, unsigned int size)
{
	if (size < MRC_CRC32_ACCELERATED_MIN_SIZE)
		return crc32_le(crc, data, size);
	return mrc_crc32_accelerated(crc, data, size);
}

#endif
#endif
