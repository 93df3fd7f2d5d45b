/* SPDX-License-Identifier: GPL-2.0 */
/* Taking Ethernet ports as planes, following their state, and giving them back. Under RTNL. */
#ifndef MRC_CONTROL_PORTS_H
#define MRC_CONTROL_PORTS_H

#include "fabric/plane.h"

/* The other arguments are those of mrc_plane_create(). */
int mrc_port_attach(struct mrc_net *net, struct net_device *port, int index,
		    const union mrc_address *via, struct netlink_ext_ack *extack);
void mrc_port_detach(struct mrc_plane *plane);
void mrc_ports_detach_all(struct mrc_net *net);
void mrc_port_set_drained(struct mrc_plane *plane, bool drained);

/* NULL unless @port is a plane of some device. */
struct mrc_plane *mrc_plane_of(const struct net_device *port);

/* The plane that waits for a port of this name, or NULL. */
struct mrc_plane *mrc_port_find_missing(const struct mrc_net *net, const char *name);

/* That of the first plane that has one, or NULL. */
struct device *mrc_ports_pci_device(const struct mrc_net *net);

/* Takes a netdev notifier's @event for the plane's port, and returns the notifier's verdict. */
int mrc_port_event(struct mrc_plane *plane, unsigned long event);

/*
 * In any context. Soon afterwards ports that have returned rejoin, speeds are read, and the node
 * announces itself. The second is the work function of mrc_device.port_review, and takes RTNL.
 */
void mrc_ports_review(struct mrc_net *net);
void mrc_ports_run_review(struct work_struct *work);

#endif
