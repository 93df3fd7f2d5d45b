/* SPDX-License-Identifier: GPL-2.0 */
/* Copying a payload. */
#ifndef MRC_FRAME_COPY_H
#define MRC_FRAME_COPY_H

#include <linux/string.h>
#ifdef CONFIG_X86
#include <asm/cpufeature.h>
#endif

/* Below this, starting a string instruction costs more than a loop. */
#define MRC_STRING_COPY_MIN_SIZE	512

/*
 * On x86 without FSRM, memcpy() is a loop, for the sake of short copies. Long ones do better
 * with the string instruction that copy_page() uses. KASAN could not see it, so it gets memcpy().
 * So does User-Mode Linux, which sets CONFIG_X86_64 but has no cpu_feature_enabled() that builds.
 */
static __always_inline void mrc_copy(void *to, const void *from, size_t size)
{
#if defined(CONFIG_X86) && defined(CONFIG_64BIT) && !defined(CONFIG_KASAN)
	if (size >= MRC_STRING_COPY_MIN_SIZE && cpu_feature_enabled(X86_FEATURE_REP_GOOD) &&
	    !cpu_feature_enabled(X86_FEATURE_FSRM)) {
		size_t words = size / sizeof(u64);

		asm volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(words) : : "memory");
		size %= sizeof(u64);
		if (!size)
			return;
	}
#endif
	memcpy(to, from, size);
}

#endif
