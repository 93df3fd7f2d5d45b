// SPDX-License-Identifier: GPL-2.0
// The stages of a map. None of them talks to the kernel.
#pragma once

#include <mrc/map.hpp>

#include <functional>

namespace mrc::diagnosis {

/// A device's view of its fabric.
struct Surroundings {
    Address local;
    std::vector<Plane> planes;
    std::vector<Route> routes;
    std::vector<Path> paths{};
};

using Prober = std::function<std::vector<ProbeOutcome>(std::span<const Probe>)>;

/// Reads the topology out of the routes. Parents come before their children.
FabricMap lay_loops(const Surroundings& around, std::uint32_t far_leaves);

/// The paths of this node that cross an element.
std::vector<PathSelector> paths_across(const Element& element, const Surroundings& around);

/// Probes the loops, and names the fewest elements that explain what is lost.
void locate_faults(FabricMap& map, const Surroundings& around, std::uint32_t count,
                   const Prober& prober);

/// What to deny, beside `others`, so that each peer keeps a path.
std::vector<PathSelector> safe_denials(const std::vector<Fault>& faults, const Surroundings& around,
                                       std::vector<PathSelector> others);

} // namespace mrc::diagnosis
