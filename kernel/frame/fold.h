/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CRC-32 by x86-64's carry-less multiplication, with or without a copy on the way.
 *
 * A message is a polynomial M over GF(2), whose first bit is the highest power, and its CRC is
 * M * x^32 mod P. Any 16 bytes of it can be "folded": multiplied by x^(8 * n) mod P, and XORed
 * into the 16 that lie n bytes further on. That leaves the CRC as it was. So the message is folded
 * down to its last 16 bytes, and only those are divided by P.
 *
 * The compiler is forbidden the vector registers, so they keep their values from one asm statement
 * to the next. This file also compiles into a test that runs on the machine's own processor.
 */
#ifndef MRC_FRAME_FOLD_H
#define MRC_FRAME_FOLD_H

#include <linux/types.h>

/* Bytes that are folded as one. A vector register has one, two or four such lanes. */
#define FOLD_LANE		16

/* Which instructions to use. The last three are encoded as AVX, which is slow to mix with SSE. */
enum fold_form { FOLD_SSE, FOLD_XMM, FOLD_YMM, FOLD_ZMM };

/* Register numbers. Four sums run side by side, to hide the multiplier's latency. */
enum { SUM0, SUM1, SUM2, SUM3, NEXT, PRODUCT, FACTORS, LAST };

/*
 * To fold by n bytes, a lane's first half is multiplied by x^(8 * n + 31) mod P, and its second by
 * x^(8 * n - 33) mod P. Each is 33 short of the distance, since a product of 64 and 32 bits fills
 * only the first 95 of a lane's 128. As in the CRC register, bit 0 is the highest power:
 *
 *	def power(e, r=1 << 31):
 *		for _ in range(e): r = r >> 1 ^ (r & 1) * 0xedb88320
 *		for _ in range(-e): r = r << 1 ^ (r >> 31) * 0x1db710641
 *		return r
 */
struct fold_factors {
	u64 first, second;
};

/* For n = 1 to 15. */
static const struct fold_factors fold_by_bytes[] = {
	{ 0x77073096, 0x3f036dc2 }, { 0x191b3141, 0x7555a0f1 }, { 0x01c26a37, 0xcacf972a },
	{ 0xb8bc6765, 0xdb710641 }, { 0x3d6029b0, 0x01000000 }, { 0xcb5cd3a5, 0x00010000 },
	{ 0xa6770bb4, 0x00000100 }, { 0xccaa009e, 0x00000001 }, { 0x177b1443, 0x77073096 },
	{ 0xefc26b3e, 0x191b3141 }, { 0xc18edfc0, 0x01c26a37 }, { 0x9ba54c6f, 0xb8bc6765 },
	{ 0xdd96d985, 0x3d6029b0 }, { 0x9d0fe176, 0xcb5cd3a5 }, { 0xb9fbdbe8, 0xa6770bb4 },
};

/* For n = 16, 32, 64, 128 and 256. */
static const struct fold_factors fold_by_lanes[] = {
	{ 0xae689191, 0xccaa009e }, { 0xf1da05aa, 0x81256527 }, { 0x8f352d95, 0x1d9513d7 },
	{ 0x33fff533, 0x910eeec1 }, { 0xce3371cb, 0xe95c1271 },
};

/* The 64 bits of x^95 / P without its remainder, and the 33 of P. */
static const struct fold_factors fold_divisor = { 0xb4e5b025f7011641, 0x1db710641 };

/* The lane at byte n of this keeps the last n bytes of another. */
static const u64 fold_masks[] = { 0, 0, ~0ULL, ~0ULL };

/* One step, in the given form. Register numbers are operands, as in "%%xmm%c0". */
#define fold_asm(form, sse, xmm, ymm, zmm, ...) do {			\
	if ((form) == FOLD_SSE)						\
		asm volatile(sse : : __VA_ARGS__ : "memory");		\
	else if ((form) == FOLD_XMM)					\
		asm volatile(xmm : : __VA_ARGS__ : "memory");		\
	else if ((form) == FOLD_YMM)					\
		asm volatile(ymm : : __VA_ARGS__ : "memory");		\
	else								\
		asm volatile(zmm : : __VA_ARGS__ : "memory");		\
} while (0)

/* The same, for a step on the first lane alone. */
#define fold_lane_asm(form, sse, avx, ...) fold_asm(form, sse, avx, avx, avx, __VA_ARGS__)

static __always_inline size_t fold_width(enum fold_form form)
{
	return form == FOLD_ZMM ? 4 * FOLD_LANE : form == FOLD_YMM ? 2 * FOLD_LANE : FOLD_LANE;
}

static __always_inline void fold_load(enum fold_form form, int reg, const void *from)
{
	fold_asm(form, "movdqu %1, %%xmm%c0", "vmovdqu %1, %%xmm%c0", "vmovdqu %1, %%ymm%c0",
		 "vmovdqu64 %1, %%zmm%c0", "i"(reg), "m"(*(const u8 *)from));
}

