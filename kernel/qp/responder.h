/* SPDX-License-Identifier: GPL-2.0 */
/* The responder: executes the peer's requests in order, and acknowledges or refuses them. */
#ifndef MRC_QP_RESPONDER_H
#define MRC_QP_RESPONDER_H

#include "qp/qp.h"

/* For the sinks of the connected kinds. */
bool mrc_responder_execute(struct mrc_channel *channel, const struct mrc_packet *packet);
bool mrc_responder_acknowledge(struct mrc_channel *channel, bool repeat);

/* Stores a write's payload, if its key has these further @rights. */
bool mrc_responder_place(struct mrc_qp *qp, const struct mrc_packet *packet, u32 rights);

/* Refuses the packet that is next in order. */
void mrc_responder_refuse(struct mrc_qp *qp, enum mrc_syndrome syndrome);

void mrc_responder_init(struct mrc_qp *qp, const struct mrc_sink *sink);
void mrc_responder_run(struct mrc_qp *qp);

/* In ERR: the NAK may have been lost. */
void mrc_responder_repeat_refusal(struct mrc_qp *qp, const struct mrc_packet *packet);

#endif
