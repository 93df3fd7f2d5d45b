// SPDX-License-Identifier: GPL-2.0
#include "qp/engine.h"
#include "qp/lifecycle.h"
#include "qp/terms.h"
#include "queue/abi.h"
#include "verbs/device.h"
#include "verbs/operations.h"
#include "verbs/qp.h"
#include "verbs/qp_config.h"
#include "verbs/srq.h"

/* The RDMA core frees this without a grace period, so the QP proper is apart from it. */
struct mrc_verbs_qp {
	struct ib_qp ib;
	struct mrc_qp *qp;
	struct mutex lock;		/* serialises changes and queries */
	struct rdma_ah_attr vector;
};

static struct mrc_verbs_qp *verbs_qp_of(struct ib_qp *ibqp)
{
	return container_of(ibqp, struct mrc_verbs_qp, ib);
}

static int check_init(const struct ib_qp_init_attr *init)
{
	const struct ib_qp_cap *capacity = &init->cap;

	if (init->create_flags || init->rwq_ind_tbl || !mrc_qp_kind_for(init->qp_type))
		return -EOPNOTSUPP;
	if (!init->send_cq || !init->recv_cq || capacity->max_send_wr > MRC_MAX_WRS ||
	    capacity->max_send_sge > MRC_MAX_SGES || capacity->max_inline_data > MRC_MAX_INLINE)
		return -EINVAL;
	if (!init->srq &&
	    (capacity->max_recv_wr > MRC_MAX_WRS || capacity->max_recv_sge > MRC_MAX_SGES))
		return -EINVAL;
	return 0;
}

static void describe_capacity(const struct mrc_qp *qp, struct ib_qp_cap *capacity)
{
	capacity->max_send_wr = qp->sends.mask;
	capacity->max_send_sge = qp->sends.data_size / sizeof(struct ib_sge);
	capacity->max_inline_data = qp->sends.data_size;
	capacity->max_recv_wr = qp->own_receives.ring.mask;
	capacity->max_recv_sge = qp->own_receives.max_sges;
}

static int mrc_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	mrc_qp_destroy(verbs_qp_of(ibqp)->qp);
	mutex_destroy(&verbs_qp_of(ibqp)->lock);
	mrc_quota_return(ibqp->device, MRC_QUOTA_QPS);
	return 0;
}

static int mrc_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct mrc_verbs_qp *verbs = verbs_qp_of(ibqp);
	struct mrc_qp *qp;
	int err;

	err = check_init(init);
	if (err)
		return err;
	if (!mrc_quota_take(ibqp->device, MRC_QUOTA_QPS))
		return -ENOMEM;
	qp = mrc_qp_create(mrc_transport_of(ibqp->device), ibqp, init,
			   init->srq ? mrc_srq_queue(init->srq) : NULL, mrc_context_of(udata));
	if (IS_ERR(qp)) {
		mrc_quota_return(ibqp->device, MRC_QUOTA_QPS);
		return PTR_ERR(qp);
	}
	verbs->qp = qp;
	verbs->vector.type = RDMA_AH_ATTR_TYPE_ROCE;
	mutex_init(&verbs->lock);
	ibqp->qp_num = qp->number;
	describe_capacity(qp, &init->cap);
	err = mrc_abi_respond_qp(udata, &qp->sends.ring, &qp->own_receives.ring);
	if (err)
		mrc_destroy_qp(ibqp, udata);
	return err;
}

static int modify(struct mrc_verbs_qp *verbs, const struct ib_qp_attr *attr, int mask)
{
	struct mrc_qp *qp = verbs->qp;
	enum ib_qp_state from = mask & IB_QP_CUR_STATE ? attr->cur_qp_state : READ_ONCE(qp->state);
	enum ib_qp_state to = mask & IB_QP_STATE ? attr->qp_state : from;
	struct rdma_ah_attr vector = verbs->vector;
	struct mrc_qp_config config = qp->config;
	int err;

	if (!ib_modify_qp_is_ok(from, to, qp->type, mask))
		return -EINVAL;
	if (from == IB_QPS_RESET || to == IB_QPS_RESET)
		config = qp->kind->initial;
	err = mrc_qp_config_update(&config, &vector, qp, attr, mask);
	if (!err)
		err = mrc_qp_modify(qp, from, to, &config);
	if (!err)
		verbs->vector = vector;
	return err;
}

