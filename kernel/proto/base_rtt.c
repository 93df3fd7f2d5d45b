// SPDX-License-Identifier: GPL-2.0
#include "proto/base_rtt.h"

void mrc_base_rtt_forget(struct mrc_base_rtt *base)
{
	unsigned int plane;

	for (plane = 0; plane < MRC_MAX_PLANES; plane++)
		WRITE_ONCE(base->plane_ns[plane], 0);
}

u32 mrc_base_rtt_sample(struct mrc_base_rtt *base, unsigned int plane, u32 rtt_ns, u16 size)
{
	u32 least_ns;

	/* On a slow link a packet's own length is much of its round trip. */
	if (size > 2 * READ_ONCE(base->size)) {
		mrc_base_rtt_forget(base);
		WRITE_ONCE(base->size, size);
	}
	least_ns = READ_ONCE(base->plane_ns[plane]);
	if (least_ns && least_ns <= rtt_ns)
		return least_ns;
	if (2 * size >= READ_ONCE(base->size))
		WRITE_ONCE(base->plane_ns[plane], rtt_ns);
	return rtt_ns;
}

u32 mrc_base_rtt_mean(const struct mrc_base_rtt *base)
{
	unsigned int plane, count = 0;
	u64 sum_ns = 0;

	for (plane = 0; plane < MRC_MAX_PLANES; plane++) {
		u32 rtt_ns = READ_ONCE(base->plane_ns[plane]);

		sum_ns += rtt_ns;
		count += rtt_ns != 0;
	}
	return count ? div64_u64(sum_ns, count) : 0;
}
