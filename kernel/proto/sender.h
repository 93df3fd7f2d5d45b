/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sending half of a reliable stream. It knows PSNs, sizes and paths, and
 * nothing of what the packets mean.
 *
 * While mrc_sender_may_send(), the owner takes the next lost PSN or else plans a
 * frame of new ones, chooses a path, and records each packet. It passes all feedback
 * in. At mrc_sender_deadline() it sends a probe, whose answer shows what is missing,
 * unless mrc_sender_give_up_tail().
 */
#ifndef MRC_PROTO_SENDER_H
#define MRC_PROTO_SENDER_H

#include "proto/loss.h"
#include "proto/nscc.h"
#include "proto/paths.h"
#include "proto/plane_choice.h"
#include "proto/turns.h"
#include "proto/tx_window.h"
#include "proto/wire.h"

#define MRC_MAX_BLAMED_PATHS	16

struct mrc_sender {
	struct mrc_tx_window window;
	struct mrc_loss loss;
	struct mrc_nscc cwnd;
	struct mrc_paths *paths;	/* the peer's; used only in ways that need no lock */
	struct mrc_timing timing;	/* with the jitter as measured */
	struct mrc_path_cursor cursor;
	struct mrc_turns turns;
	u64 progress_ns;	/* when the peer last made progress, or the wait began */
	u64 probed_ns;		/* when the latest probe left */
	u64 earlier_probed_ns;	/* and the one before it */
	u64 answered_ns;	/* and the latest that has been answered */
	u32 timeouts;		/* since @progress_ns */
	u32 delivered_bytes;	/* not yet credited to the congestion window */
	u32 arrived_bytes;	/* of the packets known to have arrived; wraps */
	u32 reported_bytes;	/* if @heeds_total: the same, by the peer's own count */
	u32 bytes_to_request;	/* until the next packet that asks for a SACK */
	u32 random;
	u32 most_jitter_ns;
	u32 first_unsent;	/* if @has_unsent: this PSN and later ones may not have left yet */
	u16 asked_planes;	/* on which it has lately asked for a SACK */
	u16 unasked_planes;	/* on which the next packet asks for one */
	u16 proven_path;	/* the latest SACK's trigger took it; or MRC_NO_PATH */
	u16 probe_id;
	u8 requests;		/* for a SACK; wraps */
	u8 max_mpr;
	bool has_unsent;
	bool tail_asked;	/* the latest packet was new, and its owner waits for the SACK */
	bool dynamic_mpr;
	bool service_time;	/* the peer reports it */
	bool heeds_total;	/* the peer's bitmaps may leave arrivals out */
	bool equal_turns;	/* every plane suits every frame */
	bool uncontrolled;	/* the congestion window holds nothing back */
};

struct mrc_transmission {
	u32 psn;
	u32 cookie;
	u16 path;
	u16 size;		/* nominal bytes */
	bool last;		/* nothing more is ready to be sent */
};

/* What feedback revealed, for the path table and the counters. Start it zeroed. */
struct mrc_findings {
	u16 delivered_planes;
	u16 blamed_count;
	u16 blamed[MRC_MAX_BLAMED_PATHS];	/* paths that lost a packet */
	u16 largest_lost;			/* nominal bytes */
	u16 needless_resends;
	u16 lost[MRC_MAX_PLANES];		/* packets; none without a blamed path */
	u16 timed_path;
	u32 rtt_ns;				/* a sample from that path, or 0 */
};

/* What a NACK means to the owner. */
enum mrc_nack_verdict {
	MRC_NACK_IGNORED,	/* stale, or of an unknown reason */
	MRC_NACK_RESEND,	/* the packet now waits among the lost */
	MRC_NACK_FATAL,		/* fail the QP with a remote operation error */
};

/* @paths must outlive the sender. Then give mrc_nscc_tune() @sender->cwnd and the ports' speed. */
void mrc_sender_init(struct mrc_sender *sender, struct mrc_paths *paths,
		     const struct mrc_timing *timing, u32 first_psn, u32 full_packet_size, u32 seed,
		     struct mrc_tx_slot *slots, u32 capacity);

/* Before a sender goes or rests: its packets wait among the lost, and no longer load the planes. */
void mrc_sender_stop(struct mrc_sender *sender);

