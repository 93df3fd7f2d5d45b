// SPDX-License-Identifier: GPL-2.0
#include "fabric/neighbours.h"
#include "peer/greeting.h"

#define MAX_WAITING	64

static u8 *plane_of(struct sk_buff *skb)
{
	return (u8 *)skb->cb;
}

void mrc_greeting_prepare(const struct mrc_view *view)
{
	unsigned long planes = view->local ? 0 : mrc_view_planes(view, 0);
	unsigned int index;

	for_each_set_bit(index, &planes, MRC_MAX_PLANES) {
		const struct mrc_plane *plane = rcu_dereference(view->net->planes[index]);

		if (plane)
			mrc_neighbour_prepare(plane, &view->hop[index]);
	}
}

void mrc_greeting_repeat(const struct mrc_view *view)
{
	unsigned long planes = mrc_view_planes(view, 0) & view->leading_planes;
	unsigned int index;

	for_each_set_bit(index, &planes, MRC_MAX_PLANES) {
		const struct mrc_plane *plane = rcu_dereference(view->net->planes[index]);

		if (plane && !mrc_neighbour_is_known(plane, &view->hop[index]))
			mrc_neighbour_ask(plane, &view->hop[index]);
	}
}

bool mrc_greeting_hold(struct mrc_greeting *greeting, const struct mrc_view *view,
		       unsigned int plane, struct sk_buff *skb)
{
	struct sk_buff_head *waiting = &greeting->waiting;

	if (greeting->over || !mrc_view_is_direct(view) || mrc_view_planes(view, 0) == BIT(plane) ||
	    skb_queue_len(waiting) >= MAX_WAITING ||
	    (skb_queue_empty(waiting) && mrc_view_resolved_planes(view, BIT(plane))))
		return false;
	*plane_of(skb) = plane;
	__skb_queue_tail(waiting, skb);
	return true;
}

void mrc_greeting_release(struct sk_buff_head *waiting, const struct mrc_view *view, u16 resolved)
{
	struct sk_buff *skb;

	while ((skb = __skb_dequeue(waiting))) {
		unsigned int plane = *plane_of(skb);
		struct mrc_way way;

		if (resolved && !(resolved & BIT(plane)))
			plane = __ffs(resolved);
		way = mrc_way_of(view, mrc_path_id(plane, 0), MRC_TRAFFIC_OTHER);
		mrc_transmit_skb(&way, skb, (struct mrc_cut){ 1, 0, skb->len });
	}
}
