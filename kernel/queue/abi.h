/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The formats that the stock rxe provider of rdma-core uses, which drives our
 * devices. This and the ring's header in ring.c are all that depends on them.
 */
#ifndef MRC_QUEUE_ABI_H
#define MRC_QUEUE_ABI_H

#include "queue/ring.h"
#include "queue/wqe.h"

#define MRC_ABI_DRIVER		RDMA_DRIVER_RXE
#define MRC_ABI_VERSION		2

/* @data_size bytes hold a request's SGEs or its inline payload. */
u32 mrc_abi_send_size(u32 data_size);
u32 mrc_abi_recv_size(u32 max_sges);

/* These read each shared field once. A datagram's address handle is left to the caller. */
void mrc_abi_read_send(struct mrc_send_wqe *wqe, const void *entry, u32 data_size, u32 *handle);
void mrc_abi_read_recv(struct mrc_recv_wqe *wqe, const void *entry, u32 max_sges);

void mrc_abi_write_recv(void *entry, const struct ib_recv_wr *request);
void mrc_abi_write_completion(void *entry, const struct ib_wc *completion);

/* The responses to a process. Each does nothing if @udata is NULL. */
int mrc_abi_respond_handle(struct ib_udata *udata, u32 number);
int mrc_abi_respond_cq(struct ib_udata *udata, const struct mrc_ring *ring);
int mrc_abi_respond_qp(struct ib_udata *udata, const struct mrc_ring *sends,
		       const struct mrc_ring *receives);
int mrc_abi_respond_srq(struct ib_udata *udata, const struct mrc_ring *ring);
int mrc_abi_respond_srq_resize(struct ib_udata *udata, const struct mrc_ring *ring);

#endif