/* For a peer that agreed on other terms than MRC_MAX_MPR, dynamic, with service time. */
void mrc_sender_agree(struct mrc_sender *sender, u8 mpr, bool dynamic_mpr, bool service_time);

/* Call it only with something to send: a refusal tells the window that it is the limit. */
static inline bool mrc_sender_may_send(struct mrc_sender *sender)
{
	if (sender->window.bytes_in_flight < sender->cwnd.bytes || sender->uncontrolled)
		return true;
	if (sender->heeds_total && (s32)(sender->reported_bytes - sender->arrived_bytes) >
					   (s32)(sender->window.bytes_in_flight - sender->cwnd.bytes))
		return true;
	sender->cwnd.limiting = true;
	return false;
}

bool mrc_sender_next_lost(const struct mrc_sender *sender, u32 *psn);

/*
 * The planes that suit the next frame of new packets. It can hold @burst of them, and about
 * @waiting are ready; both are at least 1. Returns 0 only for lack of a plane with a path.
 */
u16 mrc_sender_plan(const struct mrc_sender *sender, u32 packet_size, u32 burst, u32 waiting,
		    u16 usable_planes, struct mrc_plane_choice *choice);

/* The frame goes on @path. Returns how many packets it may have. */
u32 mrc_sender_take(struct mrc_sender *sender, const struct mrc_plane_choice *choice, u16 path);

/* And it had so many. */
void mrc_sender_end_frame(struct mrc_sender *sender, const struct mrc_plane_choice *choice,
			  u16 path, u32 packets);

/* The path for @psn, or MRC_NO_PATH. */
u16 mrc_sender_choose_path(struct mrc_sender *sender, u32 psn, u16 usable_planes);

/* Records a packet, and sets its header's PSN, resent, ack_request and any timestamp. */
void mrc_sender_send(struct mrc_sender *sender, const struct mrc_transmission *packet,
		     struct mrc_header *header, u64 now_ns);

/*
 * Records up to @count new packets like the latest, which was new too, and returns how many. Sets
 * a bit of *@ack_requests for each that asks for a SACK, the first one lowest.
 */
u32 mrc_sender_repeat(struct mrc_sender *sender, u32 count, u16 *ack_requests);

/* These packets left only at @time_ns. That counts as their plane's delay, and not towards loss. */
void mrc_sender_delayed(struct mrc_sender *sender, u32 psn, u32 count, u64 time_ns);

/* The packet did not leave: resend it, blaming no path. */
void mrc_sender_refused(struct mrc_sender *sender, u32 psn);

/* Returns false, and ignores it, if it acknowledges a PSN that was never sent. */
bool mrc_sender_sack(struct mrc_sender *sender, const struct mrc_header *header, u64 now_ns,
		     struct mrc_findings *findings);

enum mrc_nack_verdict mrc_sender_nack(struct mrc_sender *sender, const struct mrc_header *header,
				      u64 now_ns, struct mrc_findings *findings);

/* Every PSN before @end has arrived. Returns false if that goes beyond those sent. */
bool mrc_sender_ack(struct mrc_sender *sender, u32 end, u64 now_ns, struct mrc_findings *findings);

/* The peer is alive and working, or a new wait for it begins: restarts the timeouts. */
static inline void mrc_sender_progress(struct mrc_sender *sender, u64 now_ns)
{
	sender->progress_ns = now_ns;
	sender->timeouts = 0;
}

/* The time from @from_ns to @until_ns was spent waiting for something other than the peer. */
void mrc_sender_excuse(struct mrc_sender *sender, u64 from_ns, u64 until_ns);

/*
 * When to probe, if the owner waits for anything. Backs off up to @max_interval_ns, and in a long
 * wait to an eighth of that wait, or a second.
 */
u64 mrc_sender_deadline(const struct mrc_sender *sender, u64 max_interval_ns);

/* At the deadline: returns whether the last packet now waits among the lost. */
bool mrc_sender_give_up_tail(struct mrc_sender *sender, u64 now_ns, struct mrc_findings *findings);

/* Counts a timeout, and returns the id for the probe. */
u16 mrc_sender_probe(struct mrc_sender *sender, u64 now_ns);

#endif