static __always_inline void fold_store(enum fold_form form, int reg, u8 *to)
{
	fold_asm(form, "movdqu %%xmm%c0, %1", "vmovdqu %%xmm%c0, %1", "vmovdqu %%ymm%c0, %1",
		 "vmovdqu64 %%zmm%c0, %1", "i"(reg), "m"(*to));
}

/* The folds that follow are by @distance bytes, a power of two. */
static __always_inline void fold_aim(enum fold_form form, size_t distance)
{
	fold_asm(form, "movdqu %1, %%xmm%c0", "vmovdqu %1, %%xmm%c0",
		 "vbroadcasti128 %1, %%ymm%c0", "vbroadcasti32x4 %1, %%zmm%c0",
		 "i"(FACTORS), "m"(fold_by_lanes[__builtin_ctzl(distance / FOLD_LANE)]));
}

/* Folds each lane of register @sum onto that of @onto, and leaves the result in @sum. */
static __always_inline void fold(enum fold_form form, int sum, int onto)
{
	fold_asm(form,
		 "movdqa %%xmm%c0, %%xmm%c3\n\t"
		 "pclmulqdq $0x00, %%xmm%c2, %%xmm%c3\n\t"
		 "pclmulqdq $0x11, %%xmm%c2, %%xmm%c0\n\t"
		 "pxor %%xmm%c1, %%xmm%c3\n\t"
		 "pxor %%xmm%c3, %%xmm%c0",

		 "vpclmulqdq $0x00, %%xmm%c2, %%xmm%c0, %%xmm%c3\n\t"
		 "vpclmulqdq $0x11, %%xmm%c2, %%xmm%c0, %%xmm%c0\n\t"
		 "vpxor %%xmm%c1, %%xmm%c3, %%xmm%c3\n\t"
		 "vpxor %%xmm%c3, %%xmm%c0, %%xmm%c0",

		 "vpclmulqdq $0x00, %%ymm%c2, %%ymm%c0, %%ymm%c3\n\t"
		 "vpclmulqdq $0x11, %%ymm%c2, %%ymm%c0, %%ymm%c0\n\t"
		 "vpxor %%ymm%c1, %%ymm%c3, %%ymm%c3\n\t"
		 "vpxor %%ymm%c3, %%ymm%c0, %%ymm%c0",

		 "vpclmulqdq $0x00, %%zmm%c2, %%zmm%c0, %%zmm%c3\n\t"
		 "vpclmulqdq $0x11, %%zmm%c2, %%zmm%c0, %%zmm%c0\n\t"
		 "vpternlogq $0x96, %%zmm%c1, %%zmm%c3, %%zmm%c0",	/* XOR of all three */
		 "i"(sum), "i"(onto), "i"(FACTORS), "i"(PRODUCT));
}

/* Starting from @crc is the same as XORing it into the first four bytes, which are in SUM0. */
static __always_inline void fold_seed(enum fold_form form, u32 crc)
{
	fold_asm(form,
		 "movd %2, %%xmm%c1\n\tpxor %%xmm%c1, %%xmm%c0",
		 "vmovd %2, %%xmm%c1\n\tvpxor %%xmm%c1, %%xmm%c0, %%xmm%c0",
		 "vmovd %2, %%xmm%c1\n\tvpxor %%ymm%c1, %%ymm%c0, %%ymm%c0",
		 "vmovd %2, %%xmm%c1\n\tvpxorq %%zmm%c1, %%zmm%c0, %%zmm%c0",
		 "i"(SUM0), "i"(NEXT), "r"(crc));
}

/* Folds the lanes of SUM0 into one. */
static __always_inline void fold_lanes(enum fold_form form)
{
	if (form == FOLD_ZMM) {
		asm volatile("vextracti64x4 $1, %%zmm%c0, %%ymm%c1" : : "i"(SUM0), "i"(NEXT));
		fold_aim(FOLD_YMM, 2 * FOLD_LANE);
		fold(FOLD_YMM, SUM0, NEXT);
	}
	if (form >= FOLD_YMM) {
		asm volatile("vextracti128 $1, %%ymm%c0, %%xmm%c1" : : "i"(SUM0), "i"(NEXT));
		fold_aim(FOLD_XMM, FOLD_LANE);
		fold(FOLD_XMM, SUM0, NEXT);
		/* Upper halves left in use would slow down whoever next runs SSE code. */
		asm volatile("vzeroupper");
	}
}

/* Folds SUM0 onto the last @size bytes of LAST, which are fewer than a lane. */
static __always_inline void fold_tail(enum fold_form form, size_t size)
{
	fold_load(form, NEXT, (const u8 *)fold_masks + size);
	fold_lane_asm(form, "pand %%xmm%c1, %%xmm%c0", "vpand %%xmm%c1, %%xmm%c0, %%xmm%c0",
		      "i"(NEXT), "i"(LAST));
	fold_load(form, FACTORS, &fold_by_bytes[size - 1]);
	fold(form, SUM0, NEXT);
}

