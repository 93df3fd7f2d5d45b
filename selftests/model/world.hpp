// SPDX-License-Identifier: GPL-2.0
// What every part of a modelled network shares.
#pragma once

#include "fabric.hpp"

extern "C" {
#include "proto/defaults.h"
#include "proto/newcomers.h"
}

namespace model {

// The hosts have the module's defaults.
struct Setup {
    Shape shape;
    mrc_timing timing = mrc_host_timing(0);
    u32 claimed_rate_mbps = 0; // the sum of the speeds that a host's ports report
    unsigned paths = MRC_DEFAULT_PATHS;
    unsigned burst = MRC_DEFAULT_BURST;
    u32 mtu = 4096; // a power of two
    bool timestamps = false;
    Time longest_job = 0;        // a receiver's lanes take a random time up to this; 0 for no lanes
    u64 held_budget = unlimited; // packets that each stream's receiver may hold out of order
};

struct World {
    World(const Setup& setup, u64 seed, Fabric::Deliver deliver)
        : setup(setup), random(seed), fabric(setup.shape, clock, random, std::move(deliver)),
          up_planes(setup.shape.hosts(), (1U << setup.shape.planes) - 1),
          probe_budgets(setup.shape.hosts()), newcomers(setup.shape.hosts())
    {
        for (mrc_probe_budget& budget : probe_budgets) {
            mrc_probe_budget_set_rate(&budget, setup.claimed_rate_mbps);
        }
    }

    const Setup setup;
    Clock clock;
    Random random;
    Fabric fabric;
    std::vector<u16> up_planes;                  // by host: those with a carrier, and not drained
    std::vector<mrc_probe_budget> probe_budgets; // by host
    std::vector<mrc_newcomers> newcomers;        // by host
};

} // namespace model
