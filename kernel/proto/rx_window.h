/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The receiving half of a reliable stream: which PSNs have arrived, and when
 * and how to tell the sender.
 *
 * The owner classifies each packet, accepts a new one that it can keep, and
 * advances the window once for each packet that it has executed, in order. If a
 * report is then due, it sends SACKs until mrc_rx_window_report() returns false.
 */
#ifndef MRC_PROTO_RX_WINDOW_H
#define MRC_PROTO_RX_WINDOW_H

#include "proto/psn.h"
#include "proto/wire.h"

#define MRC_RX_WORDS		64

enum mrc_arrival {
	MRC_ARRIVAL_NEW,
	MRC_ARRIVAL_DUPLICATE,
	MRC_ARRIVAL_OUTSIDE,	/* beyond the window: drop it in silence */
};

struct mrc_rx_window {
	u32 next;		/* the oldest PSN not executed */
	u32 end;		/* one past the highest that has arrived */
	u32 waiting;		/* arrived but not executed */
	u32 received_bytes;	/* nominal; wraps */
	u32 unreported_bytes;
	u32 owed_psn;		/* if sack_owed: report again once this is executed */
	bool sack_owed;
	bool penalised;		/* @penalty has ever been above 0 */
	bool lenient;		/* it stays 0 */
	u8 penalty;
	u8 mpr;			/* to report; 0 if the peer does not follow it */
	u8 max_mpr;		/* what is accepted, whatever is reported */
	u8 reports;		/* wraps */
	u64 unreported_words;	/* a bit for each word of @arrived with news in it */
	u64 arrived[MRC_RX_WORDS];	/* a ring, by PSN, for those from @next on */
};

void mrc_rx_window_init(struct mrc_rx_window *window, u32 first_psn);

/* For a peer that agreed on other terms than MRC_MAX_MPR, dynamic. @mpr is from 1 to that. */
void mrc_rx_window_agree(struct mrc_rx_window *window, u8 mpr, bool dynamic_mpr);

/*
 * Before a report: @used of the memory @budget for held packets is taken. From half
 * on, SACKs narrow the sender's PSN range; from three quarters, its congestion window.
 */
void mrc_rx_window_pressure(struct mrc_rx_window *window, u64 used, u64 budget);

static inline u32 mrc_rx_window_expand(const struct mrc_rx_window *window, u32 wire_psn)
{
	return mrc_psn_expand(window->next, wire_psn);
}

enum mrc_arrival mrc_rx_window_classify(const struct mrc_rx_window *window, u32 psn);
void mrc_rx_window_accept(struct mrc_rx_window *window, u32 psn, u32 nominal_size,
			  bool ack_request);
void mrc_rx_window_advance(struct mrc_rx_window *window);

/*
 * Whether the window itself calls for a SACK. One is also due for a packet that
 * asks for it or is resent, duplicated or marked, and for a probe.
 */
bool mrc_rx_window_report_due(const struct mrc_rx_window *window);

/* A transport ACK has said all that the SACK which is due would. */
static inline void mrc_rx_window_acknowledged(struct mrc_rx_window *window)
{
	window->sack_owed = false;
}

/* The sender seems to have missed a SACK: make the next report a complete one. */
void mrc_rx_window_repeat(struct mrc_rx_window *window);

/* Fills in the window's part of a SACK. Returns whether another must follow. */
bool mrc_rx_window_report(struct mrc_rx_window *window, struct mrc_sack *sack);

/* After a report: whether to have its path checked. Nothing else shows a dead way back. */
bool mrc_rx_window_check_due(struct mrc_rx_window *window);

/* The trigger_offset for @psn. One too old to express is replaced by the cumulative PSN. */
static inline s16 mrc_rx_window_offset(const struct mrc_rx_window *window, u32 psn)
{
	s32 offset = (s32)(psn - (window->next - 1));

	return offset < -32768 ? 0 : (s16)offset;
}

#endif
