// SPDX-License-Identifier: GPL-2.0
// What one node of a fleet finds when it probes the others.
#pragma once

#include "inventory.hpp"

#include <chrono>
#include <map>

namespace mrcctl::fleet {

/// A `detour` was answered on another plane, and so says nothing of its own way back.
enum class Outcome : std::uint8_t { whole, detour, small_only, lost };

struct Trial {
    std::uint32_t plane = 0;
    std::optional<std::uint32_t> uplink{};
    Outcome outcome = Outcome::lost;
};

struct Report {
    std::string failure{}; ///< why there is none; the other members are then empty
    std::map<std::string, std::string> properties{}; ///< that all nodes should have alike
    std::vector<std::uint32_t> planes_down{};
    std::map<std::string, std::vector<Trial>> peers{}; ///< by name
};

/// The property that decides how long a full-size probe is.
constexpr const char* rdma_mtu_property = "RDMA MTU";

struct SurveyOptions {
    std::uint32_t peers = 64; ///< the most for each node to probe
    std::chrono::microseconds wait = std::chrono::milliseconds(200);
};

/// Runs on the host with that index. It leaves out the paths that are denied or drained.
Report survey(const Inventory& fleet, std::size_t index, const SurveyOptions& options);

std::string to_json(const Report& report);
/// From all that `mrcctl fleet report` printed, which may be an error instead.
Report parse_report(const std::string& output);

} // namespace mrcctl::fleet
