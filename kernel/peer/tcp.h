/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The paths that TCP takes to a peer, and the receipts that steer it. All under RCU, with
 * bottom halves disabled.
 */
#ifndef MRC_PEER_TCP_H
#define MRC_PEER_TCP_H

#include "frame/packet.h"
#include "peer/peer.h"

/* For a buffer that is to get a receipt: see mrc_tcp_spray(). Returns false if it has no path. */
bool mrc_peer_spray_tcp(struct mrc_peer *peer, const struct mrc_view *view,
			struct mrc_tcp_ticket *ticket);
void mrc_peer_tcp_refused(struct mrc_peer *peer, const struct mrc_tcp_ticket *ticket);

/* For an acknowledgement, or any other short segment of the flow @hash. */
u16 mrc_peer_pin_tcp(struct mrc_peer *peer, const struct mrc_view *view, u32 hash);

/* The PSN for such a segment: it has no id, and the patience of the latest buffer. */
static inline u32 mrc_peer_tcp_patience(const struct mrc_peer *peer)
{
	return READ_ONCE(peer->tcp.latest_psn) >> MRC_TCP_ID_BITS << MRC_TCP_ID_BITS;
}

/* The last segment of a buffer has arrived from the peer, or the receipt for one of ours. */
void mrc_peer_send_receipt(struct mrc_peer *peer, const struct mrc_packet *segment);
void mrc_peer_take_receipt(struct mrc_peer *peer, const struct mrc_packet *receipt);

#endif
