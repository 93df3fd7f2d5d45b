/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Port Status Updates between this node and one peer: telling it which of our
 * planes are out, and remembering what it says of its own. Bit n of a mask is
 * plane n at both ends. The path table drives this.
 */
#ifndef MRC_PROTO_PORTS_H
#define MRC_PROTO_PORTS_H

#include "proto/base.h"

struct mrc_ports {
	u64 announce_ns;	/* when to send the next update; 0 for never */
	u64 heard_ns;		/* when the peer's latest came */
	u16 local_down;		/* read without the owner's lock, as is the next */
	u16 remote_down;
	u16 id;			/* of our latest update */
	u16 changed_id;		/* of the first that told the present state */
	u16 remote_id;
	u8 unanswered;
	bool any_order;		/* the peer's ids need not count up */
};

void mrc_ports_set_local(struct mrc_ports *ports, u16 down, u64 now_ns);

/* Returns whether to send update number @ports->id now. An answer takes up to @timeout_ns. */
bool mrc_ports_announce(struct mrc_ports *ports, u64 timeout_ns, u64 now_ns);
void mrc_ports_answered(struct mrc_ports *ports, u16 id, u64 now_ns);

void mrc_ports_heard(struct mrc_ports *ports, u16 down, u16 id, u64 now_ns);

/* Forgets a report that the peer has stopped repeating. */
void mrc_ports_expire(struct mrc_ports *ports, u64 now_ns);

/* When to announce or expire next; 0 for never. */
u64 mrc_ports_due_ns(const struct mrc_ports *ports);

#endif
