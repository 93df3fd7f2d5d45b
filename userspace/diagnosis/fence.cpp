// SPDX-License-Identifier: GPL-2.0
// Denying the paths through a map's faults.
#include "loops.hpp"
#include "netlink/contains.hpp"

#include <algorithm>

namespace mrc {
namespace diagnosis {
namespace {

bool keeps_a_path(const Route& route, const Surroundings& around,
                  const std::vector<PathSelector>& denials)
{
    Path path;
    path.peer = route.prefix.address;
    const auto denies = [&](const PathSelector& denial) { return denial.matches(path); };
    for (const Plane& plane : around.planes) {
        path.plane = plane.index;
        for (std::uint32_t uplink = 0; plane.state == PlaneState::up && uplink < route.uplinks;
             ++uplink) {
            if (route.srv6.uplink_mask != Ipv6{})
                path.uplink = uplink;
            if (std::none_of(denials.begin(), denials.end(), denies))
                return true;
        }
    }
    return false;
}

} // namespace

std::vector<PathSelector> safe_denials(const std::vector<Fault>& faults, const Surroundings& around,
                                       std::vector<PathSelector> others)
{
    std::vector<PathSelector> chosen;
    for (const Fault& fault : faults) {
        // The module sees a port go down and come back by itself.
        if (fault.symptom == Symptom::down)
            continue;
        std::vector<PathSelector> all = others;
        all.insert(all.end(), fault.paths.begin(), fault.paths.end());
        if (std::any_of(around.routes.begin(), around.routes.end(), [&](const Route& route) {
                return !keeps_a_path(route, around, all) && keeps_a_path(route, around, others);
            }))
            continue;
        others = std::move(all);
        chosen.insert(chosen.end(), fault.paths.begin(), fault.paths.end());
    }
    return chosen;
}

} // namespace diagnosis

Fence::Changes Fence::update(Control& control, const FabricMap& map)
{
    const std::vector<Denial> present = control.denials(map.dev);
    std::erase_if(own_,
                  [&](const Denial& own) { return own.dev == map.dev && !contains(present, own); });
    std::vector<PathSelector> others;
    for (const Denial& denial : present)
        if (!contains(own_, denial))
            others.push_back(denial.paths);
    const auto wanted = diagnosis::safe_denials(
        map.faults, {{}, control.planes(map.dev), control.routes(map.dev)}, others);

    Changes changes;
    for (const Denial& denial : present) {
        if (!contains(own_, denial) || contains(wanted, denial.paths))
            continue;
        control.allow(denial);
        std::erase(own_, denial);
        changes.allowed.push_back(denial);
    }
    for (const PathSelector& paths : wanted) {
        const Denial denial{map.dev, paths};
        if (contains(present, denial) || contains(own_, denial))
            continue;
        control.deny(denial);
        own_.push_back(denial);
        changes.denied.push_back(denial);
    }
    return changes;
}

} // namespace mrc
