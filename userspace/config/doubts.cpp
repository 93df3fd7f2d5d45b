// SPDX-License-Identifier: GPL-2.0
#include "doubts.hpp"

#include "lines.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mrc::config {
namespace {

using Doubt = std::optional<std::string>;

Doubt about_name(const std::string& name)
{
    for (const std::string_view mark : {"\"", "'", "\u201c", "\u2018"})
        if (name.starts_with(mark))
            return fmt::format("the quotes of {} are part of the name: leave them out", name);
    if (name.find('#') != std::string::npos)
        return fmt::format("the '#' in {} is part of the name, and begins no comment", name);
    return std::nullopt;
}

Doubt about_address(const Address& address)
{
    for (const auto& [prefix, kind] : {std::pair("224.0.0.0/4", "a multicast"),
                                       {"ff00::/8", "a multicast"},
                                       {"255.255.255.255", "the broadcast"},
                                       {"127.0.0.0/8", "a loopback"},
                                       {"::1", "the loopback"},
                                       {"0.0.0.0", "the unspecified"},
                                       {"::", "the unspecified"}})
        if (Prefix::parse(prefix).contains(address))
            return fmt::format("{} is {} address, which no node can be reached at",
                               to_string(address), kind);
    return std::nullopt;
}

Doubt about_denial(const PathSelector& paths, const DeviceConfig& device)
{
    const auto is_plane = [&](const auto& plane) { return plane.value.index == paths.plane; };
    const auto has_uplink = [&](const auto& route) { return paths.uplink < route.value.uplinks; };
    if (paths.plane && std::ranges::none_of(device.planes, is_plane))
        return fmt::format("this denies nothing, since no plane has the index {}", *paths.plane);
    if (paths.uplink && std::ranges::none_of(device.routes, has_uplink))
        return fmt::format("this denies nothing, since no route has an uplink {}", *paths.uplink);
    return std::nullopt;
}

} // namespace

void add_doubts(const DeviceConfig& device, std::vector<std::string>& warnings)
{
    const auto add = [&](std::size_t line, const Doubt& doubt) {
        if (doubt)
            warnings.push_back(at_line(line, *doubt));
    };
    add(device.dev.line, about_name(device.dev.value));
    for (const auto& [plane, line] : device.planes) {
        add(line, about_name(plane.port));
        if (plane.via)
            add(line, about_address(*plane.via));
    }
    for (const auto& [address, line] : device.addresses)
        add(line, about_address(address.address));
    for (const auto& [paths, line] : device.denials)
        add(line, about_denial(paths, device));
}

} // namespace mrc::config
