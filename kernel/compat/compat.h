/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The differences between kernels, but for those of the RDMA core. Vendors backport, so the
 * version decides nothing: each MRC_HAVE_ name is a trial of trials.c that compiled.
 */
#ifndef MRC_COMPAT_COMPAT_H
#define MRC_COMPAT_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/netdevice.h>
#include <linux/workqueue.h>

#include "mrc_features.h"

#ifdef MRC_HAVE_NET_GSO_H
#include <net/gso.h>
#endif

#ifdef MRC_HAVE_LINUX_UNALIGNED_H
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

/* Pins a netdev to its namespace, and lets it transmit without the queue's lock. */
static inline void mrc_netdev_set_local_lockless(struct net_device *netdev)
{
#if defined(MRC_HAVE_NETNS_IMMUTABLE)
	netdev->netns_immutable = true;
#elif defined(MRC_HAVE_NETNS_LOCAL)
	netdev->netns_local = true;
#else
	netdev->features |= NETIF_F_NETNS_LOCAL;
#endif
#ifdef MRC_HAVE_NETDEV_LLTX
	netdev->lltx = true;
#else
	netdev->features |= NETIF_F_LLTX;
#endif
}

#ifndef MRC_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *timer),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef MRC_HAVE_WQ_PERCPU
#define WQ_PERCPU			0
#endif

#ifndef MRC_HAVE_SYSTEM_DFL_WQ
#define system_dfl_wq			system_unbound_wq
#endif

#ifndef MRC_HAVE_VM_FLAGS_SET
#define vm_flags_set(vma, flags)	((vma)->vm_flags |= (flags))
#endif

#ifdef MRC_HAVE_GENL_INFO_DUMP
#define mrc_dump_attributes(callback)	(genl_info_dump(callback)->attrs)
#else
#define mrc_dump_attributes(callback)	(genl_dumpit_info(callback)->attrs)
#endif

#ifdef MRC_HAVE_GENL_SPLIT_OPS
#define mrc_genl_op			genl_split_ops
#else
#define mrc_genl_op			genl_ops
#endif

#endif
