// SPDX-License-Identifier: GPL-2.0
#include "interfaces/interfaces.hpp"
#include "loops.hpp"
#include "netlink/limits.hpp"
#include "text/units.hpp"

#include <fmt/core.h>

namespace mrc {
namespace {

constexpr std::uint32_t least_count = 10;
constexpr std::uint32_t most_count = 10000;

/// An address of a family that has routes; IPv6 if there is a choice.
Address local_address(const std::string& dev, const std::vector<Route>& routes)
{
    const Interface interface = Interfaces().list()[dev];
    if (!interface.up)
        throw Error(ENETDOWN, fmt::format("{0} is down: run 'ip link set {0} up'", dev));
    if (routes.empty())
        throw Error(EOPNOTSUPP, "a map needs SRv6 routes: on other fabrics use 'mrcctl probe'");
    for (const bool ipv4 : {false, true})
        for (const Prefix& own : interface.addresses)
            for (const Route& route : routes)
                if (own.address.is_ipv4() == ipv4 && route.prefix.address.is_ipv4() == ipv4)
                    return own.address;
    throw Error(EADDRNOTAVAIL,
                fmt::format("{0} has no address: run 'ip address add ADDRESS dev {0}'", dev));
}

std::string name_of(const Element& element)
{
    std::string leaf =
        fmt::format("{}leaf {:04x}", element.far ? "far " : "", element.leaf.value_or(0));
    std::string spine = fmt::format("spine {:04x} (uplink {})", element.spine.value_or(0),
                                    element.uplink.value_or(0));
    switch (element.kind) {
    case ElementKind::host_link:
        return fmt::format("the link from {} to {}", element.port, leaf);
    case ElementKind::link:
        return fmt::format("the link from {} to {}", leaf, spine);
    case ElementKind::leaf:
        return leaf;
    case ElementKind::spine:
        return spine;
    }
    return {};
}

std::string complaint_of(const Fault& fault)
{
    switch (fault.symptom) {
    case Symptom::down:
        return "is down";
    case Symptom::silent:
        return "passes nothing";
    case Symptom::mtu_hole:
        return "drops full-size packets: raise its MTU";
    case Symptom::lossy:
        return fmt::format("loses {} of round trips", text::format_percent(fault.loss));
    }
    return {};
}

} // namespace

FabricMap map_fabric(Control& control, const std::string& dev, const MapOptions& options)
{
    within("count", options.count, least_count, most_count);
    diagnosis::Surroundings around{{}, control.planes(dev), control.routes(dev)};
    std::erase_if(around.routes, [](const Route& route) { return route.roce; });
    around.local = local_address(dev, around.routes);
    if (around.planes.empty())
        throw Error(ENETDOWN,
                    fmt::format("{0} has no plane: run 'mrcctl plane add {0} PORT'", dev));
    around.paths = control.paths(dev);
    FabricMap map = diagnosis::lay_loops(around, options.far_leaves);
    diagnosis::locate_faults(map, around, options.count, [&](std::span<const Probe> probes) {
        return control.probe(dev, around.local, around.local, probes, options.wait);
    });
    return map;
}

std::string to_string(ElementKind kind)
{
    constexpr std::array names{"host-link", "leaf", "link", "spine"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string to_string(Symptom symptom)
{
    constexpr std::array names{"down", "silent", "mtu-hole", "lossy"};
    return names.at(static_cast<std::size_t>(symptom));
}

std::string describe(const Fault& fault)
{
    return fmt::format("plane {}: {} {}", fault.element.plane, name_of(fault.element),
                       complaint_of(fault));
}

} // namespace mrc
