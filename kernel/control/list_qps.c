// SPDX-License-Identifier: GPL-2.0
#include "control/attributes.h"
#include "control/dump.h"
#include "control/events.h"
#include "control/listings.h"
#include "qp/qp.h"

/* QPs are read without their locks, for display only. One message may mix two moments. */
#define glimpse(value)	data_race(value)

static bool put_connection(struct sk_buff *message, const struct mrc_qp *qp)
{
	const struct mrc_outbound *requests = &qp->requester.requests;
	const struct mrc_outbound *replies = &qp->replier.stream;
	const struct mrc_sender *sender = &requests->sender;
	struct mrc_peer_key ends = glimpse(qp->config.ends);
	u32 rtt_ns = glimpse(sender->loss.rtt_ns);

	return mrc_nla_put_address(message, MRC_A_LOCAL_ADDRESS, &ends.local) ||
	       mrc_nla_put_address(message, MRC_A_PEER_ADDRESS, &ends.remote) ||
	       nla_put_u32(message, MRC_A_QP_PEER_NUMBER, glimpse(qp->config.remote_qpn)) ||
	       nla_put_u32(message, MRC_A_QP_PATH_MTU, 256U << glimpse(qp->config.mtu_class)) ||
	       nla_put_u32(message, MRC_A_QP_WINDOW, glimpse(sender->cwnd.bytes)) ||
	       nla_put_u32(message, MRC_A_QP_IN_FLIGHT,
			   glimpse(sender->window.bytes_in_flight)) ||
	       (rtt_ns && nla_put_u64_64bit(message, MRC_A_RTT_NS, rtt_ns, MRC_A_PAD)) ||
	       mrc_nla_put_counter(message, "sent", glimpse(requests->sent + replies->sent)) ||
	       mrc_nla_put_counter(message, "resent",
				   glimpse(requests->resent + replies->resent)) ||
	       mrc_nla_put_counter(message, "timeouts",
				   glimpse(requests->timeouts + replies->timeouts));
}

static bool list_qp(struct mrc_dump *dump, const struct mrc_qp *qp)
{
	struct mrc_qp_failure failure = glimpse(qp->last_failure);
	struct sk_buff *message = dump->message;
	union mrc_address local = glimpse(qp->config.ends.local);
	bool overflowed;

	if (!mrc_dump_shows(dump, &local))
		return true;
	overflowed = mrc_dump_begin(dump) ||
		     nla_put_u32(message, MRC_A_QP_NUMBER, qp->number) ||
		     nla_put_u8(message, MRC_A_QP_TYPE, qp->type) ||
		     nla_put_u8(message, MRC_A_QP_STATE, READ_ONCE(qp->state)) ||
		     mrc_put_qp_story(message, &qp->creator, &failure) ||
		     (glimpse(qp->channel.peer) && put_connection(message, qp));
	return mrc_dump_end(dump, overflowed);
}

static bool list_qps(struct mrc_dump *dump)
{
	unsigned long *number = &dump->cursor->index;
	const struct mrc_qp *qp;

	rcu_read_lock();
	xa_for_each_start(&dump->device->transport.qps, *number, qp, *number)
		if (!list_qp(dump, qp))
			break;
	rcu_read_unlock();
	return !qp;
}

int mrc_cmd_qp_get(struct sk_buff *message, struct netlink_callback *callback)
{
	return mrc_dump_devices(message, callback, list_qps, MRC_FOR_PODS_TOO);
}
