// SPDX-License-Identifier: GPL-2.0
#include "transport/engine.h"

#define TIMEOUT_UNIT_NS		1024ULL

#define PROFILE_FLAGS		(MRC_TERMS_EV_PROFILE | MRC_TERMS_CC_PROFILE)
#define RESPONDER_FLAGS		(PROFILE_FLAGS | MRC_TERMS_DYNAMIC_MPR)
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

	if (!qp->ocp.on)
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

static bool take_profiles(struct mrc_net *net, struct mrc_ocp *ocp)
{
	const struct mrc_terms *terms = &ocp->terms;

	return (!(terms->flags & MRC_TERMS_EV_PROFILE) ||
		take_profile(net, MRC_PROFILE_EV, terms->ev_profile, &ocp->evs)) &&
	       (!(terms->flags & MRC_TERMS_CC_PROFILE) ||
		take_profile(net, MRC_PROFILE_CC, terms->cc_profile, &ocp->cc));
}

void mrc_ocp_release(struct mrc_ocp *ocp)
{
	mrc_profile_put(ocp->evs);
	mrc_profile_put(ocp->cc);
}

int mrc_ocp_set_terms(struct mrc_qp *qp, const struct mrc_terms *terms)
{
	struct mrc_ocp ocp = { .on = true, .terms = *terms };
	bool accepted;

	if (qp->type != IB_QPT_RC || !are_in_range(terms))
		return -EINVAL;
	accepted = take_profiles(qp->net, &ocp);
	mrc_qp_lock(qp);
	accepted = accepted && may_change(qp, terms);
	if (accepted && qp->state < IB_QPS_RTR)
		swap(qp->ocp, ocp);
	else if (accepted)
		qp->ocp.terms = *terms;
	mrc_qp_unlock(qp);
	mrc_ocp_release(&ocp);
	return accepted ? 0 : -EINVAL;
}

void mrc_ocp_tune(const struct mrc_qp *qp, struct mrc_sender *sender,
		  struct mrc_nscc_params *params)
{
	sender->uncontrolled = qp->ocp.cc && !mrc_profile_tune(qp->ocp.cc, params);
}

static bool has_retry_after(const struct mrc_terms *terms, unsigned int retries)
{
	return terms->doubling_retries == MRC_TERMS_RETRY_FOR_EVER ||
	       retries < terms->linear_retries + terms->doubling_retries;
}

static u64 wait_ns(const struct mrc_terms *terms, unsigned int retries)
{
	unsigned int doublings = retries - min_t(unsigned int, retries, terms->linear_retries);

	return TIMEOUT_UNIT_NS << min_t(unsigned int, terms->timeout + doublings,
					MRC_TERMS_MAX_TIMEOUT);
}

/*
 * Sends the oldest packet again, outside the windows. When all have arrived, that is the
 * latest: only a duplicate makes a responder repeat its transport ACK.
 */
static void retry(struct mrc_qp *qp)
{
	struct mrc_outbound *stream = &qp->requester.requests;
	const struct mrc_tx_window *window = &stream->sender.window;
	u32 psn = mrc_tx_window_empty(window) ? window->next - 1 : window->oldest;
	struct mrc_outgoing packet = {
		.header = {
			.dest_qpn = qp->config.remote_qpn,
			.psn = psn & MRC_PSN_MASK,
			.resent = true,
			.ack_request = true,
		},
		.psn = psn,
		.cookie = mrc_tx_slot(window, psn)->cookie,
	};
	struct mrc_frame frame;
	u16 path;

	if (!qp->view || window->next == qp->requester.acked_psn)
		return;
	path = mrc_sender_choose_path(&stream->sender, psn,
				      mrc_view_planes(qp->view, qp->config.mtu_class));
	if (path == MRC_NO_PATH)
		return;
	stream->source->describe(qp, &packet);
	mrc_frame_open(&frame, qp->view, path,
		       READ_ONCE(qp->net->settings.dscp_resend) << 2 | MRC_ECN_CAPABLE, 1);
	mrc_frame_begin(&frame, &packet.header, packet.payload_size);
	if (packet.payload_size)
		stream->source->fill(qp, &packet, packet.payload_size, &frame);
	mrc_frame_end(&frame);
	mrc_frame_send(&frame);
	stream->sent++;
	stream->resent++;
	mrc_count(qp->net, MRC_COUNT_RESENT);
}

/* One timer and one count for the QP, which any progress starts afresh. */
bool mrc_ocp_watch(struct mrc_qp *qp)
{
	struct mrc_requester *requester = &qp->requester;
	u64 progress_ns = requester->requests.sender.progress_ns;
	const struct mrc_terms *terms = &qp->ocp.terms;

	if (progress_ns > requester->waiting_since_ns) {
		requester->waiting_since_ns = progress_ns;
		requester->retries = 0;
	}
	if (qp->now_ns >= requester->waiting_since_ns + wait_ns(terms, requester->retries)) {
		if (!has_retry_after(terms, requester->retries))
			return false;
		requester->retries += requester->retries < U8_MAX;
		requester->waiting_since_ns = qp->now_ns;
		retry(qp);
	}
	mrc_qp_wake_at(qp, requester->waiting_since_ns + wait_ns(terms, requester->retries));
	return true;
}

/* Counted for each packet, or one trimmed window would use up a QP's retries at once. */
bool mrc_ocp_exhausted(const struct mrc_qp *qp, const struct mrc_header *nack)
{
	const struct mrc_tx_window *window = &qp->requester.requests.sender.window;
	u32 psn = mrc_psn_expand(window->oldest, nack->nack.psn);

	return !has_retry_after(&qp->ocp.terms, mrc_tx_slot(window, psn)->sends - 1);
}

/* A responder may refuse a packet on arrival, while earlier ones are still missing. */
u32 mrc_ocp_finished_before(const struct mrc_qp *qp, u32 index, const struct mrc_ack *nak)
{
	u32 end = qp->requester.acked_psn, earlier;

	for (earlier = qp->sends.completed; earlier != index; earlier++) {
		const struct mrc_send_wqe *wqe = mrc_send_wqe(&qp->sends, earlier);

		if ((s16)(nak->msn - wqe->msn) < 0)
			break;
		end = wqe->end_psn;
	}
	return end;
}
