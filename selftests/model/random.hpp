// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cstdint>
#include <random>

namespace model {

// The standard fixes its engines but not its distributions, and a seed must mean one run anywhere.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    std::uint64_t below(std::uint64_t limit) { return limit == 0 ? 0 : engine_() % limit; }
    std::uint32_t word() { return static_cast<std::uint32_t>(engine_()); }
    double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
    bool chance(double probability) { return probability > 0 && fraction() < probability; }

private:
    std::mt19937_64 engine_;
};

} // namespace model
