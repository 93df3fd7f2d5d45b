/* SPDX-License-Identifier: GPL-2.0 */
/* Registering RDMA devices with the RDMA core, and hearing of their removal. */
#ifndef MRC_VERBS_REGISTRATION_H
#define MRC_VERBS_REGISTRATION_H

#include "verbs/device.h"

int mrc_rdma_init(void);
void mrc_rdma_exit(void);

/*
 * The next three may sleep, must not be called under RTNL, and are serialised by the
 * caller. A new device has the netdev's name, and stays readable until it is put.
 */
struct mrc_rdma *mrc_rdma_create(struct mrc_transport *transport,
				 void (*unregistered)(struct mrc_transport *transport));
void mrc_rdma_unregister(struct mrc_rdma *rdma);

/*
 * Follows the netdev's state and MAC address, and shows @pci_device, which may be NULL, as the
 * place where the device sits. Returns false if it is being unregistered.
 */
bool mrc_rdma_refresh(struct mrc_rdma *rdma, struct device *pci_device);

/* Frees an unregistered device. */
void mrc_rdma_put(struct mrc_rdma *rdma);

#endif
