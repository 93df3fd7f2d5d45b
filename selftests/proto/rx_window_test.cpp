// SPDX-License-Identifier: GPL-2.0
#include "proto.hpp"

#include <catch.hpp>
#include <random>
#include <set>

namespace {

// The PSNs beyond the cumulative one that a full round of SACKs shows.
std::set<u32> reported(mrc_rx_window& window)
{
    std::set<u32> psns;
    for (bool more = true; more;) {
        mrc_sack sack{};
        more = mrc_rx_window_report(&window, &sack);
        const u32 cumulative = mrc_psn_expand(window.next, sack.cumulative_psn);
        REQUIRE(cumulative == window.next - 1);
        REQUIRE(sack.bitmap_offset >= 0);
        for (u32 bit = 0; bit < 64; bit++) {
            if ((sack.bitmap >> bit & 1) != 0 && sack.bitmap_offset + bit != 0) {
                psns.insert(cumulative + sack.bitmap_offset + bit);
            }
        }
    }
    return psns;
}

} // namespace

TEST_CASE("the receive window tells new, duplicate and distant packets apart")
{
    const u32 first = GENERATE(0U, 0xfffffeU, 0xfffffffeU);
    mrc_rx_window window{};
    mrc_rx_window_init(&window, first);
    mrc_rx_window_accept(&window, first + 5, 100, false);
    CHECK(mrc_rx_window_classify(&window, first) == MRC_ARRIVAL_NEW);
    CHECK(mrc_rx_window_classify(&window, first - 1) == MRC_ARRIVAL_DUPLICATE);
    CHECK(mrc_rx_window_classify(&window, first + 5) == MRC_ARRIVAL_DUPLICATE);
    CHECK(mrc_rx_window_classify(&window, first + MRC_WINDOW_PACKETS - 1) == MRC_ARRIVAL_NEW);
    CHECK(mrc_rx_window_classify(&window, first + MRC_WINDOW_PACKETS) == MRC_ARRIVAL_OUTSIDE);
    CHECK(mrc_rx_window_offset(&window, first + 5) == 6);
    CHECK(mrc_rx_window_offset(&window, first - 40000) == 0);
}

TEST_CASE("a SACK describes a gap as the known packet does")
{
    mrc_rx_window window{};
    mrc_rx_window_init(&window, 0xfffffe);
    mrc_rx_window_accept(&window, 0xfffffe, 92, false);
    mrc_rx_window_advance(&window);
    mrc_rx_window_accept(&window, mrc_rx_window_expand(&window, 0), 344, false);
    mrc_rx_window_accept(&window, mrc_rx_window_expand(&window, 1), 100, true);
    mrc_sack sack{};
    CHECK_FALSE(mrc_rx_window_report(&window, &sack));
    CHECK(sack.cumulative_psn == 0xfffffe);
    CHECK(sack.bitmap_offset == 0);
    CHECK(sack.bitmap == 0b1101);
    CHECK(sack.out_of_order == 2);
    CHECK(sack.received_units == 3);
}

TEST_CASE("a request that overtook a packet is answered again when the gap closes")
{
    mrc_rx_window window{};
    mrc_rx_window_init(&window, 0);
    mrc_rx_window_accept(&window, 1, 100, true);
    reported(window);
    mrc_rx_window_accept(&window, 0, 100, false);
    mrc_rx_window_advance(&window);
    CHECK_FALSE(mrc_rx_window_report_due(&window));
    mrc_rx_window_advance(&window);
    CHECK(mrc_rx_window_report_due(&window));
    reported(window);
    CHECK_FALSE(mrc_rx_window_report_due(&window));
}

TEST_CASE("SACKs show every arrival and invent none")
{
    const u32 seed = GENERATE(range(0U, 20U));
    INFO("seed " << seed);
    std::mt19937 random(seed);
    const u32 spread = seed % 2 != 0 ? MRC_WINDOW_PACKETS : 30 + seed * 10;
    mrc_rx_window window{};
    mrc_rx_window_init(&window, 0U - random() % 500);
    std::set<u32> held;
    std::set<u32> known;
    for (int step = 1; step <= 3000; step++) {
        const u32 psn = window.next + (random() % 4 == 0 ? 0 : random() % spread);
        if (held.insert(psn).second) {
            mrc_rx_window_accept(&window, psn, 100, false);
        }
        while (held.erase(window.next) != 0) {
            known.erase(window.next);
            mrc_rx_window_advance(&window);
        }
        if (step % 500 == 0) {
            known.clear();
            mrc_rx_window_repeat(&window);
        }
        if (step % 20 == 0) {
            known.merge(reported(window));
            REQUIRE(known == held);
        }
    }
}

TEST_CASE("a receiver short of memory narrows the range, then the window, and then restores it")
{
    mrc_rx_window window{};
    mrc_rx_window_init(&window, 0);
    const auto report_at = [&](u64 percent_used) {
        mrc_sack sack{};
        mrc_rx_window_pressure(&window, percent_used, 100);
        mrc_rx_window_report(&window, &sack);
        return sack;
    };
    CHECK(report_at(50).mpr == MRC_MAX_MPR);
    CHECK_FALSE(report_at(50).restore_window);
    CHECK(report_at(75).mpr == 16);
    CHECK(report_at(75).window_penalty == 0);
    CHECK(report_at(100).mpr == 1);
    CHECK(report_at(100).window_penalty == 127);
    CHECK(mrc_rx_window_classify(&window, MRC_WINDOW_PACKETS - 1) == MRC_ARRIVAL_NEW);
    CHECK(report_at(10).restore_window);

    mrc_rx_window_agree(&window, 4, false);
    CHECK(report_at(100).mpr == 0);
    window.lenient = true;
    CHECK(report_at(100).window_penalty == 0);
}
