/* SPDX-License-Identifier: GPL-2.0 */
/* The responder: executes the peer's requests in order, and acknowledges or refuses them. */
#ifndef MRC_TRANSPORT_RESPONDER_H
#define MRC_TRANSPORT_RESPONDER_H

#include "queue/wqe.h"
#include "transport/inbound.h"

struct mrc_responder {
	u32 msn;		/* messages finished */
	u32 message;		/* MRC_IS_SEND or MRC_IS_WRITE within one; else 0 */
	u32 offset;		/* bytes of it so far */
	bool discarding;	/* on UC: the rest of it is dropped */
	bool ack_due;		/* a message has finished since the last ACK */
	bool established;	/* a request has arrived */

	/* A refusal is sent, and fails the QP, once all earlier replies have arrived. */
	u8 refusal;		/* enum mrc_syndrome; 0 for none */
	bool refusal_reported;	/* to our own user, by a completion */
	u32 refused_psn;

	/* On an OCP queue pair: immediates that came early, and the first that found no slot. */
	u16 held_immediates;
	bool overflowed;
	u32 overflow_psn;

	struct mrc_inbound requests;
	bool has_receive;
	struct mrc_recv_wqe receive;
};

void mrc_responder_init(struct mrc_qp *qp);
void mrc_responder_run(struct mrc_qp *qp);

/* Refuses the request at @psn after all, at once. */
void mrc_responder_abort(struct mrc_qp *qp, u32 psn, enum mrc_syndrome syndrome);

/* In ERR: the NAK may have been lost. */
void mrc_responder_repeat_refusal(struct mrc_qp *qp, const struct mrc_packet *packet);

#endif
