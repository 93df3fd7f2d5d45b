// SPDX-License-Identifier: GPL-2.0
// Behaviour at 8 x 100 Gb/s. mrc-model runs the larger fabrics.
#include "cluster_experiments.hpp"

#include <catch.hpp>

using namespace model;

TEST_CASE("one stream fills 800 Gb/s")
{
    CHECK(cluster::lone_stream(1) > 0.96);
}

TEST_CASE("a dead path or plane is left within a few round trips, beyond the allowance for jitter")
{
    const u64 seed = GENERATE(range(0, 4));
    INFO("seed " << seed);
    // A packet is judged lost one allowance late, and its path is then left.
    const Time avoided_after = cluster::time_to_avoid_dead_path(cluster_setup(2, 1, 32), seed);
    CHECK(avoided_after > 0);
    CHECK(avoided_after < 30 * microsecond + MRC_HOST_JITTER_NS);
    // The window fills before that, so it takes up to three timeouts, each of two allowances.
    CHECK(cluster::pause_for_dead_plane(cluster_setup(2, 1, 16), seed) <
          100 * microsecond + 3 * 2 * Time{MRC_HOST_JITTER_NS});
}

// The module has no such hosts. But its allowance would hide a few round trips more or less.
TEST_CASE("hosts as punctual as a NIC would leave a dead path or plane within a few round trips")
{
    const u64 seed = GENERATE(range(0, 4));
    INFO("seed " << seed);
    const auto punctual = [](unsigned spines) {
        Setup setup = with_burst(cluster_setup(2, 1, spines), 1);
        setup.timing = {.assumed_rtt_ns = 16 * microsecond, .jitter_ns = microsecond};
        return setup;
    };
    const Time avoided_after = cluster::time_to_avoid_dead_path(punctual(32), seed);
    CHECK(avoided_after > 0);
    CHECK(avoided_after < 30 * microsecond);
    CHECK(cluster::pause_for_dead_plane(punctual(16), seed) < 100 * microsecond);
}

TEST_CASE("a sprayed permutation avoids the collisions that single paths suffer")
{
    const Setup setup = cluster_setup(4, 8, 8);
    CHECK(cluster::permutation_slowdown(with_burst(setup, 1), 8'000'000, 1) < 1.13);
    // A burst is a third of a switch's queue, so bursts still collide.
    CHECK(cluster::permutation_slowdown(setup, 8'000'000, 1) < 1.5);
    CHECK(cluster::permutation_slowdown(cluster::with_single_path(setup), 8'000'000, 1) > 1.5);
}
