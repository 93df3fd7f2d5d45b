/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sending half of a reliable stream, on real frames: it chooses paths, resends
 * and probes. A source above it says what each PSN means.
 */
#ifndef MRC_STREAM_OUTBOUND_H
#define MRC_STREAM_OUTBOUND_H

#include "proto/sender.h"
#include "stream/burst.h"
#include "stream/channel.h"

struct mrc_outgoing {
	struct mrc_part part;	/* without repeats */
	u32 psn;
	u32 alike;		/* how many of the next differ only in PSN, offset and address */
	u32 size;		/* from BTH to iCRC; not the source's to set */
	bool wants_ack;		/* somebody is waiting for this one */
	bool has_reply;		/* which will acknowledge it */
};

struct mrc_source {
	/* Whether @psn, the next new one, can be sent. If so, sets @cookie. */
	bool (*offer)(struct mrc_channel *channel, u32 psn, u32 *cookie);
	/* Fills in the rest from the PSN and cookie, the same way every time. */
	void (*describe)(struct mrc_channel *channel, struct mrc_outgoing *packet);
	/* About how many packets are ready, from the one just offered on. At least 1. */
	u32 (*waiting)(struct mrc_channel *channel, u32 psn, u32 cookie);
	/* The message could not be read. This must halt the channel, have it page, or pause. */
	void (*unreadable)(struct mrc_channel *channel, u32 cookie);
	u8 probe_opcode;
	bool may_stamp;		/* its opcodes have room for a timestamp */
	bool bursts;		/* its peer takes several packets in a frame */
	bool patient;		/* it waits only for the packets that it says so of */
};

struct mrc_outbound {
	struct mrc_sender sender;
	const struct mrc_source *source;
	struct list_head jobs;	/* by PSN, from the oldest that is not known to be done */
	struct mrc_waiter waiter;
	u64 excused_ns;		/* its wait in line is accounted for up to here */
	u64 grow_after_ns;	/* after its ring could not grow */
	u32 generation;		/* of the device, when the window was last tuned; 0 for never */
	bool timestamps;
	bool paused;		/* by its source: it sends only probes */
	bool refused;		/* its port did not take its latest try, and may never */
	bool unasked;		/* nothing was asked that would acknowledge the latest packet */
	u64 asked_ns;		/* when a packet last asked for a SACK */
	u64 sent;		/* these three count packets, for display */
	u64 resent;
	u64 timeouts;
};

/*
 * May sleep. The first ring for the sender's window, if @capacity is 0, which the owner installs
 * before mrc_outbound_init(). Otherwise the one to follow a ring of @capacity. For kvfree().
 */
struct mrc_tx_slot *mrc_outbound_alloc_slots(u32 capacity);

/* Ends the wait of @channel->cramped. @slots may be NULL. Returns those that are left over. */
struct mrc_tx_slot *mrc_outbound_grow(struct mrc_channel *channel, struct mrc_tx_slot *slots);

void mrc_outbound_init(struct mrc_channel *channel, struct mrc_outbound *stream,
		       const struct mrc_source *source, u32 first_psn);

/* Of a stream that is zeroed or in use. Afterwards no message is being read, or will be. */
void mrc_outbound_stop(struct mrc_channel *channel, struct mrc_outbound *stream);

/* Frees the jobs that are done, up to the first that is not. */
void mrc_outbound_retire_jobs(struct mrc_outbound *stream);

/* Sends what the window and the turn's budget allow. */
void mrc_outbound_send(struct mrc_channel *channel, struct mrc_outbound *stream);

/* Sends a packet once more, outside the windows. The channel must have a view. */
void mrc_outbound_send_again(struct mrc_channel *channel, struct mrc_outbound *stream, u32 psn);

/*
 * Whether all that it waits for is its turn on a port that is moving. That time is then taken off
 * the peer's silence, the timer is set, and there is nothing else to watch.
 */
bool mrc_outbound_is_in_line(struct mrc_channel *channel, struct mrc_outbound *stream);

/* The rest is in recovery.c. */

/* Takes a NACK, or a SACK, whose verdict is MRC_NACK_IGNORED. */
enum mrc_nack_verdict mrc_outbound_feedback(struct mrc_channel *channel,
					    struct mrc_outbound *stream,
					    const struct mrc_packet *packet);

/* Every PSN before @end has arrived. Returns false if not all of them were sent. */
bool mrc_outbound_ack(struct mrc_channel *channel, struct mrc_outbound *stream, u32 end);

void mrc_outbound_probe(struct mrc_channel *channel, struct mrc_outbound *stream);

/* While the source waits for the peer: probes when that is due, and keeps the timer set. */
void mrc_outbound_watch(struct mrc_channel *channel, struct mrc_outbound *stream,
			u64 max_interval_ns);

#endif
