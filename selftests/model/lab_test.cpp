// SPDX-License-Identifier: GPL-2.0
// Behaviour on a model of the lab's fabric. All times are virtual.
#include "network.hpp"
#include "setups.hpp"

#include <catch2/catch.hpp>

using namespace model;

TEST_CASE("one stream fills eight skewed planes and resends nothing")
{
    const u64 seed = GENERATE(range(0, 5));
    INFO("seed " << seed);
    Network network(lab_setup(), seed);
    const Stream& stream = network.flood(0, 1);
    CHECK(network.measure(2 * second)[0] > 0.95);
    CHECK(stream.source.counters().resends == 0);
    CHECK(stream.source.counters().timeouts == 0);
}

TEST_CASE("a silent plane costs a short pause and its own share, and is taken back")
{
    const u64 seed = GENERATE(range(0, 16));
    INFO("seed " << seed);
    const unsigned plane = seed % 8;
    Network network(lab_setup(), seed);
    Stream& stream = network.flood(0, 1);
    network.clock.run_for(300 * millisecond + network.random.below(10 * millisecond));
    stream.sink.take_longest_pause();

    network.fabric.set_plane(plane, {.silent = true});
    CHECK(network.measure(second)[0] > 0.95 * 7 / 8);
    CHECK(stream.sink.take_longest_pause() < 12 * millisecond);
    CHECK(network.peer(0, 1).count(MRC_PATH_BAD) == 16);
    CHECK(stream.sink.counters().duplicates == 0);

    network.fabric.set_plane(plane, {});
    network.clock.run_for(300 * millisecond);
    CHECK(network.peer(0, 1).count(MRC_PATH_GOOD) == 128);
    CHECK(network.measure(500 * millisecond)[0] > 0.95);
}
