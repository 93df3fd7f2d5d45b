// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/jhash.h>

#include "fabric/denial.h"
#include "fabric/ev_set.h"
#include "fabric/neighbours.h"
#include "peer/view.h"
#include "proto/defaults.h"
#include "proto/paths.h"
#include "proto/wire.h"

#define VIEW_LIFETIME		HZ
#define HOP_LIMIT		64

static void fill_in(union mrc_address *address, const struct mrc_route_fields *fields,
		    unsigned int plane, unsigned int uplink)
{
	mrc_usid_fill_number(address, fields->plane, plane);
	mrc_usid_fill_number(address, fields->uplink, uplink);
}

static unsigned int uplink_of(const struct mrc_view *view, u16 path)
{
	return mrc_uplink_of(view->salt, view->uplink_stride, mrc_path_slot(path),
			     view->route->usid.uplinks);
}

int mrc_view_uplink(const struct mrc_view *view, u16 path)
{
	const struct mrc_route *route = view->route;

	if (!route || (ipv6_addr_any(mrc_address_in6(&route->usid.uplink_mask)) &&
		       ipv6_addr_any(mrc_address_in6(&route->srh.uplink_mask))))
		return MRC_NO_UPLINK;
	return uplink_of(view, path);
}

static unsigned int paths_wanted(const struct mrc_view *view, u16 planes)
{
	unsigned int setting = READ_ONCE(view->net->settings.paths);

	if (view->roce)
		return 1;
	if (!mrc_view_is_direct(view) || setting != MRC_DEFAULT_PATHS)
		return setting;
	return mrc_direct_paths(hweight16(planes), READ_ONCE(view->net->top_port_mbps));
}

bool mrc_view_shape(const struct mrc_view *view, struct mrc_paths *paths, u64 now_ns)
{
	u16 planes = READ_ONCE(view->net->attached_planes);

	if (view->local)
		return mrc_paths_shape(paths, BIT(0), 1, now_ns);
	if (view->evs)
		return mrc_paths_shape_exactly(paths, view->evs->planes, view->evs->per_plane,
					       now_ns);
	return mrc_paths_shape(paths, planes, paths_wanted(view, planes), now_ns);
}

static void mark_chosen(const struct mrc_path_selector *selector, const struct mrc_view *view,
			const struct mrc_paths *paths, unsigned long *chosen)
{
	unsigned long planes = paths->planes;
	unsigned int plane, slot;

	if (selector->plane != MRC_ANY)
		planes &= BIT(selector->plane);
	for_each_set_bit(plane, &planes, MRC_MAX_PLANES)
		for (slot = 0; slot < paths->per_plane; slot++)
			if ((selector->slot == MRC_ANY || selector->slot == slot) &&
			    (selector->uplink == MRC_ANY ||
			     selector->uplink == mrc_view_uplink(view, mrc_path_id(plane, slot))))
				__set_bit(mrc_path_index(paths, plane, slot), chosen);
}

void mrc_view_deny(const struct mrc_view *view, struct mrc_paths *paths, u64 now_ns)
{
	DECLARE_BITMAP(denied, MRC_MAX_PATHS) = {};
	const struct mrc_denial *denial;
	unsigned int index;

	list_for_each_entry_rcu(denial, &view->net->denials, node)
		if (!view->local && mrc_selector_covers(&denial->paths, &view->envelope.dest))
			mark_chosen(&denial->paths, view, paths, denied);
	for (index = 0; view->evs && index < mrc_paths_count(paths); index++)
		if (!mrc_ev_set_allows(view->evs, paths->path[index].id))
			__set_bit(index, denied);
	for (index = 0; index < mrc_paths_count(paths); index++)
		mrc_paths_deny(paths, paths->path[index].id, test_bit(index, denied), now_ns);
}

static void apply_ev(const struct mrc_profile_version *evs, u16 path, struct mrc_envelope *envelope)
{
	const struct mrc_ev_entry *entry = mrc_ev_of(evs, path);

	if (entry && evs->format)
		mrc_ev_apply(envelope, entry->expanded, evs->format);
}

