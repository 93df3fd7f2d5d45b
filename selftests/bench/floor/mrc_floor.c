// SPDX-License-Identifier: GPL-2.0
/*
 * Times what every payload byte costs at least: a CRC and a copy at each end, by the
 * routines that the module uses. Loading it measures; its parameters report.
 */
#include <crypto/hash.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "frame/copy.h"

#define PACKET_SIZE	SZ_4K
#define BUFFER_SIZE	SZ_1M
#define ROUNDS		8

static unsigned long crc_ns, copy_ns;
module_param(crc_ns, ulong, 0444);
MODULE_PARM_DESC(crc_ns, "for one CRC of 1 MiB, in pieces of 4 KiB");
module_param(copy_ns, ulong, 0444);
MODULE_PARM_DESC(copy_ns, "for one copy of the same");

static void measure(struct crypto_shash *crc32, const u8 *from, u8 *to)
{
	SHASH_DESC_ON_STACK(state, crc32);
	u64 start_ns, summed_ns;
	size_t offset;

	state->tfm = crc32;
	crypto_shash_init(state);
	start_ns = ktime_get_ns();
	for (offset = 0; offset < ROUNDS * BUFFER_SIZE; offset += PACKET_SIZE)
		crypto_shash_update(state, from + offset % BUFFER_SIZE, PACKET_SIZE);
	summed_ns = ktime_get_ns();
	for (offset = 0; offset < ROUNDS * BUFFER_SIZE; offset += PACKET_SIZE) {
		size_t size = PACKET_SIZE;

		/* As for a packet, whose size the compiler cannot know. */
		OPTIMIZER_HIDE_VAR(size);
		mrc_copy(to + offset % BUFFER_SIZE, from + offset % BUFFER_SIZE, size);
	}
	copy_ns = (ktime_get_ns() - summed_ns) / ROUNDS;
	crc_ns = (summed_ns - start_ns) / ROUNDS;
}

static int __init floor_init(void)
{
	struct crypto_shash *crc32 = crypto_alloc_shash("crc32", 0, 0);
	u8 *buffers;

	if (IS_ERR(crc32))
		return PTR_ERR(crc32);
	buffers = vzalloc(2 * BUFFER_SIZE);
	if (buffers)
		measure(crc32, buffers, buffers + BUFFER_SIZE);
	vfree(buffers);
	crypto_free_shash(crc32);
	return crc_ns ? 0 : -ENOMEM;
}

static void __exit floor_exit(void)
{
}

module_init(floor_init);
module_exit(floor_exit);

MODULE_DESCRIPTION("The least that a byte can cost a software RDMA transport");
MODULE_LICENSE("GPL");
