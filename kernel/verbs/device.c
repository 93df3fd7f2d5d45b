// SPDX-License-Identifier: GPL-2.0
#include "queue/limits.h"
#include "queue/ring.h"
#include "verbs/device.h"

struct mrc_context {
	struct ib_ucontext ib;
};

struct mrc_pd {
	struct ib_pd ib;
};

bool mrc_quota_take(struct ib_device *device, enum mrc_quota quota)
{
	static const int limits[MRC_QUOTAS] = {
		[MRC_QUOTA_PDS] = MRC_MAX_PDS,
		[MRC_QUOTA_CQS] = MRC_MAX_CQS,
		[MRC_QUOTA_SRQS] = MRC_MAX_SRQS,
		[MRC_QUOTA_QPS] = MRC_MAX_QPS,
	};

	return atomic_add_unless(&mrc_rdma_of(device)->objects[quota], 1, limits[quota]);
}

void mrc_quota_return(struct ib_device *device, enum mrc_quota quota)
{
	atomic_dec(&mrc_rdma_of(device)->objects[quota]);
}

struct ib_ucontext *mrc_context_of(struct ib_udata *udata)
{
	struct mrc_context *context = rdma_udata_to_drv_context(udata, struct mrc_context, ib);

	return context ? &context->ib : NULL;
}

static int mrc_alloc_ucontext(struct ib_ucontext *context, struct ib_udata *udata)
{
	return 0;
}

/* A context holds nothing of ours. Being able to disassociate lets removal proceed. */
static void mrc_forget_ucontext(struct ib_ucontext *context)
{
}

static int mrc_alloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return mrc_quota_take(pd->device, MRC_QUOTA_PDS) ? 0 : -ENOMEM;
}

static int mrc_dealloc_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	mrc_quota_return(pd->device, MRC_QUOTA_PDS);
	return 0;
}

const struct ib_device_ops mrc_context_ops = {
	.alloc_pd = mrc_alloc_pd,
	.alloc_ucontext = mrc_alloc_ucontext,
	.dealloc_pd = mrc_dealloc_pd,
	.dealloc_ucontext = mrc_forget_ucontext,
	.disassociate_ucontext = mrc_forget_ucontext,
	.mmap = mrc_ring_mmap,
	.mmap_free = mrc_ring_mmap_free,

	INIT_RDMA_OBJ_SIZE(ib_pd, mrc_pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_ucontext, mrc_context, ib),
};