void mrc_view_envelope(const struct mrc_view *view, u16 path, struct mrc_envelope *envelope)
{
	const struct mrc_route *route = view->route;
	unsigned int uplink;

	*envelope = view->envelope;
	envelope->source_port = mrc_path_source_port(path);
	envelope->flow_label =
		1 + reciprocal_scale(__hash_32(view->salt + path), MRC_ENTROPY_SPLIT - 1);
	if (unlikely(view->evs))
		apply_ev(view->evs, path, envelope);
	if (!route)
		return;
	uplink = uplink_of(view, path);
	fill_in(&envelope->outer_dest, &route->usid_fields, mrc_path_plane(path), uplink);
	if (envelope->has_srh)
		fill_in(&envelope->srh_entry, &route->srh_fields, mrc_path_plane(path), uplink);
}

static void find_hop(struct mrc_view *view, unsigned int index)
{
	const struct mrc_plane *plane = rcu_dereference(view->net->planes[index]);
	struct mrc_envelope envelope;

	mrc_view_envelope(view, mrc_path_id(index, 0), &envelope);
	view->hop[index] = envelope.dest;
	if (plane)
		mrc_neighbour_find_gateway(plane, &envelope.source,
					   envelope.encapsulated ? &envelope.outer_dest : &envelope.dest,
					   &view->hop[index]);
	if (mrc_address_equal(&view->hop[index], &envelope.dest))
		return;
	view->has_gateway = true;
	view->leading_planes |= BIT(index);
}

static void encapsulate(struct mrc_envelope *envelope, const struct mrc_route *route)
{
	envelope->encapsulated = true;
	envelope->outer_dest = route->usid.base;
	mrc_usid_fill(&envelope->outer_dest, &route->usid.host_mask, &envelope->dest);
	if (!mrc_route_has_srh(route))
		return;
	envelope->has_srh = true;
	envelope->segments_left = 1;
	envelope->srh_entry = route->srh.base;
	mrc_usid_fill(&envelope->srh_entry, &route->srh.host_mask, &envelope->dest);
}

void mrc_view_init(struct mrc_view *view, struct mrc_net *net, const union mrc_address *local,
		   const union mrc_address *remote, u16 planes)
{
	unsigned long wanted = planes;
	unsigned int index;

	memset(view, 0, sizeof(*view));
	view->net = net;
	/* Pairs with mrc_net_changed(): what is read below is at least this new. */
	view->generation = smp_load_acquire(&net->generation);
	view->expires = jiffies + VIEW_LIFETIME;
	view->salt = jhash2(local->words, 4, 0) + jhash2(remote->words, 4, 0);
	view->local = mrc_net_owns(net, remote);
	view->envelope.source = *local;
	view->envelope.dest = *remote;
	view->envelope.ipv4 = mrc_address_is_ipv4(remote);
	view->envelope.dest_port = READ_ONCE(net->settings.udp_port);
	view->envelope.hop_limit = HOP_LIMIT;
	if (view->local)
		return;

	view->route = mrc_route_find(net, remote);
	if (view->route && view->route->roce) {
		view->roce = true;
		view->route = NULL;
		view->envelope.dest_port = MRC_ROCE_UDP_PORT;
	} else if (view->route) {
		encapsulate(&view->envelope, view->route);
		view->uplink_stride = mrc_uplink_stride(view->salt, view->route->usid.uplinks);
	}
	for_each_set_bit(index, &wanted, MRC_MAX_PLANES)
		find_hop(view, index);
	view->leading_planes = view->leading_planes ?: U16_MAX;
}

u16 mrc_view_resolved_planes(const struct mrc_view *view, u16 planes)
{
	unsigned long each = planes;
	unsigned int index;

	for_each_set_bit(index, &each, MRC_MAX_PLANES) {
		const struct mrc_plane *plane = rcu_dereference(view->net->planes[index]);

		if (!plane || !mrc_neighbour_is_known(plane, &view->hop[index]))
			planes &= ~BIT(index);
	}
	return planes;
}

void mrc_view_drop_route(struct mrc_view *view)
{
	view->route = NULL;
	view->envelope.encapsulated = false;
	view->envelope.has_srh = false;
}

void mrc_view_use_evs(struct mrc_view *view, const struct mrc_profile_version *evs)
{
	unsigned long planes = evs->planes;
	unsigned int index;

	if (view->local)
		return;
	view->evs = evs;
	if (evs->format)
		mrc_view_drop_route(view);
	for_each_set_bit(index, &planes, MRC_MAX_PLANES)
		find_hop(view, index);
}
