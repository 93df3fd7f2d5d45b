// SPDX-License-Identifier: GPL-2.0
/* The uverbs ioctl of mrc_ioctl.h. */
#define UVERBS_MODULE_NAME mrc
#include <rdma/uverbs_named_ioctl.h>
#include <rdma/uverbs_std_types.h>

#include "verbs/operations.h"
#include "verbs/qp.h"

static int UVERBS_HANDLER(MRC_IOCTL_SET_TERMS)(struct uverbs_attr_bundle *attributes)
{
	struct ib_qp *ibqp = uverbs_attr_get_obj(attributes, MRC_IOCTL_ATTR_QP);
	struct mrc_terms terms;

	if (IS_ERR(ibqp))
		return PTR_ERR(ibqp);
	return uverbs_copy_from(&terms, attributes, MRC_IOCTL_ATTR_TERMS) ?:
	       mrc_set_qp_terms(ibqp, &terms);
}

DECLARE_UVERBS_NAMED_METHOD(MRC_IOCTL_SET_TERMS,
			    UVERBS_ATTR_IDR(MRC_IOCTL_ATTR_QP, UVERBS_OBJECT_QP,
					    UVERBS_ACCESS_READ, UA_MANDATORY),
			    UVERBS_ATTR_PTR_IN(MRC_IOCTL_ATTR_TERMS,
					       UVERBS_ATTR_TYPE(struct mrc_terms), UA_MANDATORY));

ADD_UVERBS_METHODS(mrc_qp_methods, UVERBS_OBJECT_QP, &UVERBS_METHOD(MRC_IOCTL_SET_TERMS));

const struct uapi_definition mrc_ioctls[] = {
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_QP, &mrc_qp_methods),
	{}
};
