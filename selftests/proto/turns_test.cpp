// SPDX-License-Identifier: GPL-2.0
#include "proto.hpp"

#include <algorithm>
#include <catch.hpp>
#include <vector>

TEST_CASE("planes get equal shares of frames whose sizes repeat")
{
    const unsigned planes = GENERATE(range(2, MRC_MAX_PLANES + 1));
    const auto message = GENERATE(values<std::vector<u32>>({
        {20900, 20900, 20900, 4180},
        {33440, 29260, 4180},
        {33440, 16720},
        {4180, 100},
        {100, 62700, 100, 100},
    }));
    mrc_turns turns{};
    std::vector<u64> sent(planes);
    unsigned plane = 0;
    for (int round = 0; round < 1000; round++) {
        for (const u32 frame : message) {
            sent[plane] += frame;
            plane = (plane + (mrc_turn_ends(&turns, plane, frame, false) ? 1 : 0)) % planes;
        }
    }
    CAPTURE(planes, message, sent);
    CHECK(100 * std::ranges::min(sent) >= 75 * std::ranges::max(sent));
}

TEST_CASE("frames of one size end a turn each, soon after a larger one too")
{
    const u32 frame = GENERATE(100, 4180, 33440);
    mrc_turns turns{};
    mrc_turn_ends(&turns, 0, 62700, true);
    for (unsigned plane = 0, count = 0; count < 300; count++) {
        const bool ends = mrc_turn_ends(&turns, plane, frame, false);
        REQUIRE((ends || count < 100));
        plane = (plane + (ends ? 1 : 0)) % 4;
    }
}

TEST_CASE("a full frame ends its turn, however much bursts have just shrunk")
{
    mrc_turns turns{};
    mrc_turn_ends(&turns, 0, 33440, true);
    mrc_turn_ends(&turns, 1, 20900, false);
    CHECK(mrc_turn_ends(&turns, 1, 4180, true));
}
