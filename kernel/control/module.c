// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "control/lifetime.h"
#include "control/netlink.h"
#include "control/notifiers.h"
#include "control/receive.h"
#include "frame/frame.h"
#include "qp/engine.h"
#include "verbs/registration.h"

/* In the order in which they start. */
static const struct {
	int (*init)(void);
	void (*exit)(void);
} parts[] = {
	{ mrc_kept_init, mrc_kept_exit },
	{ mrc_lines_init, mrc_lines_exit },
	{ mrc_engines_init, mrc_engines_exit },
	{ mrc_lanes_init, mrc_lanes_exit },
	{ mrc_rdma_init, mrc_rdma_exit },
	{ mrc_receive_init, mrc_receive_exit },
	{ mrc_notifiers_init, mrc_notifiers_exit },
	{ mrc_devices_init, mrc_devices_exit },
	{ mrc_netlink_init, mrc_netlink_exit },
};

static void stop_parts(unsigned int count)
{
	while (count--)
		parts[count].exit();
}

static int __init mrc_init(void)
{
	unsigned int count;

	if (!ipv6_mod_enabled()) {
		pr_err("needs IPv6, which is disabled\n");
		return -EAFNOSUPPORT;
	}
	mrc_crc_init();
	for (count = 0; count < ARRAY_SIZE(parts); count++) {
		int err = parts[count].init();

		if (err) {
			stop_parts(count);
			return err;
		}
	}
	return 0;
}

static void __exit mrc_exit(void)
{
	stop_parts(ARRAY_SIZE(parts));
	mrc_frame_exit();
}

module_init(mrc_init);
module_exit(mrc_exit);

MODULE_DESCRIPTION("Multipath Reliable Connection: RDMA sprayed over several Ethernet ports");
MODULE_LICENSE("GPL");
MODULE_VERSION(MRC_VERSION);
MODULE_SOFTDEP("pre: ib_uverbs rdma_ucm");
/* Asking for an interface of this name loads the module, given CAP_NET_ADMIN. mrcctl does so. */
MODULE_ALIAS_NETDEV(MRC_GENL_NAME);
MODULE_ALIAS_RTNL_LINK(KBUILD_MODNAME);
