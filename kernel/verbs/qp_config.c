// SPDX-License-Identifier: GPL-2.0
#include "qp/rc.h"
#include "verbs/ah.h"
#include "verbs/device.h"
#include "verbs/qp_config.h"

#define MAX_TIME_CODE		31

static bool are_in_range(const struct ib_qp_attr *attr, int mask)
{
	return !((mask & IB_QP_PORT && attr->port_num != MRC_PORT) ||
		 (mask & IB_QP_PKEY_INDEX && attr->pkey_index) ||
		 (mask & IB_QP_PATH_MTU && ib_mtu_enum_to_int(attr->path_mtu) < 0) ||
		 (mask & IB_QP_DEST_QPN && attr->dest_qp_num > MRC_LAST_QPN) ||
		 (mask & IB_QP_TIMEOUT && attr->timeout > MAX_TIME_CODE) ||
		 (mask & IB_QP_MIN_RNR_TIMER && attr->min_rnr_timer > MAX_TIME_CODE) ||
		 (mask & IB_QP_RETRY_CNT && attr->retry_cnt > MRC_MAX_RETRIES) ||
		 (mask & IB_QP_RNR_RETRY && attr->rnr_retry > MRC_MAX_RETRIES) ||
		 (mask & IB_QP_MAX_QP_RD_ATOMIC && attr->max_rd_atomic > MRC_MAX_READS) ||
		 (mask & IB_QP_MAX_DEST_RD_ATOMIC && attr->max_dest_rd_atomic > MRC_MAX_READS));
}

static bool planes_carry(const struct mrc_qp *qp, const struct mrc_qp_config *config,
			 enum ib_mtu path_mtu)
{
	u32 most = READ_ONCE(qp->net->rdma_mtu);

	if (ib_mtu_enum_to_int(path_mtu) <= most)
		return true;
	net_info_ratelimited("%s: QP %u asked for path MTU %d, but the smallest plane carries %u after headers\n",
			     qp->net->netdev->name, qp->number, ib_mtu_enum_to_int(path_mtu), most);
	if (mrc_address_is_unicast(&config->ends.remote))
		mrc_mismatch_note(&qp->net->mismatches, MRC_MISMATCH_RDMA_MTU, &config->ends.remote,
				  ib_mtu_enum_to_int(path_mtu), most);
	return false;
}

static void copy_numbers(struct mrc_qp_config *config, const struct ib_qp_attr *attr, int mask)
{
	if (mask & IB_QP_DEST_QPN)
		config->remote_qpn = attr->dest_qp_num;
	if (mask & IB_QP_RQ_PSN)
		config->rq_psn = attr->rq_psn & MRC_PSN_MASK;
	if (mask & IB_QP_SQ_PSN)
		config->sq_psn = attr->sq_psn & MRC_PSN_MASK;
	if (mask & IB_QP_QKEY)
		config->qkey = attr->qkey;
	if (mask & IB_QP_ACCESS_FLAGS)
		config->rights = attr->qp_access_flags;
	if (mask & IB_QP_PATH_MTU)
		config->mtu_class = attr->path_mtu - IB_MTU_256;
	if (mask & IB_QP_TIMEOUT)
		config->timeout = attr->timeout;
	if (mask & IB_QP_RETRY_CNT)
		config->retry_count = attr->retry_cnt;
	if (mask & IB_QP_RNR_RETRY)
		config->rnr_retry = attr->rnr_retry;
	if (mask & IB_QP_MIN_RNR_TIMER)
		config->rnr_timer = attr->min_rnr_timer;
	if (mask & IB_QP_MAX_QP_RD_ATOMIC)
		config->max_reads = attr->max_rd_atomic;
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC)
		config->max_replies = attr->max_dest_rd_atomic;
	if (mask & IB_QP_STATE)
		config->report_drained = mask & IB_QP_EN_SQD_ASYNC_NOTIFY &&
					 attr->en_sqd_async_notify;
}

int mrc_qp_config_update(struct mrc_qp_config *config, struct rdma_ah_attr *vector,
			 const struct mrc_qp *qp, const struct ib_qp_attr *attr, int mask)
{
	int err = 0;

	/* A QP has all of its peer's paths already, and keeps that peer until it is reset. */
	if (mask & (~IB_QP_ATTR_STANDARD_BITS | IB_QP_ALT_PATH) ||
	    (mask & IB_QP_AV && qp->channel.peer) ||
	    (mask & IB_QP_PATH_MIG_STATE && attr->path_mig_state != IB_MIG_MIGRATED))
		return -EOPNOTSUPP;
	if (!are_in_range(attr, mask))
		return -EINVAL;
	copy_numbers(config, attr, mask);
	if (mask & IB_QP_AV)
		err = mrc_vector_read(&attr->ah_attr, &config->ends, &config->class, vector);
	if (!err && qp->kind->connected && mrc_address_is_multicast(&config->ends.remote))
		return -EINVAL;
	if (!err && mask & IB_QP_PATH_MTU && !planes_carry(qp, config, attr->path_mtu))
		return -EINVAL;
	return err;
}

void mrc_qp_config_describe(const struct mrc_qp_config *config, struct ib_qp_attr *attr)
{
	attr->port_num = MRC_PORT;
	attr->dest_qp_num = config->remote_qpn;
	attr->rq_psn = config->rq_psn;
	attr->sq_psn = config->sq_psn;
	attr->qkey = config->qkey;
	attr->qp_access_flags = config->rights;
	attr->path_mtu = IB_MTU_256 + config->mtu_class;
	attr->timeout = config->timeout;
	attr->retry_cnt = config->retry_count;
	attr->rnr_retry = config->rnr_retry;
	attr->min_rnr_timer = config->rnr_timer;
	attr->max_rd_atomic = config->max_reads;
	attr->max_dest_rd_atomic = config->max_replies;
	attr->en_sqd_async_notify = config->report_drained;
}
