/* SPDX-License-Identifier: GPL-2.0 */
/* A view: all that the configuration says about reaching one address, looked up once. */
#ifndef MRC_PEER_VIEW_H
#define MRC_PEER_VIEW_H

#include "fabric/net.h"

struct mrc_paths;
struct mrc_profile_version;
struct mrc_route;

/* Valid under RCU, and only while @generation is the device's. Never changed once made. */
struct mrc_view {
	struct rcu_head rcu;
	struct mrc_net *net;
	const struct mrc_route *route;	/* NULL to send without encapsulation */
	const struct mrc_profile_version *evs;	/* NULL unless a profile sets the paths */
	unsigned long expires;		/* jiffies; the kernel's routes and addresses may change */
	u32 generation;
	u32 salt;			/* the same at both ends, so that their paths pair up */
	u32 uplink_stride;
	u16 leading_planes;		/* if @roce: those that have a gateway, or else all */
	bool roce;			/* the address speaks plain RoCE; there is then no @route */
	bool local;			/* the address is our own */
	bool has_gateway;		/* some next hop is, or was, not the address itself */
	struct mrc_envelope envelope;	/* all but the path's and the packet's fields */
	union mrc_address hop[MRC_MAX_PLANES];
};

/* Under RCU. Only the planes in @planes get a next hop. */
void mrc_view_init(struct mrc_view *view, struct mrc_net *net, const union mrc_address *local,
		   const union mrc_address *remote, u16 planes);

/* Makes a new view take its paths from an ONLINE EV profile, and finds their next hops. */
void mrc_view_use_evs(struct mrc_view *view, const struct mrc_profile_version *evs);

/* Makes a new view ignore the device's SRv6 routes. */
void mrc_view_drop_route(struct mrc_view *view);

/* The envelope for a path, lacking only its traffic class and size. */
void mrc_view_envelope(const struct mrc_view *view, u16 path, struct mrc_envelope *envelope);

/* MRC_NO_UPLINK unless the route names a spine. */
int mrc_view_uplink(const struct mrc_view *view, u16 path);

/* mrc_paths_shape(), as the configuration wants it. The view must have all next hops. */
bool mrc_view_shape(const struct mrc_view *view, struct mrc_paths *paths, u64 now_ns);

/* Denies and allows each path of a table that has that shape. */
void mrc_view_deny(const struct mrc_view *view, struct mrc_paths *paths, u64 now_ns);

/* Those of @planes on which the next hop's link address is known. */
u16 mrc_view_resolved_planes(const struct mrc_view *view, u16 planes);

/* Whether the address is taken to be on the ports' own links. */
static inline bool mrc_view_is_direct(const struct mrc_view *view)
{
	return !view->route && !view->has_gateway;
}

/* The planes that can carry payloads of 256 << @mtu_class bytes. Loopback is plane 0. */
static inline u16 mrc_view_planes(const struct mrc_view *view, unsigned int mtu_class)
{
	return view->local ? BIT(0) : READ_ONCE(view->net->up_planes[mtu_class]);
}

#endif
