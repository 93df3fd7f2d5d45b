// SPDX-License-Identifier: GPL-2.0
#include "qp/engine.h"
#include "qp/ocp.h"
#include "qp/terms.h"

#define PROFILE_FLAGS		(MRC_TERMS_EV_PROFILE | MRC_TERMS_CC_PROFILE)
#define RESPONDER_FLAGS		(PROFILE_FLAGS | MRC_TERMS_DYNAMIC_MPR | MRC_TERMS_NO_FLOW_CONTROL)
#define ALL_FLAGS		(RESPONDER_FLAGS | MRC_TERMS_NO_SERVICE_TIME)

static_assert(MRC_TERMS_MAX_MPR == MRC_MAX_MPR);

static bool are_in_range(const struct mrc_terms *terms)
{
	return !(terms->flags & ~ALL_FLAGS) && terms->peer_mpr && terms->own_mpr &&
	       terms->own_mpr <= MRC_TERMS_MAX_MPR &&
	       terms->own_immediates <= MRC_TERMS_MAX_IMMEDIATES &&
	       terms->timeout <= MRC_TERMS_MAX_TIMEOUT &&
	       terms->linear_retries <= MRC_TERMS_MAX_LINEAR &&
	       terms->doubling_retries <= MRC_TERMS_RETRY_FOR_EVER &&
	       !memchr_inv(terms->reserved, 0, sizeof(terms->reserved));
}

static bool may_change(const struct mrc_qp *qp, const struct mrc_terms *terms)
{
	const struct mrc_terms *old = &qp->ocp.terms;

	if (qp->kind != &mrc_ocp_kind)
		return qp->state == IB_QPS_RESET;
	if (qp->state < IB_QPS_RTR)
		return true;
	if (qp->state > IB_QPS_RTR)
		return !memcmp(old, terms, sizeof(*terms));
	return !((old->flags ^ terms->flags) & RESPONDER_FLAGS) &&
	       old->ev_profile == terms->ev_profile && old->cc_profile == terms->cc_profile &&
	       old->own_mpr == terms->own_mpr && old->own_immediates == terms->own_immediates;
}

/* Programs give id 0 when they have no profile in mind. */
static bool take_profile(struct mrc_net *net, enum mrc_profile_kind kind, u64 id,
			 struct mrc_profile **profile)
{
	*profile = mrc_profile_get(net, (struct mrc_profile_key){ id, kind });
	return *profile || !id;
}

int mrc_qp_set_terms(struct mrc_qp *qp, const struct mrc_terms *terms)
{
	struct mrc_profile *evs = NULL, *cc = NULL;
	bool accepted;

	if (qp->type != IB_QPT_RC || !are_in_range(terms))
		return -EINVAL;
	accepted = (!(terms->flags & MRC_TERMS_EV_PROFILE) ||
		    take_profile(qp->net, MRC_PROFILE_EV, terms->ev_profile, &evs)) &&
		   (!(terms->flags & MRC_TERMS_CC_PROFILE) ||
		    take_profile(qp->net, MRC_PROFILE_CC, terms->cc_profile, &cc));
	mrc_qp_lock(qp);
	accepted = accepted && may_change(qp, terms);
	if (accepted)
		qp->ocp.terms = *terms;
	if (accepted && qp->state < IB_QPS_RTR) {
		qp->kind = &mrc_ocp_kind;
		swap(qp->evs, evs);
		swap(qp->channel.cc, cc);
	}
	mrc_qp_unlock(qp);
	mrc_profile_put(evs);
	mrc_profile_put(cc);
	return accepted ? 0 : -EINVAL;
}
