// SPDX-License-Identifier: GPL-2.0
#include "queue/handle.h"
#include "transport/engine.h"
#include "transport/transport.h"

#define HELD_SHARE_OF_RAM	16
#define MAX_HELD_BYTES		SZ_2G

int mrc_transport_init(struct mrc_transport *transport, struct mrc_net *net)
{
	transport->net = net;
	xa_init_flags(&transport->qps, XA_FLAGS_ALLOC);
	/* After a reboot, stale packets should not find their numbers in use again. */
	transport->next_qpn = get_random_u32() & MRC_LAST_QPN;
	xa_init_flags(&transport->keys.by_index, XA_FLAGS_ACCOUNT);
	mrc_handles_init(&transport->handles);
	transport->held_limit = min_t(u64, (u64)totalram_pages() * PAGE_SIZE / HELD_SHARE_OF_RAM,
				      MAX_HELD_BYTES);
	return percpu_counter_init(&transport->held_bytes, 0, GFP_KERNEL);
}

void mrc_transport_release(struct mrc_transport *transport)
{
	unsigned long number = 0;

	/* An insertion that ran out of memory leaves empty nodes, which xa_empty() counts. */
	WARN_ON(xa_find(&transport->qps, &number, ULONG_MAX, XA_PRESENT));
	WARN_ON(atomic_read(&transport->keys.count));
	WARN_ON(percpu_counter_sum(&transport->held_bytes));
	xa_destroy(&transport->qps);
	xa_destroy(&transport->keys.by_index);
	xa_destroy(&transport->handles);
	percpu_counter_destroy(&transport->held_bytes);
}

struct mrc_qp *mrc_transport_receive(struct mrc_transport *transport,
				     const struct mrc_packet *packet, struct mrc_qp *turn)
{
	struct mrc_qp *qp;

	if (turn && turn->number == packet->header.dest_qpn)
		return mrc_qp_continue_turn(turn, packet);
	if (turn)
		mrc_qp_end_turn(turn);
	qp = xa_load(&transport->qps, packet->header.dest_qpn);
	/* A QP in RESET cannot defer work, so a flood would keep its owner in softirq. */
	if (qp && READ_ONCE(qp->state) != IB_QPS_RESET)
		return mrc_qp_receive(qp, packet);
	mrc_count_many(transport->net, MRC_COUNT_RX_NO_QP, packet->count);
	return NULL;
}

void mrc_transport_fail_all(struct mrc_transport *transport)
{
	unsigned long number;
	struct mrc_qp *qp;

	for (number = 0;; number++) {
		rcu_read_lock();
		qp = xa_find(&transport->qps, &number, MRC_LAST_QPN, XA_PRESENT);
		if (qp) {
			mrc_qp_lock(qp);
			if (qp->state != IB_QPS_RESET)
				mrc_qp_set_state(qp, IB_QPS_ERR);
			mrc_qp_unlock(qp);
		}
		rcu_read_unlock();
		if (!qp)
			return;
		cond_resched();
	}
}
