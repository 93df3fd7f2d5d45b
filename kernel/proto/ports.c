// SPDX-License-Identifier: GPL-2.0
#include "proto/ports.h"

#define REFRESH_NS		500000000ULL
#define LIFETIME_NS		(4 * REFRESH_NS)
#define REORDER_NS		(REFRESH_NS / 2)
#define QUICK_TRIES		6

void mrc_ports_set_local(struct mrc_ports *ports, u16 down, u64 now_ns)
{
	if (down == ports->local_down)
		return;
	WRITE_ONCE(ports->local_down, down);
	ports->changed_id = ports->id + 1;
	ports->unanswered = 0;
	ports->announce_ns = now_ns;
}

/* With every plane up there is nothing to refresh: silence says the same. */
static void rest(struct mrc_ports *ports, u64 now_ns)
{
	ports->announce_ns = ports->local_down ? now_ns + REFRESH_NS : 0;
}

bool mrc_ports_announce(struct mrc_ports *ports, u64 timeout_ns, u64 now_ns)
{
	if (!ports->announce_ns || ports->announce_ns > now_ns)
		return false;
	ports->id++;
	if (ports->unanswered < QUICK_TRIES)
		ports->announce_ns = now_ns + min(timeout_ns << ports->unanswered++, REFRESH_NS);
	else
		rest(ports, now_ns);
	return true;
}

void mrc_ports_answered(struct mrc_ports *ports, u16 id, u64 now_ns)
{
	if ((u16)(id - ports->changed_id) >= (u16)(ports->id + 1 - ports->changed_id))
		return;
	ports->changed_id = id;
	ports->unanswered = 0;
	rest(ports, now_ns);
}

void mrc_ports_heard(struct mrc_ports *ports, u16 down, u16 id, u64 now_ns)
{
	/* Updates overtake each other. But a peer that restarts counts afresh. */
	if (!ports->any_order && ports->heard_ns && now_ns - ports->heard_ns < REORDER_NS &&
	    (s16)(id - ports->remote_id) < 0)
		return;
	ports->remote_id = id;
	ports->heard_ns = now_ns;
	WRITE_ONCE(ports->remote_down, down);
}

void mrc_ports_expire(struct mrc_ports *ports, u64 now_ns)
{
	if (ports->remote_down && now_ns >= ports->heard_ns + LIFETIME_NS)
		WRITE_ONCE(ports->remote_down, 0);
}

u64 mrc_ports_due_ns(const struct mrc_ports *ports)
{
	u64 expiry_ns = ports->heard_ns + LIFETIME_NS;

	if (!ports->remote_down)
		return ports->announce_ns;
	return ports->announce_ns ? min(ports->announce_ns, expiry_ns) : expiry_ns;
}
