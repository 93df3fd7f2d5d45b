/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A burst: all that is needed to build one frame of a stream and send it, on any CPU. It runs
 * under RCU with bottom halves disabled.
 */
#ifndef MRC_STREAM_BURST_H
#define MRC_STREAM_BURST_H

#include "peer/transmit.h"
#include "queue/memory.h"
#include "stream/lane.h"

/* A packet, and those that follow it as mrc_frame_repeat() makes them. */
struct mrc_part {
	struct mrc_header header;
	struct mrc_buffer message;	/* its SGEs stay as they are until it is acknowledged */
	u32 cookie;			/* the source's name for the message */
	u32 offset;			/* of the payload in the message */
	u16 payload_size;		/* of each */
	u16 repeats;
	u16 ack_requests;
};

struct mrc_burst {
	struct mrc_way way;
	struct mrc_envelope envelope;
	struct mrc_part *parts;
	u32 first_psn;
	u32 payload_size;		/* of all */
	u16 part_count;
	u16 packets;
	u16 segment_size;		/* of the first packet, from BTH to iCRC */
	u16 last_size;			/* and of the latest */
};

struct mrc_burst_job {
	struct mrc_job job;
	struct list_head node;		/* the stream's */
	u64 left_ns;			/* when the frame left; 0 if it did not */
	struct mrc_burst burst;
	struct mrc_part parts[];
};

/* Begins a burst on @path. Its parts are in this CPU's one draft, until the next is opened. */
void mrc_burst_open(struct mrc_burst *burst, const struct mrc_view *view, u16 path,
		    struct mrc_class class, u32 first_psn);

/*
 * Whether a packet of mrc_packet_size() @size may follow the one or more in it. GSO cuts a buffer
 * into equal segments, of which only the last may be shorter.
 */
static inline bool mrc_burst_fits(const struct mrc_burst *burst, u32 size)
{
	return burst->last_size == burst->segment_size && size <= burst->segment_size;
}

/* Adds @part, each of whose packets is of @size. */
static inline void mrc_burst_add(struct mrc_burst *burst, const struct mrc_part *part, u32 size)
{
	if (!burst->packets)
		burst->segment_size = size;
	burst->last_size = size;
	burst->packets += 1 + part->repeats;
	burst->payload_size += (1 + part->repeats) * part->payload_size;
	burst->part_count++;
}

/* Where the next part is to be written, before it is added. */
static inline struct mrc_part *mrc_burst_next_part(struct mrc_burst *burst)
{
	return &burst->parts[burst->part_count];
}

/* Returns whether the frame left. If a key forbids reading a part, *@unreadable is set to that. */
bool mrc_burst_send(struct mrc_burst *burst, const struct mrc_part **unreadable);

/* Has a lane send a copy of it, and ring @bell if that fails. Returns NULL for lack of memory. */
struct mrc_burst_job *mrc_burst_issue(const struct mrc_burst *burst, struct mrc_bell *bell);

/* If the lane has not begun the job, the caller does it, or else nobody does. */
void mrc_burst_take_over(struct mrc_burst_job *job);
void mrc_burst_cancel(struct mrc_burst_job *job);

#endif
