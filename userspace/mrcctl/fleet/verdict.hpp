// SPDX-License-Identifier: GPL-2.0
// From the reports of all nodes to the few things that are broken. This needs no system.
#pragma once

#include "report.hpp"

namespace mrcctl::fleet {

/// How many of the paths from one host to another answered.
enum class Reach : std::uint8_t { all, some, none };

struct FleetFault {
    /// node, plane, spine, leaf, link, cable, paths, report or difference
    std::string kind;
    std::optional<std::string> host{};
    std::optional<std::uint32_t> plane{};
    std::string text{};
};

struct Verdict {
    /// By plane, and then by the indices of the two hosts. A pair that was not probed is left out.
    std::map<std::uint32_t, std::map<std::pair<std::size_t, std::size_t>, Reach>> reach;
    std::vector<FleetFault> faults;
};

/// There is a report for each host, in the inventory's order.
Verdict judge(const Inventory& fleet, const std::vector<Report>& reports);

std::string to_text(const Inventory& fleet, const Verdict& verdict);
std::string to_json(const Inventory& fleet, const Verdict& verdict);

} // namespace mrcctl::fleet
