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
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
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

#endif
