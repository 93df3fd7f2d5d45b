/* SPDX-License-Identifier: GPL-2.0 */
/* Walking the devices for a netlink dump, which may stop after any message and resume. */
#ifndef MRC_CONTROL_DUMP_H
#define MRC_CONTROL_DUMP_H

#include <net/genetlink.h>

#include "control/device.h"

/* Where to go on. The indices are the lister's, and start at 0 for each device. */
struct mrc_dump_cursor {
	unsigned long index;
	unsigned long subindex;
	int ifindex;
};

struct mrc_dump {
	struct sk_buff *message;
	struct netlink_callback *callback;
	struct mrc_dump_cursor *cursor;
	struct mrc_device *device;
	struct net_device *link;	/* by which the reader knows it: its netdev, or a pod's link */
	void *header;		/* of the message under way */
	int error;		/* set by a lister that gives up */
};

/* Lists one device's objects, under RTNL. Returns false if the buffer is full, or on an error. */
typedef bool mrc_lister(struct mrc_dump *dump);

enum mrc_audience {
	MRC_FOR_HOST,
	MRC_FOR_PODS_TOO,
};

int mrc_dump_devices(struct sk_buff *message, struct netlink_callback *callback, mrc_lister *list,
		     enum mrc_audience audience);

static inline bool mrc_dump_is_for_pod(const struct mrc_dump *dump)
{
	return dump->link != dump->device->net.netdev;
}

/* A pod sees only the paths and the queue pairs of its own addresses. Under RCU. */
bool mrc_dump_shows(const struct mrc_dump *dump, const union mrc_address *local);

/* Every begin needs its end, which returns false, and takes the message back, if it overflowed. */
int mrc_dump_begin(struct mrc_dump *dump);
bool mrc_dump_end(struct mrc_dump *dump, bool overflowed);

#endif
