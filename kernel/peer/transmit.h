/* SPDX-License-Identifier: GPL-2.0 */
/* Sending frames on a view's paths. All under RCU, with bottom halves disabled. */
#ifndef MRC_PEER_TRANSMIT_H
#define MRC_PEER_TRANSMIT_H

#include "fabric/class.h"
#include "frame/frame.h"
#include "peer/view.h"
#include "proto/paths.h"

enum mrc_traffic {
	MRC_TRAFFIC_DATA,	/* its senders wait for room on the plane: see line.h */
	MRC_TRAFFIC_FEEDBACK,	/* goes ahead of the rest */
	MRC_TRAFFIC_OTHER,	/* a probe must not overtake the data that it asks about */
};

/* Where a frame leaves. Unlike a view, it can be kept. */
struct mrc_way {
	struct mrc_net *net;
	union mrc_address hop;
	u8 plane;
	u8 traffic;
	bool local;
};

static inline struct mrc_way mrc_way_of(const struct mrc_view *view, u16 path,
					enum mrc_traffic traffic)
{
	unsigned int plane = mrc_path_plane(path);

	return (struct mrc_way){ view->net, view->hop[plane], plane, traffic, view->local };
}

/* Opens a frame in the envelope of @path. */
static inline void mrc_transmit_open(const struct mrc_view *view, u16 path, struct mrc_frame *frame,
				     struct mrc_class class)
{
	mrc_frame_open(frame);
	mrc_view_envelope(view, path, &frame->envelope);
	mrc_class_apply(&frame->envelope, class);
}

/* How a buffer will be cut up for the wire. */
struct mrc_cut {
	unsigned int packets;
	unsigned int header_size;	/* the bytes that each packet repeats */
	unsigned int segment_size;	/* what follows those, in all but the last */
};

/* Consumes @skb, which begins at its outermost IP header. Returns false if it did not leave. */
bool mrc_transmit_skb(const struct mrc_way *way, struct sk_buff *skb, struct mrc_cut cut);

/* Finishes and sends a frame that has a packet. Returns false if it did not leave. */
bool mrc_transmit_by(const struct mrc_way *way, struct mrc_frame *frame);

static inline bool mrc_transmit(const struct mrc_view *view, u16 path, struct mrc_frame *frame,
				enum mrc_traffic traffic)
{
	struct mrc_way way = mrc_way_of(view, path, traffic);

	return mrc_transmit_by(&way, frame);
}

/* Sends one packet, whose payload is @padding zeros; or nothing, for MRC_NO_PATH. */
void mrc_transmit_padded(const struct mrc_view *view, u16 path, struct mrc_class class,
			 struct mrc_header *header, unsigned int padding);

static inline void mrc_transmit_header(const struct mrc_view *view, u16 path,
				       struct mrc_class class, struct mrc_header *header)
{
	mrc_transmit_padded(view, path, class, header, 0);
}

/* The zeros that bring a probe to @size nominal bytes, but not beyond a full data packet. */
u32 mrc_probe_padding(const struct mrc_net *net, const struct mrc_header *header, u32 size);

#endif
