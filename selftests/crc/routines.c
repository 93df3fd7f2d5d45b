// SPDX-License-Identifier: GPL-2.0
/* Just enough of the kernel for kernel/frame/fold.h. */
#include <stdbool.h>

#include "routines.h"

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

#include "frame/fold.h"

static __always_inline u32 run_form(enum fold_form form, u32 crc, u8 *to, const u8 *from,
				    size_t size)
{
	if (to)
		return fold_crc(form, true, crc, to, from, size);
	return fold_crc(form, false, crc, NULL, from, size);
}

u32 run_fold(int bits, u32 crc, u8 *to, const u8 *from, size_t size)
{
	if (bits == 512)
		return run_form(FOLD_ZMM, crc, to, from, size);
	if (bits == 256)
		return run_form(FOLD_YMM, crc, to, from, size);
	return run_form(FOLD_SSE, crc, to, from, size);
}
