/* SPDX-License-Identifier: GPL-2.0 */
/* The RDMA device. It has one port, and a transport that outlives it does its work. */
#ifndef MRC_VERBS_DEVICE_H
#define MRC_VERBS_DEVICE_H

#include <rdma/uverbs_ioctl.h>

#include "qp/transport.h"

enum mrc_quota {
	MRC_QUOTA_PDS,
	MRC_QUOTA_CQS,
	MRC_QUOTA_SRQS,
	MRC_QUOTA_QPS,
	MRC_QUOTAS
};

struct mrc_rdma {
	struct ib_device ib;
	struct mrc_transport *transport;
	/* Called when it has been unregistered, by us or by anyone else. */
	void (*unregistered)(struct mrc_transport *transport);
	atomic_t objects[MRC_QUOTAS];
	struct device *pci_device;	/* held; what sysfs links to, or NULL */
	bool port_active;		/* as last announced */
	struct rdma_stat_desc counter_names[MRC_COUNTERS];
};

/* Returns false if the device already has as many such objects as it offers. */
bool mrc_quota_take(struct ib_device *device, enum mrc_quota quota);
void mrc_quota_return(struct ib_device *device, enum mrc_quota quota);

static inline struct mrc_rdma *mrc_rdma_of(struct ib_device *device)
{
	return container_of(device, struct mrc_rdma, ib);
}

static inline struct mrc_transport *mrc_transport_of(struct ib_device *device)
{
	return mrc_rdma_of(device)->transport;
}

/* NULL for a kernel client. */
struct ib_ucontext *mrc_context_of(struct ib_udata *udata);

/* Contexts, protection domains and the mapping of rings. */
extern const struct ib_device_ops mrc_context_ops;

#endif
