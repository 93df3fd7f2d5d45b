/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of a QP's three roles. The requester sends requests and takes in replies, the
 * responder takes in requests, and the replier sends replies. A reset clears them all.
 */
#ifndef MRC_QP_ROLES_H
#define MRC_QP_ROLES_H

#include "queue/wqe.h"
#include "stream/inbound.h"
#include "stream/outbound.h"

/* Indices are into the send queue. */
struct mrc_requester {
	u32 started;		/* index of the first request not started */
	u32 sending;		/* of the latest started one that has packets */
	u32 next_psn;		/* the first that no request has been given */
	u16 msn;
	u16 receive_msn;
	u16 awaited_replies;	/* started READs and atomics that lack theirs */
	u16 barriers;		/* started atomics and remote invalidations, not yet complete */
	bool peer_heeds_turn;	/* so a write need not wait here for those */
	u32 immediates;		/* started writes with one, not yet complete */
	u32 max_immediates;
	u8 refusals;		/* by the port, of the datagram at the head */

	/* The tracker's. */
	u32 acked_psn;		/* the first that the peer is not known to have executed */
	u32 replying;		/* index from which to look for the next reply's request */
	u32 failed;		/* index of the request to blame, if @failure is set */
	u8 failure;		/* enum ib_wc_status */
	u8 rnr_count;		/* RNR NAKs for @acked_psn */
	bool rnr;		/* the peer has no receive for @acked_psn */
	u64 rest_until_ns;	/* the peer has put us off until then; 0 once that has passed */

	struct mrc_outbound requests;
	struct mrc_inbound replies;
};

struct mrc_responder {
	bool discarding;	/* on UC: the rest of the message is dropped */
	bool ack_due;		/* a message has finished since the last ACK */
	bool established;	/* a request has arrived */

	/* A refusal is sent, and fails the QP, once all earlier replies have arrived. */
	u8 refusal;		/* enum mrc_syndrome; 0 for none */
	bool refusal_reported;	/* to our own user, by a completion */
	u32 refused_psn;

	struct mrc_inbound requests;
	struct mrc_kept_queue parked;	/* datagrams that wait for a page */
	bool has_receive;	/* in mrc_qp.receive */
};

struct mrc_reply {
	union {
		struct ib_sge source;	/* a READ's */
		u64 result;		/* an atomic's */
	};
	u32 request_psn;
	u32 first_psn;
	u32 end_psn;
	bool atomic;
};

struct mrc_replier {
	struct mrc_reply *replies;	/* a ring; the three indices run freely */
	u32 capacity;
	u32 oldest;			/* not yet acknowledged in full */
	u32 sending;
	u32 next;
	u32 next_psn;			/* the first that no reply has been given */
	u32 unreadable;			/* while @stream is paused: the reply that is the cause */
	u64 paused_ns;
	struct mrc_outbound stream;
};

#endif
