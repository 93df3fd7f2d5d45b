// SPDX-License-Identifier: GPL-2.0
#include <linux/rhashtable.h>

#include "fabric/routes.h"

#define MAX_ROUTES	65536

static const struct rhashtable_params route_hash = {
	.head_offset = offsetof(struct mrc_route, node),
	.key_offset = offsetof(struct mrc_route, prefix),
	.key_len = sizeof(struct mrc_prefix),
	.automatic_shrinking = true,
};

int mrc_routes_init(struct mrc_net *net)
{
	xa_init_flags(&net->routes.by_id, XA_FLAGS_ALLOC);
	return rhashtable_init(&net->routes.by_prefix, &route_hash);
}

static void free_route(void *route, void *unused)
{
	kfree(route);
}

void mrc_routes_release(struct mrc_net *net)
{
	xa_destroy(&net->routes.by_id);
	rhashtable_free_and_destroy(&net->routes.by_prefix, free_route, NULL);
}

static struct mrc_prefix prefix_of(const union mrc_address *address, unsigned int length)
{
	struct mrc_prefix prefix = { .length = length };

	ipv6_addr_prefix((struct in6_addr *)&prefix.address, mrc_address_in6(address), length);
	return prefix;
}

static struct mrc_route *find_exact(struct mrc_net *net, const struct mrc_prefix *prefix)
{
	return rhashtable_lookup_fast(&net->routes.by_prefix, prefix, route_hash);
}

const struct mrc_route *mrc_route_find(struct mrc_net *net, const union mrc_address *peer)
{
	int shortest = mrc_address_is_ipv4(peer) ? MRC_IPV4_PREFIX_OFFSET : 0;
	int length;

	for (length = 128; length >= shortest; length--) {
		const struct mrc_route *route;
		struct mrc_prefix prefix;

		if (!READ_ONCE(net->routes.with_length[length]))
			continue;
		prefix = prefix_of(peer, length);
		route = find_exact(net, &prefix);
		if (route)
			return route;
	}
	return NULL;
}

bool mrc_route_is_roce(struct mrc_net *net, const union mrc_address *peer)
{
	const struct mrc_route *route =
		READ_ONCE(net->routes.roce_count) ? mrc_route_find(net, peer) : NULL;

	return route && route->roce;
}

bool mrc_routes_hold_plane(struct mrc_net *net, unsigned int index)
{
	const struct mrc_route *route;
	unsigned long id;

	xa_for_each(&net->routes.by_id, id, route)
		if (!route->roce && mrc_usid_check(&route->usid, &route->srh, index) != MRC_USID_VALID)
			return false;
	return true;
}

static int check_template(const struct mrc_net *net, const struct mrc_usid_template *usid,
			  const struct mrc_usid_template *srh, struct netlink_ext_ack *extack)
{
	switch (mrc_usid_check(usid, srh, __fls(net->attached_planes | 1))) {
	case MRC_USID_VALID:
		return 0;
	case MRC_USID_MASKS_OVERLAP:
		NL_SET_ERR_MSG(extack, "the template's plane, uplink and host masks overlap");
		break;
	case MRC_USID_BASE_IN_MASK:
		NL_SET_ERR_MSG(extack, "the template's base address has bits set inside a mask");
		break;
	case MRC_USID_UPLINK_FIELD_NARROW:
		NL_SET_ERR_MSG(extack,
			       "the template's uplink field is too narrow: give it more 'u' digits");
		break;
	case MRC_USID_PLANE_FIELD_NARROW:
		NL_SET_ERR_MSG(extack, "the template's plane field is too narrow: give it a 'p' digit");
		break;
	}
	return -EINVAL;
}

static struct mrc_route_fields fields_of(const struct mrc_usid_template *usid)
{
	return (struct mrc_route_fields){ mrc_usid_fields_of(&usid->plane_mask),
					  mrc_usid_fields_of(&usid->uplink_mask) };
}

static struct mrc_route *new_route(const struct mrc_prefix *prefix,
				   const struct mrc_usid_template *usid,
				   const struct mrc_usid_template *srh)
{
	struct mrc_route *route = kzalloc(sizeof(*route), GFP_KERNEL_ACCOUNT);

	if (!route)
		return NULL;
	route->prefix = *prefix;
	route->usid = *usid;
	route->srh = *srh;
	route->usid_fields = fields_of(usid);
	route->srh_fields = fields_of(srh);
	return route;
}

static void count_route(struct mrc_net *net, const struct mrc_route *route, int change)
{
	u32 *count = &net->routes.with_length[route->prefix.length];

	WRITE_ONCE(*count, *count + change);
	WRITE_ONCE(net->routes.roce_count, net->routes.roce_count + change * route->roce);
	mrc_net_changed(net);
}

/* Consumes @route, which is NULL for lack of memory. */
static int insert(struct mrc_net *net, struct mrc_route *route, struct netlink_ext_ack *extack)
{
	struct mrc_route_table *table = &net->routes;
	int err = -EEXIST;

	if (!route)
		return -ENOMEM;
	if (find_exact(net, &route->prefix)) {
		NL_SET_ERR_MSG(extack, "a route for this prefix exists");
		goto free;
	}
	err = xa_alloc(&table->by_id, &route->id, route, XA_LIMIT(0, MAX_ROUTES - 1), GFP_KERNEL);
	if (err == -EBUSY)
		NL_SET_ERR_MSG(extack, "the device already has 65536 routes, the most it can have");
	if (err)
		goto free;
	err = rhashtable_insert_fast(&table->by_prefix, &route->node, route_hash);
	if (err)
		goto erase;
	count_route(net, route, 1);
	return 0;

erase:
	xa_erase(&table->by_id, route->id);
free:
	kfree(route);
	return err;
}

int mrc_route_add(struct mrc_net *net, const struct mrc_prefix *prefix,
		  const struct mrc_usid_template *usid, const struct mrc_usid_template *srh,
		  struct netlink_ext_ack *extack)
{
	return check_template(net, usid, srh, extack) ?:
	       insert(net, new_route(prefix, usid, srh), extack);
}

int mrc_route_add_roce(struct mrc_net *net, const struct mrc_prefix *prefix,
		       struct netlink_ext_ack *extack)
{
	const struct mrc_usid_template none = {};
	struct mrc_route *route = new_route(prefix, &none, &none);

	if (route) {
		route->roce = true;
		route->usid.uplinks = 1;
	}
	return insert(net, route, extack);
}

int mrc_route_remove(struct mrc_net *net, const struct mrc_prefix *prefix,
		     struct netlink_ext_ack *extack)
{
	struct mrc_route *route = find_exact(net, prefix);

	if (!route) {
		NL_SET_ERR_MSG(extack, "no route has this prefix");
		return -ENOENT;
	}
	rhashtable_remove_fast(&net->routes.by_prefix, &route->node, route_hash);
	xa_erase(&net->routes.by_id, route->id);
	/* Views that point at the route go out of date before its grace period begins. */
	count_route(net, route, -1);
	kfree_rcu(route, rcu);
	return 0;
}