static int mrc_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			 struct ib_udata *udata)
{
	struct mrc_verbs_qp *verbs = verbs_qp_of(ibqp);
	int err;

	mutex_lock(&verbs->lock);
	err = modify(verbs, attr, mask);
	mutex_unlock(&verbs->lock);
	return err;
}

int mrc_set_qp_terms(struct ib_qp *ibqp, const struct mrc_terms *terms)
{
	struct mrc_verbs_qp *verbs = verbs_qp_of(ibqp);
	int err;

	mutex_lock(&verbs->lock);
	err = mrc_qp_set_terms(verbs->qp, terms);
	mutex_unlock(&verbs->lock);
	return err;
}

static int mrc_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			struct ib_qp_init_attr *init)
{
	struct mrc_verbs_qp *verbs = verbs_qp_of(ibqp);
	const struct mrc_qp *qp = verbs->qp;

	*attr = (struct ib_qp_attr){
		.qp_state = READ_ONCE(qp->state),
		.sq_draining = data_race(qp->draining), /* it may end at any moment anyway */
	};
	attr->cur_qp_state = attr->qp_state;
	describe_capacity(qp, &attr->cap);
	mutex_lock(&verbs->lock);
	mrc_qp_config_describe(&qp->config, attr);
	attr->ah_attr = verbs->vector;
	mutex_unlock(&verbs->lock);

	*init = (struct ib_qp_init_attr){
		.qp_context = ibqp->qp_context,
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.cap = attr->cap,
		.sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.qp_type = qp->type,
		.port_num = MRC_PORT,
	};
	return 0;
}

/* With no @request, this is the doorbell of a process that has written to its ring. */
static int mrc_post_send(struct ib_qp *ibqp, const struct ib_send_wr *request,
			 const struct ib_send_wr **refused)
{
	struct mrc_qp *qp = verbs_qp_of(ibqp)->qp;
	int err = 0;

	if (unlikely(READ_ONCE(qp->state) < IB_QPS_RTS)) {
		*refused = request;
		return -EINVAL;
	}
	if (request)
		err = mrc_send_queue_post(&qp->sends, request, refused);
	mrc_qp_kick(qp);
	return err;
}

static int mrc_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *request,
			 const struct ib_recv_wr **refused)
{
	struct mrc_qp *qp = verbs_qp_of(ibqp)->qp;
	int err;

	if (unlikely(ibqp->srq || READ_ONCE(qp->state) == IB_QPS_RESET)) {
		*refused = request;
		return -EINVAL;
	}
	err = mrc_recv_queue_post(&qp->own_receives, request, refused);
	/* Pairs with mrc_qp_set_state(). */
	smp_mb();
	if (unlikely(READ_ONCE(qp->state) == IB_QPS_ERR))
		mrc_qp_kick(qp);
	return err;
}

static int mrc_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	union mrc_address group;

	mrc_address_set(&group, gid);
	return mrc_group_join(&mrc_transport_of(ibqp->device)->groups, &group, ibqp->qp_num);
}

static int mrc_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	union mrc_address group;

	mrc_address_set(&group, gid);
	return mrc_group_leave(&mrc_transport_of(ibqp->device)->groups, &group, ibqp->qp_num);
}

const struct ib_device_ops mrc_qp_ops = {
	.attach_mcast = mrc_attach_mcast,
	.create_qp = mrc_create_qp,
	.destroy_qp = mrc_destroy_qp,
	.detach_mcast = mrc_detach_mcast,
	.modify_qp = mrc_modify_qp,
	.post_recv = mrc_post_recv,
	.post_send = mrc_post_send,
	.query_qp = mrc_query_qp,

	INIT_RDMA_OBJ_SIZE(ib_qp, mrc_verbs_qp, ib),
};
