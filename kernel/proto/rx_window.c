// SPDX-License-Identifier: GPL-2.0
#include "proto/rx_window.h"

/* Senders ask for the SACKs that their window needs, so this is only a backstop. */
#define REPORT_BYTES		(384 * 1024)
#define MIN_COUNTED_BYTES	1024

#define REPORTS_PER_CHECK	32
#define MAX_PENALTY		127
#define BITMAP_PSNS		64

_Static_assert(MRC_WINDOW_PACKETS + 2 * BITMAP_PSNS <= MRC_RX_WORDS * 64,
	       "the window's two ends must not share a word of the ring");

static unsigned int word_of(u32 psn)
{
	return psn / 64 % MRC_RX_WORDS;
}

void mrc_rx_window_init(struct mrc_rx_window *window, u32 first_psn)
{
	memset(window, 0, sizeof(*window));
	window->next = first_psn;
	window->end = first_psn;
	mrc_rx_window_agree(window, MRC_MAX_MPR, true);
}

void mrc_rx_window_agree(struct mrc_rx_window *window, u8 mpr, bool dynamic_mpr)
{
	window->max_mpr = clamp_t(u8, mpr, 1, MRC_MAX_MPR);
	window->mpr = dynamic_mpr ? window->max_mpr : 0;
}

/* Rises from 0 to @top as @used goes from @from to @to. */
static u8 ramp(u64 used, u64 from, u64 to, u8 top)
{
	if (used <= from)
		return 0;
	return used >= to ? top : div64_u64((used - from) * top, to - from);
}

void mrc_rx_window_pressure(struct mrc_rx_window *window, u64 used, u64 budget)
{
	if (window->mpr)
		window->mpr = window->max_mpr - ramp(used, budget / 2, budget, window->max_mpr - 1);
	window->penalty = ramp(used, budget - budget / 4, budget, window->lenient ? 0 : MAX_PENALTY);
	window->penalised |= window->penalty != 0;
}

enum mrc_arrival mrc_rx_window_classify(const struct mrc_rx_window *window, u32 psn)
{
	if (mrc_psn_before(psn, window->next))
		return MRC_ARRIVAL_DUPLICATE;
	if (psn - window->next >= (u32)window->max_mpr * MRC_MPR_UNIT)
		return MRC_ARRIVAL_OUTSIDE;
	if (window->arrived[word_of(psn)] & BIT_ULL(psn % 64))
		return MRC_ARRIVAL_DUPLICATE;
	return MRC_ARRIVAL_NEW;
}

void mrc_rx_window_accept(struct mrc_rx_window *window, u32 psn, u32 nominal_size,
			  bool ack_request)
{
	window->arrived[word_of(psn)] |= BIT_ULL(psn % 64);
	window->unreported_words |= BIT_ULL(word_of(psn));
	window->waiting++;
	window->received_bytes += nominal_size;
	window->unreported_bytes += max_t(u32, nominal_size, MIN_COUNTED_BYTES);
	if (!mrc_psn_before(psn, window->end))
		window->end = psn + 1;

	/* A request that overtook other packets is answered again once they are in. */
	if (ack_request && (!window->sack_owed || mrc_psn_before(window->owed_psn, psn))) {
		window->sack_owed = true;
		window->owed_psn = psn;
	}
}

void mrc_rx_window_advance(struct mrc_rx_window *window)
{
	window->arrived[word_of(window->next)] &= ~BIT_ULL(window->next % 64);
	window->waiting--;
	window->next++;
}

static bool owed_now(const struct mrc_rx_window *window)
{
	return window->sack_owed && mrc_psn_before(window->owed_psn, window->next);
}

bool mrc_rx_window_report_due(const struct mrc_rx_window *window)
{
	return owed_now(window) || window->unreported_bytes > REPORT_BYTES;
}

void mrc_rx_window_repeat(struct mrc_rx_window *window)
{
	window->unreported_words = ~0ULL;
}

static u64 bitmap_from(const struct mrc_rx_window *window, u32 base)
{
	u64 bitmap = window->arrived[word_of(base)] >> base % 64;

	if (base % 64)
		bitmap |= window->arrived[word_of(base + 64)] << (64 - base % 64);
	return bitmap;
}

/* Finds the first word with news in it. There being none, it forgets stale marks. */
static bool find_unreported(struct mrc_rx_window *window, u32 *base)
{
	u32 psn;

	for (psn = window->next & ~63U; mrc_psn_before(psn, window->end); psn += 64) {
		if ((window->unreported_words & BIT_ULL(word_of(psn))) &&
		    window->arrived[word_of(psn)]) {
			*base = psn;
			return true;
		}
	}
	window->unreported_words = 0;
	return false;
}

/*
 * A bitmap shows 64 PSNs. When planes differ in delay, arrivals are spread far
 * wider than that, and one bitmap for each trigger would leave some of them
 * unreported until the sender took them for lost. So every stretch that has news
 * gets a SACK.
 */
bool mrc_rx_window_report(struct mrc_rx_window *window, struct mrc_sack *sack)
{
	u32 cumulative = window->next - 1;
	u32 base = cumulative;
	bool more = false;
	u32 following;

	if (window->end - cumulative <= BITMAP_PSNS) {
		window->unreported_words = 0;
	} else if (find_unreported(window, &base)) {
		window->unreported_words &= ~BIT_ULL(word_of(base));
		more = find_unreported(window, &following);
		if (mrc_psn_before(base, cumulative))
			base = cumulative;
	}

	sack->cumulative_psn = cumulative & MRC_PSN_MASK;
	sack->bitmap_offset = (s16)(base - cumulative);
	sack->bitmap = bitmap_from(window, base) | (base == cumulative);
	sack->out_of_order = window->waiting;
	sack->received_units = (window->received_bytes + 255) / 256;
	sack->mpr = window->mpr;
	sack->window_penalty = window->penalty;
	sack->restore_window = window->penalised && !window->penalty;

	window->unreported_bytes = 0;
	if (owed_now(window))
		window->sack_owed = false;
	return more;
}

bool mrc_rx_window_check_due(struct mrc_rx_window *window)
{
	return ++window->reports % REPORTS_PER_CHECK == 0;
}
