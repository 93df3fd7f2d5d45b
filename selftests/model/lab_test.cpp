// SPDX-License-Identifier: GPL-2.0
// Behaviour on a model of the lab's fabric. All times are virtual.
//
// A burst keeps one of these slow planes busy for several round trips. Where that costs something,
// a test has one limit for single packets and another for the module's default.
#include "all_to_all.hpp"
#include "lab_experiments.hpp"
#include "mixed_experiments.hpp"
#include "network.hpp"

#include <catch.hpp>

using namespace model;

TEST_CASE("one stream fills eight skewed planes and resends less than a burst")
{
    const u64 seed = GENERATE(range(0, 5));
    INFO("seed " << seed);
    Network network(lab_setup(), seed);
    const Stream& stream = network.flood(0, 1);
    CHECK(network.measure(2 * second)[0] > 0.95);
    CHECK(stream.source.counters().resends < MRC_DEFAULT_BURST);
    CHECK(stream.source.counters().timeouts == 0);
}

TEST_CASE("without bursts it resends nothing")
{
    const u64 seed = GENERATE(range(0, 5));
    INFO("seed " << seed);
    Network network(with_burst(lab_setup(), 1), seed);
    const Stream& stream = network.flood(0, 1);
    CHECK(network.measure(2 * second)[0] > 0.95);
    CHECK(stream.source.counters().resends == 0);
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
    CHECK(network.peer(0, 1).count(MRC_PATH_BAD) >= 16);
    CHECK(stream.sink.counters().duplicates <= 1); // the plane swallows SACKs too

    network.fabric.set_plane(plane, {});
    network.clock.run_for(300 * millisecond);
    CHECK(network.peer(0, 1).count(MRC_PATH_GOOD) == 128);
    CHECK(network.measure(500 * millisecond)[0] > 0.95);
}

TEST_CASE("random loss costs little more than the lost packets")
{
    CHECK(lab::random_loss(0.001, 1) > 0.95);
    CHECK(lab::random_loss(0.01, 1) > 0.90);
}

TEST_CASE("silent spines and a lossy trunk are left, and the rate holds")
{
    for (const unsigned burst : {1, MRC_DEFAULT_BURST}) {
        CAPTURE(burst);
        const lab::SilentSpines spines = lab::silent_spines(burst, 1);
        CHECK(spines.worst_rate > 0.89);
        CHECK(spines.bad_after == 0);
    }
    const lab::LossyPath lossy = lab::lossy_trunk(1);
    CHECK(lossy.rate > 0.95);
    CHECK(lossy.use < 0.25);
}

TEST_CASE("a lost carrier costs its plane's share and a short pause, with any number of streams")
{
    const lab::CarrierLoss result = lab::carrier_loss(GENERATE(1, 256), 1);
    CHECK(result.rate > 0.95 * 7 / 8);
    CHECK(result.pause_round_trips < 10);
}

TEST_CASE("draining a plane, at either end, loses no packet")
{
    const u32 host = GENERATE(0, 1);
    const unsigned burst = GENERATE(1, MRC_DEFAULT_BURST);
    CAPTURE(host, burst);
    Network network(with_burst(lab_setup(), burst), 1);
    const Stream& stream = network.flood(0, 1);
    const Source::Counters& counters = stream.source.counters();
    network.clock.run_for(300 * millisecond);
    network.set_drained(host, 2, true);
    network.clock.run_for(5 * millisecond);
    const u64 sent_there = counters.by_plane[2];
    network.clock.run_for(3 * second);
    CHECK(counters.by_plane[2] == sent_there);
    network.set_drained(host, 2, false);
    network.clock.run_for(100 * millisecond);
    CHECK(network.measure(second)[0] > 0.95);
    CHECK(counters.resends < burst);
    CHECK(counters.resends == stream.sink.counters().duplicates); // each was only late
}

TEST_CASE("a flapping port leaves most of what remains")
{
    CHECK(lab::flapping_port(GENERATE(false, true), 1) > 0.9 * 15 / 16);
}

TEST_CASE("a dead way back leaves the way there in use")
{
    const lab::DeadReturn result = lab::dead_return(1);
    CHECK(result.rate > 0.95);
    CHECK(result.plane_share > 0.9 / 8);
    CHECK(result.bad_return >= 16);
}

TEST_CASE("an incast fills the bottleneck fairly, and spares a bystander")
{
    using enum lab::Switches;
    const lab::Incast result = lab::incast(GENERATE(trim, mark, drop_early, drop_late), 1);
    CHECK(result.rate > 0.90);
    CHECK(result.fairness > 0.95);
    CHECK(result.bystander > 0.95);
}

TEST_CASE("a slow plane does not hold the others back")
{
    using enum lab::Switches;
    CHECK(lab::slow_plane(GENERATE(trim, mark, drop_late, drop_early), 1) > 0.9 * 15 / 16);
}

TEST_CASE("many small streams leave a slow plane, and do not take its queue for loss")
{
    const lab::SmallStreams result = lab::small_streams(1);
    CHECK(result.rate > 0.88); // an even spread gives 0.48
    CHECK(result.resent < 0.01);
}

TEST_CASE("neither a host's stalls nor longer paths pass for congestion")
{
    CHECK(lab::noisy_hosts(1) > 0.8);
    CHECK(lab::longer_paths(1, 1) > 0.9);
    CHECK(lab::longer_paths(MRC_DEFAULT_BURST, 1) > 0.9);
    CHECK(lab::longer_after_idle(1) > 0.9);
    CHECK(lab::skewed_after_idle(1) > 0.85);
}

TEST_CASE("where packets get lost, a lost last one costs little more than a round trip")
{
    CHECK(lab::tail_loss(1) < 2.3);
}

TEST_CASE("all-to-all on slow ports takes under twice the links' time")
{
    const AllToAll result = all_to_all(GENERATE(8, 16, 32), 20, 1);
    CHECK(result.time < 2);
    CHECK(result.longest_silence < AllToAll::patience);
    CHECK(result.probes < 3);
}

TEST_CASE("a second plane costs no write over 5 %, and a stream gets 90 % of both")
{
    using enum mixed::Place;
    const mixed::SecondPlane plane = GENERATE(values<mixed::SecondPlane>({
        {.rate = 250e6},
        {.rate = 10e6},
        {.rate = 100e6, .place = far_port},
        {.rate = 100e6, .place = fabric, .changes = true},
        {.rate = 1e9, .detour = 900 * microsecond},
        {.rate = 1e9, .detour = 900 * microsecond, .changes = true},
    }));
    CAPTURE(plane.rate, plane.detour);
    CHECK(mixed::rate(plane, {65536, 32}, 1) > 0.9 * (1e9 + plane.rate));
    for (const u64 bytes : {64, 16384, 65536, 1 << 20}) {
        CAPTURE(bytes);
        CHECK(mixed::rate(plane, {bytes, 1}, 1) > 0.95 * mixed::rate({}, {bytes, 1}, 1));
    }
}
