/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the supported kernels, 6.1 to 6.12. */
#ifndef MRC_COMPAT_H
#define MRC_COMPAT_H

#include <linux/netdevice.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

/* Pins a netdev to its namespace, and lets it transmit without the queue's lock. */
static inline void mrc_netdev_set_local_lockless(struct net_device *netdev)
{
#ifdef MRC_HAVE_NETNS_IMMUTABLE
	netdev->netns_immutable = true;
	netdev->lltx = true;
#elif LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
	netdev->netns_local = true;
	netdev->lltx = true;
#else
	netdev->features |= NETIF_F_NETNS_LOCAL | NETIF_F_LLTX;
#endif
}

/* The last argument of ib_device_ops.create_cq, and the user data in it. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
#define mrc_create_cq_context		uverbs_attr_bundle
#define mrc_create_cq_udata(context)	((context) ? &(context)->driver_udata : NULL)
#else
#define mrc_create_cq_context		ib_udata
#define mrc_create_cq_udata(context)	(context)
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 6, 0)
#define mrc_dump_attributes(callback)	(genl_info_dump(callback)->attrs)
#else
#define mrc_dump_attributes(callback)	(genl_dumpit_info(callback)->attrs)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define vm_flags_set(vma, flags)	((vma)->vm_flags |= (flags))
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0)
#define mrc_genl_op			genl_split_ops
#else
#define mrc_genl_op			genl_ops
/* The provider posts it whatever the kernel. */
#define IB_WR_ATOMIC_WRITE		15
#define IB_WC_ATOMIC_WRITE		9
#endif

/* Stable updates moved the block iterator to a header of its own. */
#ifdef MRC_HAVE_RDMA_ITER_H
#define MRC_BLOCK_ITERATOR_HEADER	"rdma/iter.h"
#else
#define MRC_BLOCK_ITERATOR_HEADER	"rdma/ib_umem.h"
#endif

#endif
