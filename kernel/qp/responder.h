/* SPDX-License-Identifier: GPL-2.0 */
/* The responder: executes the peer's requests in order, and acknowledges or refuses them. */
#ifndef MRC_QP_RESPONDER_H
#define MRC_QP_RESPONDER_H

#include "qp/qp.h"

/* For the sinks of the connected kinds. */
bool mrc_responder_execute(struct mrc_channel *channel, const struct mrc_packet *packet);
bool mrc_responder_locate_within(struct mrc_channel *channel, const struct mrc_packet *packet,
				 u32 offset, struct mrc_target *target);
bool mrc_responder_acknowledge(struct mrc_channel *channel, bool repeat);

/* Whether a write's payload may be stored, by a key that has these further @rights; and where. */
bool mrc_responder_locate(struct mrc_qp *qp, const struct mrc_packet *packet, u32 rights,
			  struct mrc_target *target);

/* Refuses the packet that is next in order. */
void mrc_responder_refuse(struct mrc_qp *qp, enum mrc_syndrome syndrome);

void mrc_responder_init(struct mrc_qp *qp, const struct mrc_sink *sink);
void mrc_responder_run(struct mrc_qp *qp);

/* In ERR: the NAK may have been lost. */
void mrc_responder_repeat_refusal(struct mrc_qp *qp, const struct mrc_packet *packet);

#endif
