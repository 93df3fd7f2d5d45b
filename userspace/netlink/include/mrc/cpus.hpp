// SPDX-License-Identifier: GPL-2.0
// Sets of CPUs, by Linux's numbers for them.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace mrc {

struct CpuSet {
    std::set<std::uint32_t> numbers;

    /// A list such as 0-3,8. Throws InvalidInput, also for an empty one.
    static CpuSet parse(std::string_view list);

    /// In a mask, bit b of word w stands for CPU 32 w + b.
    static CpuSet from_mask(const std::vector<std::uint32_t>& mask);
    [[nodiscard]] std::vector<std::uint32_t> mask() const;

    CpuSet operator&(const CpuSet& other) const;
    CpuSet operator-(const CpuSet& other) const;
    bool operator==(const CpuSet&) const = default;
};

/// As Linux prints it.
std::string to_string(const CpuSet& cpus);

} // namespace mrc
