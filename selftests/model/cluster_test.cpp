// SPDX-License-Identifier: GPL-2.0
// Behaviour at 8 x 100 Gb/s. mrc-model runs the larger fabrics.
#include "cluster_experiments.hpp"

#include <catch2/catch.hpp>

using namespace model;

TEST_CASE("one stream fills 800 Gb/s")
{
    CHECK(cluster::lone_stream(1) > 0.96);
}

TEST_CASE("a dead path or plane is left within a few round trips")
{
    const u64 seed = GENERATE(range(0, 4));
    INFO("seed " << seed);
    const Time avoided_after = cluster::time_to_avoid_dead_path(seed);
    CHECK(avoided_after > 0);
    CHECK(avoided_after < 30 * microsecond);
    CHECK(cluster::pause_for_dead_plane(seed) < 100 * microsecond);
}

TEST_CASE("a sprayed permutation avoids the collisions that single paths suffer")
{
    const Setup setup = cluster_setup(4, 8, 8);
    CHECK(cluster::permutation_slowdown(setup, 8'000'000, 1) < 1.13);
    CHECK(cluster::permutation_slowdown(cluster::with_single_path(setup), 8'000'000, 1) > 1.5);
}
