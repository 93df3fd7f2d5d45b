// SPDX-License-Identifier: GPL-2.0
// The table of counters. The module sends each with its name, so listings, JSON and Prometheus
// also show one that is not here.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace mrc::text {

enum class CounterOwner : std::uint8_t { device, plane, queue_pair };

struct CounterWords {
    CounterOwner owner;
    std::string_view name;
    std::string_view meaning;   ///< of one that counts_drops(), why a packet was discarded
    std::string_view heading{}; ///< a plane's, if it has a column in `mrcctl stats`
};

std::span<const CounterWords> all_counters();

} // namespace mrc::text
