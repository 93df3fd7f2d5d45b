// SPDX-License-Identifier: GPL-2.0
#include "proto.hpp"

#include <catch.hpp>
#include <vector>

namespace {

std::vector<u32> listed(const mrc_tx_window& window, const mrc_tx_list& list)
{
    std::vector<u32> psns;
    u32 psn = 0;
    for (bool more = mrc_tx_window_first(&window, &list, &psn); more;
         more = mrc_tx_window_following(&window, &psn)) {
        psns.push_back(psn);
    }
    return psns;
}

} // namespace

TEST_CASE("the send window keeps packets in the order of sending")
{
    const u32 first = GENERATE(0U, 0x7ffeU, 0xfffeU, 0xfffffeU, 0xfffffffeU);
    std::vector<struct mrc_tx_slot> slots(4);
    mrc_tx_window window{};
    mrc_tx_window_init(&window, first, slots.data(), slots.size());
    for (u32 i = 0; i < 4; i++) {
        CHECK_FALSE(mrc_tx_window_full(&window));
        mrc_tx_window_send(&window, first + i, 100 + i, 0)->cookie = i;
    }
    CHECK(mrc_tx_window_full(&window));

    mrc_tx_window_lose(&window, first + 1);
    CHECK(listed(window, window.lost) == std::vector{first + 1});
    CHECK(window.bytes_in_flight == 305);
    CHECK(mrc_tx_window_send(&window, first + 1, 101, 0)->sends == 2);
    CHECK(listed(window, window.lost).empty());

    std::vector<struct mrc_tx_slot> larger(16);
    mrc_tx_window_move(&window, larger.data(), larger.size());
    CHECK_FALSE(mrc_tx_window_full(&window));
    CHECK(listed(window, window.in_flight) == std::vector{first, first + 2, first + 3, first + 1});

    mrc_tx_window_arrive(&window, first);
    mrc_tx_window_advance(&window);
    CHECK(window.bytes_in_flight == 306);
    CHECK_FALSE(mrc_tx_window_holds(&window, first));
    CHECK(mrc_tx_window_recall(&window, first) != nullptr);
    CHECK(mrc_tx_window_recall(&window, first + 3)->cookie == 3);
    CHECK(mrc_tx_window_recall(&window, first - 1) == nullptr);
    CHECK(mrc_tx_window_recall(&window, first + 4) == nullptr);
}

TEST_CASE("the send window stops at the protocol's limit")
{
    std::vector<struct mrc_tx_slot> slots(MRC_TX_MAX_SLOTS);
    mrc_tx_window window{};
    mrc_tx_window_init(&window, 0, slots.data(), slots.size());
    while (!mrc_tx_window_full(&window)) {
        mrc_tx_window_send(&window, window.next, 100, 0);
    }
    CHECK(window.next == MRC_WINDOW_PACKETS);
}

TEST_CASE("a wire PSN expands to the nearest full one")
{
    CHECK(mrc_psn_expand(0x00fffffe, 0x000001) == 0x01000001);
    CHECK(mrc_psn_expand(0x01000001, 0xfffffe) == 0x00fffffe);
    CHECK(mrc_psn_expand(0xffffffff, 0x000002) == 2);
    CHECK(mrc_psn_before(0xffffffff, 2));
}
