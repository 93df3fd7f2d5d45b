// SPDX-License-Identifier: GPL-2.0
/*
 * Tries the module's own CRC and copy against crc32_le(), by every method that this processor
 * has. Loading it runs the test, and fails if that does.
 */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/module.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "frame/crc.c"

/* Every size up to this is tried: a packet's, and a little more. */
#define EVERY_SIZE	4200
#define ALIGNMENTS	64
#define GUARD_SIZE	64
#define GUARD_BYTE	0xa5
#define BUFFER_SIZE	SZ_128K

static const unsigned int long_sizes[] = { 8191, 8192, 9000, 32768, 65535, 65536, 100003 };

static unsigned int alignments = ALIGNMENTS;
module_param(alignments, uint, 0444);
MODULE_PARM_DESC(alignments, "how many to try at each size; successive sizes take turns at all 64");

static unsigned int methods, cases;
module_param(methods, uint, 0444);
MODULE_PARM_DESC(methods, "how many were tried, with the kernel's own");
module_param(cases, uint, 0444);
MODULE_PARM_DESC(cases, "how many sizes and alignments each of them passed");

/* An unmapped page lies at each end of these. */
static u8 *source, *target;

static const char *find_fault(enum mrc_crc_method method, u32 seed, u32 expected, u8 *to,
			      const u8 *from, unsigned int size)
{
	memset(to - GUARD_SIZE, GUARD_BYTE, size + 2 * GUARD_SIZE);
	if (mrc_crc(method, seed, from, size) != expected)
		return "wrong CRC";
	if (mrc_crc_copy(method, seed, to, from, size) != expected)
		return "wrong CRC of a copy";
	if (memcmp(to, from, size))
		return "wrong bytes copied";
	if (memchr_inv(to - GUARD_SIZE, GUARD_BYTE, GUARD_SIZE) ||
	    memchr_inv(to + size, GUARD_BYTE, GUARD_SIZE))
		return "stored out of bounds";
	return NULL;
}

static bool passes(u8 *to, const u8 *from, unsigned int size)
{
	u32 seed = get_random_u32(), expected = crc32_le(seed, from, size);
	enum mrc_crc_method best, method = MRC_CRC_KERNEL;
	const char *fault = find_fault(method, seed, expected, to, from, size);

	local_bh_disable();
	best = mrc_crc_begin();
	while (!fault && method < best)
		fault = find_fault(++method, seed, expected, to, from, size);
	mrc_crc_end(best);
	local_bh_enable();

	if (fault) {
		pr_err("method %u, %u bytes from %td to %td, seed %#x: %s\n", method, size,
		       from - source, to - target, seed, fault);
		return false;
	}
	if (!cases || best + 1U < methods)
		methods = best + 1U;
	cases++;
	return true;
}

static bool passes_at(unsigned int size)
{
	unsigned int i;

	for (i = 0; i < alignments; i++) {
		/* By this step, each size modulo a vector's meets each alignment. */
		unsigned int turn = (size + size / ALIGNMENTS) * alignments + i;
		u8 *to = target + GUARD_SIZE + (turn + size / 3) % ALIGNMENTS;

		if (!passes(to, source + turn % ALIGNMENTS, size))
			return false;
	}
	cond_resched();
	/* A read beyond the end faults here. */
	return passes(target + GUARD_SIZE, source + BUFFER_SIZE - size, size);
}

static bool passes_all(void)
{
	unsigned int i;

	get_random_bytes(source, BUFFER_SIZE);
	for (i = 0; i <= EVERY_SIZE; i++)
		if (!passes_at(i))
			return false;
	for (i = 0; i < ARRAY_SIZE(long_sizes); i++)
		if (!passes_at(long_sizes[i]))
			return false;
	return true;
}

static int __init lab_crc_init(void)
{
	int err = -ENOMEM;

	mrc_crc_init();
	source = vmalloc(BUFFER_SIZE);
	target = vmalloc(BUFFER_SIZE);
	if (source && target)
		err = passes_all() ? 0 : -EILSEQ;
	vfree(source);
	vfree(target);
	return err;
}

static void __exit lab_crc_exit(void)
{
}

module_init(lab_crc_init);
module_exit(lab_crc_exit);

MODULE_DESCRIPTION("Tests mrc's CRC routines");
MODULE_LICENSE("GPL");
