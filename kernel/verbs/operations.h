/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of operations that make up the RDMA device: one for each file of them. */
#ifndef MRC_VERBS_OPERATIONS_H
#define MRC_VERBS_OPERATIONS_H

#include <rdma/uverbs_ioctl.h>

extern const struct ib_device_ops mrc_attribute_ops;
extern const struct ib_device_ops mrc_ah_ops;
extern const struct ib_device_ops mrc_cq_ops;
extern const struct ib_device_ops mrc_mr_ops;
extern const struct ib_device_ops mrc_port_counter_ops;
extern const struct ib_device_ops mrc_qp_ops;
extern const struct ib_device_ops mrc_srq_ops;
extern const struct uapi_definition mrc_ioctls[];

#endif
