/* SPDX-License-Identifier: GPL-2.0 */
/*
 * OCP queue pairs: RC ones that keep to MRC 1.0, on terms that the application has
 * agreed with the peer. This is where the two kinds differ in more than a condition.
 */
#ifndef MRC_TRANSPORT_OCP_H
#define MRC_TRANSPORT_OCP_H

#include "mrc_ioctl.h"
#include "net/packet.h"
#include "net/profile.h"
#include "proto/sender.h"

struct mrc_qp;

/* Outlasts a reset. */
struct mrc_ocp {
	bool on;
	struct mrc_terms terms;
	struct mrc_profile *evs;	/* held, as is the next; NULL for the device's own */
	struct mrc_profile *cc;
};

/* The caller serialises this with mrc_qp_modify(). May sleep. */
int mrc_ocp_set_terms(struct mrc_qp *qp, const struct mrc_terms *terms);

/* After the QP has let go of its peer. */
void mrc_ocp_release(struct mrc_ocp *ocp);

/* The rest are for the owner of an OCP queue pair. */

/* Amends the device's @params. */
void mrc_ocp_tune(const struct mrc_qp *qp, struct mrc_sender *sender,
		  struct mrc_nscc_params *params);

/* Runs the timeout. Returns false when the retries have run out. */
bool mrc_ocp_watch(struct mrc_qp *qp);

/* Whether a NACK has been for a packet's last try. */
bool mrc_ocp_exhausted(const struct mrc_qp *qp, const struct mrc_header *nack);

/* The end of what a NAK for the request at @index shows to have succeeded. */
u32 mrc_ocp_finished_before(const struct mrc_qp *qp, u32 index, const struct mrc_ack *nak);

#endif
