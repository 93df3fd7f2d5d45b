// SPDX-License-Identifier: GPL-2.0
// What every part of a modelled network shares.
#pragma once

#include "fabric.hpp"

namespace model {

struct Setup {
    Shape shape;
    mrc_timing timing{};
    mrc_nscc_params nscc{};
    unsigned paths = 128;
    u32 mtu = 4096;
    bool timestamps = false;
    u64 held_budget = unlimited; // packets that each stream's receiver may hold out of order
};

struct World {
    World(const Setup& setup, u64 seed, Fabric::Deliver deliver)
        : setup(setup), random(seed), fabric(setup.shape, clock, random, std::move(deliver)),
          up_planes(setup.shape.hosts(), (1U << setup.shape.planes) - 1)
    {
    }

    const Setup setup;
    Clock clock;
    Random random;
    Fabric fabric;
    std::vector<u16> up_planes; // by host: those with a carrier, and not drained
};

} // namespace model
