// SPDX-License-Identifier: GPL-2.0
// What the module accepts, so that a refusal can come first and in the user's own words.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mrc {

constexpr std::uint32_t max_planes = 16;
constexpr std::uint32_t max_uplinks = 4096;
constexpr std::uint32_t max_slots = 256;
constexpr std::uint32_t max_cpus = 8192;
constexpr std::size_t max_routes = 65536;

/// These return what they are given, or throw InvalidInput.
std::uint32_t within(std::string_view what, std::uint32_t value, std::uint32_t least,
                     std::uint32_t most);
const std::string& checked_name(const std::string& name);

} // namespace mrc
