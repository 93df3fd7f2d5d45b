// SPDX-License-Identifier: GPL-2.0
#include "control/family.h"
#include "mrc_netlink.h"

static const struct genl_multicast_group groups[] = { { .name = MRC_GENL_EVENTS } };

struct genl_family mrc_family __ro_after_init = {
	.name = MRC_GENL_NAME,
	.version = MRC_GENL_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	/* Adding or removing a device waits for the RDMA core, and must not hold up others. */
	.parallel_ops = true,
	.maxattr = __MRC_A_COUNT - 1,
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};
