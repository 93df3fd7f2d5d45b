// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "control/lifetime.h"
#include "control/netlink.h"
#include "frame/crc.h"
#include "frame/frame.h"
#include "qp/engine.h"
#include "verbs/registration.h"

static int __init mrc_init(void)
{
	int err;

	if (!ipv6_mod_enabled()) {
		pr_err("needs IPv6, which is disabled\n");
		return -EAFNOSUPPORT;
	}
	mrc_crc_init();
	err = mrc_engines_init();
	if (err)
		return err;
	err = mrc_rdma_init();
	if (err)
		goto exit_engines;
	err = mrc_devices_init();
	if (err)
		goto exit_rdma;
	err = mrc_netlink_init();
	if (!err)
		return 0;

	mrc_devices_exit();
exit_rdma:
	mrc_rdma_exit();
exit_engines:
	mrc_engines_exit();
	return err;
}

static void __exit mrc_exit(void)
{
	mrc_netlink_exit();
	mrc_devices_exit();
	mrc_rdma_exit();
	mrc_engines_exit();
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
