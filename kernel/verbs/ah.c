// SPDX-License-Identifier: GPL-2.0
#include "queue/abi.h"
#include "queue/handle.h"
#include "verbs/ah.h"
#include "verbs/device.h"
#include "verbs/operations.h"

/*
 * A service level stands for the class selector of that number, as on RoCE NICs. Programs ask for a
 * hop limit of 1, which the RDMA core replaces with the route's for them but not for kernel clients.
 */
static struct mrc_class class_of(const struct rdma_ah_attr *vector)
{
	const struct ib_global_route *route = rdma_ah_read_grh(vector);

	return (struct mrc_class){
		.dscp = route->traffic_class >> 2 ?: (rdma_ah_get_sl(vector) & 7) << 3,
		.hop_limit = route->hop_limit > 1 ? route->hop_limit : 0,
	};
}

int mrc_vector_read(const struct rdma_ah_attr *vector, struct mrc_peer_key *ends,
		    struct mrc_class *class, struct rdma_ah_attr *copy)
{
	const struct ib_global_route *route = rdma_ah_read_grh(vector);

	if (!(rdma_ah_get_ah_flags(vector) & IB_AH_GRH) || !route->sgid_attr)
		return -EINVAL;
	mrc_address_set(&ends->local, &route->sgid_attr->gid);
	mrc_address_set(&ends->remote, &route->dgid);
	if (mrc_address_is_ipv4(&ends->local) != mrc_address_is_ipv4(&ends->remote)) {
		net_info_ratelimited("GIDs %pI6c and %pI6c are not of one family\n", &ends->local,
				     &ends->remote);
		return -EINVAL;
	}
	*class = class_of(vector);
	*copy = *vector;
	copy->grh.sgid_attr = NULL;
	return 0;
}

/* Kernel clients may call this where they cannot sleep. */
static int mrc_create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	struct mrc_handle *handle = mrc_handle_of(ah);

	return mrc_vector_read(init->ah_attr, &handle->ends, &handle->class, &handle->attributes);
}

static int mrc_destroy_ah(struct ib_ah *ah, u32 flags)
{
	const struct mrc_handle *handle = mrc_handle_of(ah);

	if (handle->number)
		mrc_handle_withdraw(&mrc_transport_of(ah->device)->handles, handle);
	return 0;
}

static int mrc_create_user_ah(struct ib_ah *ah, struct rdma_ah_init_attr *init,
			      struct ib_udata *udata)
{
	struct mrc_handle *handle = mrc_handle_of(ah);
	int err;

	err = mrc_create_ah(ah, init, udata);
	if (!err)
		err = mrc_handle_publish(&mrc_transport_of(ah->device)->handles, handle);
	if (err)
		return err;
	err = mrc_abi_respond_handle(udata, handle->number);
	if (err)
		mrc_destroy_ah(ah, 0);
	return err;
}

static int mrc_query_ah(struct ib_ah *ah, struct rdma_ah_attr *vector)
{
	*vector = mrc_handle_of(ah)->attributes;
	return 0;
}

const struct ib_device_ops mrc_ah_ops = {
	.create_ah = mrc_create_ah,
	.create_user_ah = mrc_create_user_ah,
	.destroy_ah = mrc_destroy_ah,
	.query_ah = mrc_query_ah,

	INIT_RDMA_OBJ_SIZE(ib_ah, mrc_handle, ib),
};
