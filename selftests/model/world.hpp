// SPDX-License-Identifier: GPL-2.0
// What every part of a modelled network shares.
#pragma once

#include "fabric.hpp"

namespace model {

struct Setup {
    Shape shape;
    mrc_timing timing{};
    unsigned paths = 128;
    u32 mtu = 4096;
};

struct World {
    World(const Setup& setup, u64 seed, Fabric::Deliver deliver)
        : setup(setup), random(seed), fabric(setup.shape, clock, random, std::move(deliver))
    {
    }

    const Setup setup;
    Clock clock;
    Random random;
    Fabric fabric;
};

} // namespace model
