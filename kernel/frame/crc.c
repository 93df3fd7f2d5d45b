// SPDX-License-Identifier: GPL-2.0
#include "frame/crc.h"

#if MRC_CRC_HAS_VECTORS

#include <linux/cache.h>
#include <linux/instrumented.h>
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

#include "frame/fold.h"

static_assert(MRC_CRC_FOLD_MIN_SIZE == FOLD_LANE);

/*
 * Holding the vector unit forbids preemption, and a real-time kernel's spinlocks and allocator
 * may sleep. There it is held for each sum, and not for the section.
 */
#define HELD_FOR_SECTION	(!IS_ENABLED(CONFIG_PREEMPT_RT))

static enum mrc_crc_method best_method __ro_after_init;

/* Whether the kernel has enabled those registers. User-Mode Linux leaves that to its host. */
#ifdef CONFIG_X86
#define HAS_YMM		cpu_has_xfeatures(XFEATURE_MASK_YMM, NULL)
#define HAS_ZMM		cpu_has_xfeatures(XFEATURE_MASK_AVX512, NULL)
#else
#define HAS_YMM		true
#define HAS_ZMM		true
#endif

static enum mrc_crc_method choose_method(void)
{
	if (!boot_cpu_has(X86_FEATURE_PCLMULQDQ))
		return MRC_CRC_KERNEL;
	if (!boot_cpu_has(X86_FEATURE_VPCLMULQDQ) || !boot_cpu_has(X86_FEATURE_AVX2) || !HAS_YMM)
		return MRC_CRC_128;
	/*
	 * Ice Lake and its kin lower their clock after 512-bit instructions, at the cost of every
	 * program. Only recent kernels list them, but BF16 tells them from Sapphire Rapids and
	 * Zen 4 on any.
	 */
	if (!boot_cpu_has(X86_FEATURE_AVX512F) || !boot_cpu_has(X86_FEATURE_AVX512_BF16) ||
	    !HAS_ZMM)
		return MRC_CRC_256;
	return MRC_CRC_512;
}

void mrc_crc_init(void)
{
	best_method = choose_method();
}

enum mrc_crc_method mrc_crc_begin(void)
{
	if (best_method == MRC_CRC_KERNEL || !irq_fpu_usable())
		return MRC_CRC_KERNEL;
	if (HELD_FOR_SECTION)
		kernel_fpu_begin();
	return best_method;
}

void mrc_crc_release_vectors(void)
{
	if (HELD_FOR_SECTION)
		kernel_fpu_end();
}

static __always_inline u32 fold_by(enum mrc_crc_method method, bool copy, u32 crc, void *to,
				   const void *from, size_t size)
{
	if (!HELD_FOR_SECTION)
		kernel_fpu_begin();
	if (method == MRC_CRC_128)
		crc = fold_crc(FOLD_SSE, copy, crc, to, from, size);
	else if (method == MRC_CRC_256)
		crc = fold_crc(FOLD_YMM, copy, crc, to, from, size);
	else
		crc = fold_crc(FOLD_ZMM, copy, crc, to, from, size);
	if (!HELD_FOR_SECTION)
		kernel_fpu_end();
	return crc;
}

u32 mrc_crc_fold(u32 crc, const void *data, size_t size, enum mrc_crc_method method)
{
	instrument_read(data, size);
	return fold_by(method, false, crc, NULL, data, size);
}

u32 mrc_crc_fold_copy(u32 crc, void *to, const void *from, size_t size, enum mrc_crc_method method)
{
	/* KCSAN is not told of this read, with which a program is free to race. */
	kasan_check_read(from, size);
	instrument_write(to, size);
	return fold_by(method, true, crc, to, from, size);
}

#endif
