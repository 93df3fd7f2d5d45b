/* SPDX-License-Identifier: GPL-2.0 */
/* The differences between RDMA cores, chosen as in compat.h. */
#ifndef MRC_COMPAT_RDMA_H
#define MRC_COMPAT_RDMA_H

#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>

#include "mrc_features.h"

#ifdef MRC_HAVE_RDMA_ITER_H
#include <rdma/iter.h>
#endif

/* The provider posts it whatever the kernel. */
#ifndef MRC_HAVE_ATOMIC_WRITE
#define IB_WR_ATOMIC_WRITE		15
#define IB_WC_ATOMIC_WRITE		9
#endif

/* The same, though the core then lets no region be flushed. */
#ifndef MRC_HAVE_FLUSH
#define IB_WR_FLUSH			14
#define IB_WC_FLUSH			8
#define IB_FLUSH_GLOBAL			1
#define IB_FLUSH_PERSISTENT		2
#define IB_FLUSH_MR			1
#define IB_ACCESS_FLUSH_GLOBAL		0x100
#define IB_DEVICE_FLUSH_GLOBAL		0
#endif

/* The operations that work on on-demand regions of connected QPs; 0 if there are no such regions. */
#ifdef MRC_HAVE_SOFT_PAGING
#define MRC_PAGED_OPERATIONS	(IB_ODP_SUPPORT_SEND | IB_ODP_SUPPORT_RECV | IB_ODP_SUPPORT_WRITE | \
				 IB_ODP_SUPPORT_READ | IB_ODP_SUPPORT_ATOMIC | \
				 IB_ODP_SUPPORT_SRQ_RECV | IB_ODP_SUPPORT_FLUSH | \
				 IB_ODP_SUPPORT_ATOMIC_WRITE)
#else
#define MRC_PAGED_OPERATIONS	0
#endif

#ifndef MRC_HAVE_UMEM_GET_VA
#define ib_umem_get_va			ib_umem_get
#endif

/* A device is born in its namespace, unless the RDMA core shares all devices among them. */
#ifndef ib_alloc_device_with_net
static inline void *mrc_place_device(void *new, struct net *namespace)
{
	struct ib_device *device = new;		/* the core demands that it come first */

	if (device && !rdma_dev_access_netns(device, namespace))
		write_pnet(&device->coredev.rdma_net, namespace);
	return device;
}

#define ib_alloc_device_with_net(type, member, namespace) \
	mrc_place_device(ib_alloc_device(type, member), namespace)
#endif

/* The last argument of ib_device_ops.create_cq, and the user data in it. */
#ifdef MRC_HAVE_CREATE_CQ_BUNDLE
#define mrc_create_cq_context		uverbs_attr_bundle
#define mrc_create_cq_udata(context)	((context) ? &(context)->driver_udata : NULL)
#else
#define mrc_create_cq_context		ib_udata
#define mrc_create_cq_udata(context)	(context)
#endif

#ifdef MRC_HAVE_RESIZE_USER_CQ
#define mrc_cq_depth			unsigned int
#else
#define mrc_cq_depth			int
#define resize_user_cq			resize_cq
#endif

/* The argument of ib_device_ops.reg_user_mr that comes before the user data, if there is one. */
#ifdef MRC_HAVE_REG_MR_DMAH
#define MRC_DMAH_PARAMETER		struct ib_dmah *dmah,
#define MRC_DMAH			dmah
#else
#define MRC_DMAH_PARAMETER
#define MRC_DMAH			NULL
#endif

#endif
