// SPDX-License-Identifier: GPL-2.0
#include "qp/transport.h"
#include "queue/handle.h"

#define HELD_SHARE_OF_RAM	16
#define MAX_HELD_BYTES		SZ_2G

int mrc_transport_init(struct mrc_transport *transport, struct mrc_peer_table *peers)
{
	transport->net = peers->net;
	transport->peers = peers;
	xa_init_flags(&transport->qps, XA_FLAGS_ALLOC);
	/* After a reboot, stale packets should not find their numbers in use again. */
	transport->next_qpn = get_random_u32() & MRC_LAST_QPN;
	xa_init_flags(&transport->keys.by_index, XA_FLAGS_ACCOUNT);
	spin_lock_init(&transport->groups.lock);
	mrc_handles_init(&transport->handles);
	transport->held.limit = min_t(u64, (u64)totalram_pages() * PAGE_SIZE / HELD_SHARE_OF_RAM,
				      MAX_HELD_BYTES);
	return percpu_counter_init(&transport->held.bytes, 0, GFP_KERNEL);
}

void mrc_transport_release(struct mrc_transport *transport)
{
	unsigned long number = 0;

	/* An insertion that ran out of memory leaves empty nodes, which xa_empty() counts. */
	WARN_ON(xa_find(&transport->qps, &number, ULONG_MAX, XA_PRESENT));
	WARN_ON(atomic_read(&transport->keys.count));
	WARN_ON(transport->groups.count);
	WARN_ON(percpu_counter_sum(&transport->held.bytes));
	xa_destroy(&transport->qps);
	xa_destroy(&transport->keys.by_index);
	xa_destroy(&transport->handles);
	percpu_counter_destroy(&transport->held.bytes);
}
