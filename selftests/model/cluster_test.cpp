// SPDX-License-Identifier: GPL-2.0
// Behaviour at 8 x 100 Gb/s. mrc-model runs the larger fabrics.
#include "cluster_experiments.hpp"

#include <catch.hpp>

using namespace model;

TEST_CASE("one stream fills 800 Gb/s")
{
    CHECK(cluster::lone_stream(1) > 0.96);
}

TEST_CASE("punctual hosts leave a dead path or plane within a few round trips")
{
    const u64 seed = GENERATE(range(0, 4));
    INFO("seed " << seed);
    // With bursts, a path's turn comes only every 42 us.
    const Setup setup = cluster_setup(2, 1, 32);
    const Time avoided_after = cluster::time_to_avoid_dead_path(setup, seed);
    CHECK(avoided_after > 0);
    CHECK(avoided_after < 50 * microsecond);
    CHECK(cluster::time_to_avoid_dead_path(with_burst(setup, 1), seed) < 30 * microsecond);
    CHECK(cluster::time_to_doubt_dead_path(setup, seed) < 30 * microsecond);
    CHECK(cluster::pause_for_dead_plane(cluster_setup(2, 1, 16), seed) < 100 * microsecond);
}

TEST_CASE("hosts that are late cause few needless resends, and no path is condemned")
{
    const cluster::LateHosts result = cluster::late_hosts(GENERATE(0, 1));
    CHECK(result.rate > 0.85); // they stand still for a tenth of the time
    CHECK(result.resent < 0.001);
    CHECK(result.condemned == 0);
}

TEST_CASE("a sprayed permutation avoids the collisions that single paths suffer")
{
    const Setup setup = cluster_setup(4, 8, 8);
    CHECK(cluster::permutation_slowdown(with_burst(setup, 1), 8'000'000, 1) < 1.13);
    // A burst is a third of a switch's queue, so bursts still collide.
    CHECK(cluster::permutation_slowdown(setup, 8'000'000, 1) < 1.5);
    CHECK(cluster::permutation_slowdown(cluster::with_single_path(setup), 8'000'000, 1) > 1.5);
}
