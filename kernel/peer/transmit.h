/* SPDX-License-Identifier: GPL-2.0 */
/* Sending frames on a view's paths. All under RCU, with bottom halves disabled. */
#ifndef MRC_PEER_TRANSMIT_H
#define MRC_PEER_TRANSMIT_H

#include "frame/frame.h"
#include "peer/view.h"

/* Opens a frame in the envelope of @path. */
static inline void mrc_transmit_open(const struct mrc_view *view, u16 path, struct mrc_frame *frame,
				     u8 traffic_class, unsigned int max_packets)
{
	mrc_frame_open(frame, max_packets);
	mrc_view_envelope(view, path, &frame->envelope);
	frame->envelope.traffic_class = traffic_class;
}

/* Finishes and sends a frame that has a packet. Returns false if it did not leave. */
bool mrc_transmit(const struct mrc_view *view, u16 path, struct mrc_frame *frame);

/* Sends one packet, whose payload is @padding zeros; or nothing, for MRC_NO_PATH. */
void mrc_transmit_padded(const struct mrc_view *view, u16 path, u8 dscp, struct mrc_header *header,
			 unsigned int padding);

static inline void mrc_transmit_header(const struct mrc_view *view, u16 path, u8 dscp,
				       struct mrc_header *header)
{
	mrc_transmit_padded(view, path, dscp, header, 0);
}

/* The zeros that bring a probe to @size nominal bytes, but not beyond a full data packet. */
u32 mrc_probe_padding(const struct mrc_net *net, const struct mrc_header *header, u32 size);

#endif
