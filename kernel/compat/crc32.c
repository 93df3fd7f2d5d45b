// SPDX-License-Identifier: GPL-2.0
#include <crypto/hash.h>

#include "compat/crc32.h"

#ifndef MRC_HAVE_FAST_CRC32_LE

static struct crypto_shash *accelerated __read_mostly;

int mrc_crc32_init(void)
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

void mrc_crc32_exit(void)
{
	crypto_free_shash(accelerated);
}

u32 mrc_crc32_accelerated(u32 crc, const void *data, unsigned int size)
{
	/* The hash's whole state is the CRC register, so it can be resumed from any value. */
	u8 storage[sizeof(struct shash_desc) + sizeof(crc)] __aligned(ARCH_SLAB_MINALIGN);
	struct shash_desc *desc = (struct shash_desc *)storage;

	if (!accelerated)
		return crc32_le(crc, data, size);
	desc->tfm = accelerated;
	*(u32 *)shash_desc_ctx(desc) = crc;
	crypto_shash_update(desc, data, size);
	return *(u32 *)shash_desc_ctx(desc);
}

#endif