/*
 * Returns SUM0 * x^32 mod P. A fold by 8 bytes leaves that, not yet reduced, in the lane's first
 * 96 bits. Barrett's method then finds the quotient by one multiplication, and what to take away
 * by another.
 */
static __always_inline u32 fold_divide(enum fold_form form)
{
	u32 crc;

	fold_lane_asm(form, "pxor %%xmm%c0, %%xmm%c0", "vpxor %%xmm%c0, %%xmm%c0, %%xmm%c0",
		      "i"(NEXT));
	fold_load(form, FACTORS, &fold_by_bytes[8 - 1]);
	fold(form, SUM0, NEXT);
	fold_load(form, FACTORS, &fold_divisor);
	if (form == FOLD_SSE)
		asm volatile("movdqa %%xmm%c1, %%xmm%c3\n\t"
			     "pclmulqdq $0x00, %%xmm%c2, %%xmm%c3\n\t"
			     "pclmulqdq $0x10, %%xmm%c2, %%xmm%c3\n\t"
			     "pxor %%xmm%c1, %%xmm%c3\n\t"
			     "punpckhqdq %%xmm%c3, %%xmm%c3\n\t"
			     "movd %%xmm%c3, %0"
			     : "=r"(crc) : "i"(SUM0), "i"(FACTORS), "i"(PRODUCT));
	else
		asm volatile("vpclmulqdq $0x00, %%xmm%c2, %%xmm%c1, %%xmm%c3\n\t"
			     "vpclmulqdq $0x10, %%xmm%c2, %%xmm%c3, %%xmm%c3\n\t"
			     "vpxor %%xmm%c1, %%xmm%c3, %%xmm%c3\n\t"
			     "vpextrd $2, %%xmm%c3, %0"
			     : "=r"(crc) : "i"(SUM0), "i"(FACTORS), "i"(PRODUCT));
	return crc;
}

struct fold_cursor {
	const u8 *from;
	u8 *to;
	bool copy;
};

/* Reads the next vector into register @reg. A copy is made from there, so it is what is summed. */
static __always_inline void fold_take(enum fold_form form, int reg, struct fold_cursor *at)
{
	fold_load(form, reg, at->from);
	at->from += fold_width(form);
	if (at->copy) {
		fold_store(form, reg, at->to);
		at->to += fold_width(form);
	}
}

static __always_inline void fold_next(enum fold_form form, int sum, struct fold_cursor *at)
{
	fold_take(form, NEXT, at);
	fold(form, sum, NEXT);
}

/*
 * Folds all the whole vectors of @size bytes, which are four or more, into one lane of SUM0.
 * Nothing is prefetched. Within a page the processor does as well by itself, and the page after
 * it is seldom the message's next.
 */
static __always_inline void fold_vectors(enum fold_form form, u32 crc, struct fold_cursor *at,
					 size_t size)
{
	size_t width = fold_width(form);
	const u8 *end = at->from + size - size % (4 * width);

	fold_take(form, SUM0, at);
	fold_take(form, SUM1, at);
	fold_take(form, SUM2, at);
	fold_take(form, SUM3, at);
	fold_seed(form, crc);
	fold_aim(form, 4 * width);
	while (at->from != end) {
		fold_next(form, SUM0, at);
		fold_next(form, SUM1, at);
		fold_next(form, SUM2, at);
		fold_next(form, SUM3, at);
	}
	fold_aim(form, 2 * width);
	fold(form, SUM0, SUM2);
	fold(form, SUM1, SUM3);
	fold_aim(form, width);
	fold(form, SUM0, SUM1);
	for (size %= 4 * width; size >= width; size -= width)
		fold_next(form, SUM0, at);
	fold_lanes(form);
}

/*
 * crc32_le() of @size bytes, which are FOLD_LANE or more. With @copy they are also stored at @to,
 * and the CRC is of what was stored even if @from is changing. @form and @copy are constants.
 */
static __always_inline u32 fold_crc(enum fold_form form, bool copy, u32 crc, u8 *to,
				    const u8 *from, size_t size)
{
	enum fold_form narrow = form == FOLD_SSE ? FOLD_SSE : FOLD_XMM;
	struct fold_cursor at = { from, to, copy };
	size_t tail = size % FOLD_LANE;

	/* The last lane overlaps the one before. It goes first, so that the other's bytes stay. */
	if (tail) {
		fold_load(narrow, LAST, from + size - FOLD_LANE);
		if (copy)
			fold_store(narrow, LAST, to + size - FOLD_LANE);
	}
	if (size >= 4 * fold_width(form)) {
		fold_vectors(form, crc, &at, size);
		size %= fold_width(form);
	} else {
		fold_take(narrow, SUM0, &at);
		fold_seed(narrow, crc);
		size -= FOLD_LANE;
	}
	fold_aim(narrow, FOLD_LANE);
	for (; size >= FOLD_LANE; size -= FOLD_LANE)
		fold_next(narrow, SUM0, &at);
	if (tail)
		fold_tail(narrow, tail);
	return fold_divide(narrow);
}

#endif
