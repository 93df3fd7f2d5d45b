// SPDX-License-Identifier: GPL-2.0
#include <crypto/hash.h>
#include <linux/crc32.h>

#include "net/icrc.h"

/* Below this, setting up the vector unit costs more than the tables do. */
#define ACCELERATED_MIN_SIZE	128

/* On x86, crc32_le() is table-driven, and the fast code is behind the crypto API. */
static struct crypto_shash *accelerated __read_mostly;

int mrc_icrc_init(void)
{
	accelerated = crypto_alloc_shash("crc32", 0, 0);
	if (IS_ERR(accelerated)) {
		pr_err("the kernel has no crc32 hash (CONFIG_CRYPTO_CRC32): %pe\n", accelerated);
		return PTR_ERR(accelerated);
	}
	if (crypto_shash_descsize(accelerated) != sizeof(u32)) {
		pr_info("cannot use %s, so CRCs are table-driven\n",
			crypto_shash_driver_name(accelerated));
		crypto_free_shash(accelerated);
		accelerated = NULL;
	}
	return 0;
}

void mrc_icrc_exit(void)
{
	crypto_free_shash(accelerated);
}

u32 mrc_icrc_add(u32 crc, const void *data, unsigned int size)
{
	/* The hash's whole state is the CRC register, so it can be resumed from any value. */
	u8 storage[sizeof(struct shash_desc) + sizeof(crc)] __aligned(ARCH_SLAB_MINALIGN);
	struct shash_desc *desc = (struct shash_desc *)storage;

	if (size < ACCELERATED_MIN_SIZE || !accelerated)
		return crc32_le(crc, data, size);
	desc->tfm = accelerated;
	*(u32 *)shash_desc_ctx(desc) = crc;
	crypto_shash_update(desc, data, size);
	return *(u32 *)shash_desc_ctx(desc);
}

u32 mrc_icrc_begin(u8 *headers, unsigned int size, bool ipv4)
{
	mrc_icrc_mask(headers, ipv4);
	return mrc_icrc_add(MRC_ICRC_SEED, headers, size);
}

u32 mrc_icrc_add_skb(u32 crc, struct sk_buff *skb, unsigned int offset, unsigned int size)
{
	struct skb_seq_state state;
	unsigned int done, block;
	const u8 *data;

	if (offset + size <= skb_headlen(skb))
		return mrc_icrc_add(crc, skb->data + offset, size);

	skb_prepare_seq_read(skb, offset, offset + size, &state);
	for (done = 0; (block = skb_seq_read(done, &data, &state)); done += block) {
		block = min(block, size - done);
		crc = mrc_icrc_add(crc, data, block);
	}
	return crc;
}
