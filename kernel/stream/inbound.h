/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The receiving half of a reliable stream, on real packets. It hands each to a sink
 * exactly once and in order, holds those that come early, and sends the SACKs. Lanes store the
 * payloads that need not wait for their turn: see proto/message.h.
 */
#ifndef MRC_STREAM_INBOUND_H
#define MRC_STREAM_INBOUND_H

#include "proto/message.h"
#include "proto/paths.h"
#include "proto/rx_window.h"
#include "stream/channel.h"

struct mrc_sink {
	/* Returns false to stall the stream at this packet. Its skb is NULL if it was placed. */
	bool (*execute)(struct mrc_channel *channel, const struct mrc_packet *packet);
	/* Optional. Whether the payload may be stored at any time, and where. */
	bool (*locate_early)(struct mrc_channel *channel, const struct mrc_packet *packet,
			     struct mrc_target *target);
	/* Optional. The same for one that belongs at @offset in the message under way. */
	bool (*locate_within)(struct mrc_channel *channel, const struct mrc_packet *packet,
			      u32 offset, struct mrc_target *target);
	/* Optional. Whether its answers are only waiting for room on a port. */
	bool (*is_in_line)(struct mrc_channel *channel);
	/*
	 * Optional. Called before SACKs are sent; @repeat if earlier ones seem lost. Returns
	 * whether it has told the sender of all that was executed.
	 */
	bool (*acknowledge)(struct mrc_channel *channel, bool repeat);
	u8 sack_opcode;
	u8 nack_opcode;
	bool thrifty;	/* it takes runs whole, and its peer may be given an ACK for a SACK */
	bool numbered;	/* its peer numbers messages as mrc_message_is_plausible() expects */
};

/* What feedback echoes of the packet that drew it. */
struct mrc_trigger {
	u64 arrived_ns;
	u32 psn;		/* or the probe's id */
	u32 entropy;
	u16 timestamp;		/* 0 if it had none */
	u16 path;
	bool private_timestamp;
	bool resent;
	bool congested;
	bool probe;
};

struct mrc_inbound {
	const struct mrc_sink *sink;
	struct rb_root_cached held;	/* by PSN */
	struct mrc_message message;
	struct mrc_trigger trigger;
	u64 reported_ns;		/* when the latest SACK left */
	struct mrc_path_cursor cursor;
	u16 feedback_path;		/* the latest */
	u16 timed_planes;		/* whose packets have lately drawn a SACK */
	u16 probe_id;			/* the latest */
	bool sack_due;
	bool repeat_due;
	bool impatient;			/* a probe has come: it waits for no lane */
	bool stalled;			/* until a probe, a duplicate or the sink ends that */
	struct mrc_rx_window window;
};

void mrc_inbound_init(struct mrc_inbound *stream, const struct mrc_sink *sink, u32 first_psn);
void mrc_inbound_drop_held(struct mrc_inbound *stream);

/* Afterwards nothing is being stored, and no more of the message under way is before its turn. */
void mrc_inbound_withdraw_jobs(struct mrc_inbound *stream);

void mrc_inbound_data(struct mrc_channel *channel, struct mrc_inbound *stream,
		      const struct mrc_packet *packet);
void mrc_inbound_probe(struct mrc_channel *channel, struct mrc_inbound *stream,
		       const struct mrc_packet *packet);

/* Each turn ends with these two: held packets whose time has come, then feedback if due. */
void mrc_inbound_execute_held(struct mrc_channel *channel, struct mrc_inbound *stream);
void mrc_inbound_report(struct mrc_channel *channel, struct mrc_inbound *stream);

/* Sends feedback back the way that a packet came on @path. */
void mrc_inbound_answer(struct mrc_channel *channel, struct mrc_inbound *stream, u16 path,
			struct mrc_header *header);

#endif
