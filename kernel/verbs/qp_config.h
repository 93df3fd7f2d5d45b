/* SPDX-License-Identifier: GPL-2.0 */
/* Between ib_qp_attr and a QP's configuration. */
#ifndef MRC_VERBS_QP_CONFIG_H
#define MRC_VERBS_QP_CONFIG_H

#include "qp/qp.h"

/* Checks the attributes in @mask and applies them to @config, and a new path to @vector. */
int mrc_qp_config_update(struct mrc_qp_config *config, struct rdma_ah_attr *vector,
			 const struct mrc_qp *qp, const struct ib_qp_attr *attr, int mask);

void mrc_qp_config_describe(const struct mrc_qp_config *config, struct ib_qp_attr *attr);

#endif
