// SPDX-License-Identifier: GPL-2.0
/*
 * No part of the module. `probe` compiles each TRY_NAME by itself, and defines MRC_HAVE_NAME if
 * that works. Last it compiles WHOLE, which must work on any kernel that mrc supports.
 */
#ifdef TRY_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#endif

#ifdef TRY_NET_GSO_H
#include <net/gso.h>
#endif

#ifdef TRY_NETNS_IMMUTABLE
#include <linux/netdevice.h>
#define TRIAL	(((struct net_device *)0)->netns_immutable)
#endif

#ifdef TRY_NETNS_LOCAL
#include <linux/netdevice.h>
#define TRIAL	(((struct net_device *)0)->netns_local)
#endif

#ifdef TRY_NETDEV_LLTX
#include <linux/netdevice.h>
#define TRIAL	(((struct net_device *)0)->lltx)
#endif

#ifdef TRY_HRTIMER_SETUP
#include <linux/hrtimer.h>
#define TRIAL	hrtimer_setup
#endif

#ifdef TRY_WQ_PERCPU
#include <linux/workqueue.h>
#define TRIAL	WQ_PERCPU
#endif

#ifdef TRY_SYSTEM_DFL_WQ
#include <linux/workqueue.h>
#define TRIAL	system_dfl_wq
#endif

#ifdef TRY_VM_FLAGS_SET
#include <linux/mm.h>
#define TRIAL	vm_flags_set
#endif

#ifdef TRY_GENL_INFO_DUMP
#include <net/genetlink.h>
#define TRIAL	genl_info_dump
#endif

#ifdef TRY_GENL_SPLIT_OPS
#include <net/genetlink.h>
#define TRIAL	sizeof(struct genl_split_ops)
#endif

#ifdef TRY_FAST_CRC32_LE
#include <linux/crc32.h>
#define TRIAL	crc32_optimizations
#endif

#ifdef TRY_RDMA_ITER_H
#include <rdma/iter.h>
/* Beside MLNX_OFED's headers, the kernel's own can be found though it does not belong. */
#include <rdma/ib_umem.h>
#endif

#ifdef TRY_ATOMIC_WRITE
#include <rdma/ib_verbs.h>
#define TRIAL	IB_WR_ATOMIC_WRITE
#endif

#ifdef TRY_FLUSH
#include <rdma/ib_verbs.h>
#define TRIAL	IB_WR_FLUSH
#endif

/* Before this, the core gave on-demand paging only to devices that do DMA. */
#ifdef TRY_SOFT_PAGING
#include <rdma/ib_umem_odp.h>
#define TRIAL	((void)ib_umem_odp_map_dma_and_lock, ((struct ib_umem_odp *)0)->map.pfn_list)
#endif

#ifdef TRY_UMEM_GET_VA
#include <rdma/ib_umem.h>
#define TRIAL	ib_umem_get_va
#endif

#ifdef TRY_CREATE_CQ_BUNDLE
#include <rdma/ib_verbs.h>
#define TRIAL	(((struct ib_device *)0)->ops.create_cq(0, 0, (struct uverbs_attr_bundle *)0))
#endif

#ifdef TRY_RESIZE_USER_CQ
#include <rdma/ib_verbs.h>
#define TRIAL	(((struct ib_device *)0)->ops.resize_user_cq)
#endif

#ifdef TRY_REG_MR_DMAH
#include <rdma/ib_verbs.h>
#define TRIAL	(((struct ib_device *)0)->ops.reg_user_mr(NULL, 0, 0, 0, 0, NULL, NULL))
#endif

#ifdef TRIAL
static inline void trial(void)
{
	(void)(TRIAL);
}
#endif

#ifdef WHOLE
#if !IS_ENABLED(CONFIG_INFINIBAND_USER_ACCESS) && !defined(MRC_OFED)
#error it was built without CONFIG_INFINIBAND_USER_ACCESS
#endif
#if !IS_ENABLED(CONFIG_IPV6)
#error it was built without CONFIG_IPV6
#endif

#include <net/genetlink.h>

#include "compat/compat.h"
#include "compat/crc32.h"
#include "compat/rdma.h"

/* The newest of what the module takes for granted, and the other side of each choice. */
static inline void needs(struct net_device *netdev, struct netlink_callback *callback,
			 struct ib_device *device, struct mrc_create_cq_context *context)
{
	netdev_hold(netdev, NULL, GFP_KERNEL);
	DEV_STATS_INC(netdev, tx_dropped);
	skb_fill_page_desc_noacc(NULL, 0, NULL, 0, 0);
	(void)mrc_dump_attributes(callback);
	ib_umem_get_va(device, 0, 0, 0);
	device->ops.create_cq(NULL, NULL, context);
	device->ops.resize_user_cq(NULL, 0, NULL);
}
#endif
