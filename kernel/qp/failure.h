/* SPDX-License-Identifier: GPL-2.0 */
/* Working out why a QP failed, for the operator. All for the QP's owner. */
#ifndef MRC_QP_FAILURE_H
#define MRC_QP_FAILURE_H

#include "qp/qp.h"

/* The QP is about to give up on its peer. */
void mrc_failure_log_silence(const struct mrc_qp *qp);

/* Keeps the reason in the QP, and in the device's history, which outlives it. */
void mrc_failure_record(struct mrc_qp *qp, enum mrc_qp_error cause);

/* A program destroys a QP that it has left in INIT. */
void mrc_failure_log_unconnected(const struct mrc_qp *qp);

#endif
