// SPDX-License-Identifier: GPL-2.0
// The fabrics that the tests and mrc-model use.
#pragma once

#include "world.hpp"

namespace model {

// Marks from 0.2 to 0.8 of a port's bandwidth-delay product; trims at 1, or drops at 5.
inline Queue standard_queue(u64 bdp_bytes, bool trims)
{
    return {.limit_bytes = trims ? bdp_bytes : 5 * bdp_bytes,
            .mark_from_bytes = bdp_bytes / 5,
            .mark_all_bytes = bdp_bytes * 4 / 5,
            .trims = trims,
            .control_first = true};
}

// The lab's: eight planes of 50 Mb/s, 200 to 550 us one way, deep queues.
// As there, the ports claim 10 Gb/s each.
inline Setup lab_setup()
{
    Setup setup;
    setup.shape.port_rate = 50e6;
    setup.shape.trunk_rate = 10e9;
    setup.shape.framing_bytes = MRC_IPV6_SIZE + 14;
    setup.shape.delay = 200 * microsecond;
    setup.shape.skew = 50 * microsecond;
    setup.claimed_rate_mbps = 80'000;
    return setup;
}

// Eight planes of 100 Gb/s with an 8 us round trip, not oversubscribed, whose switches mark and
// trim. The hosts take no time over a packet, and are never late.
inline Setup cluster_setup(unsigned leaves, unsigned hosts_per_leaf, unsigned spines)
{
    constexpr u32 ethernet_bytes = 8 + 14 + 4 + 12; // preamble, header, FCS, gap
    Setup setup;
    setup.shape.leaves = leaves;
    setup.shape.hosts_per_leaf = hosts_per_leaf;
    setup.shape.spines = spines;
    setup.shape.port_rate = setup.shape.trunk_rate = 100e9;
    setup.shape.framing_bytes = MRC_IPV6_SIZE + ethernet_bytes;
    setup.shape.delay = 3290; // sending a full packet and a SACK four times each adds 1.42 us
    setup.shape.queue = standard_queue(100'000, true);
    setup.claimed_rate_mbps = 800'000;
    return setup;
}

inline Setup with_burst(Setup setup, unsigned burst)
{
    setup.burst = burst;
    return setup;
}

} // namespace model
