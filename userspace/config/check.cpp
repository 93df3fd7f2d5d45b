// SPDX-License-Identifier: GPL-2.0
#include "check.hpp"

#include "lines.hpp"
#include "netlink/limits.hpp"
#include "text/profiles.hpp"
#include "text/settings.hpp"
#include "text/syntax.hpp"

#include <mrc_netlink.h>

#include <fmt/core.h>

#include <algorithm>

namespace mrc::config {
namespace {

void check_range(std::string_view what, std::optional<std::uint32_t> value, std::uint32_t least,
                 std::uint32_t most)
{
    if (value)
        within(what, *value, least, most);
}

void check_name(const std::string& name)
{
    if (checked_name(name) == "." || name == ".." ||
        name.find_first_of("/:% ") != std::string::npos)
        throw InvalidInput(fmt::format(
            "'{}' is not an interface name: it may not be . or .., nor hold / : or %", name));
}

void check_network(const Prefix& prefix)
{
    if (prefix != prefix.network())
        throw InvalidInput(fmt::format("{} has bits set beyond its length: did you mean {}?",
                                       to_string(prefix), to_string(prefix.network())));
}

/// Refuses whatever it is shown twice.
class Repeats {
public:
    void note(const std::string& what, std::size_t line)
    {
        const auto [first, is_new] = lines_.emplace(what, line);
        if (!is_new)
            throw InvalidInput(
                fmt::format("{} is given twice{}", what,
                            line == 0 ? "" : fmt::format(", first on line {}", first->second)));
    }

private:
    std::map<std::string, std::size_t> lines_;
};

template <typename T, typename Check>
void check_each(const std::vector<Stated<T>>& statements, Check check)
{
    for (const Stated<T>& stated : statements)
        blame_line(stated.line, [&] { check(stated.value, stated.line); });
}

void check_denial(const PathSelector& paths)
{
    check_range("plane", paths.plane, 0, max_planes - 1);
    check_range("uplink", paths.uplink, 0, max_uplinks - 1);
    check_range("slot", paths.slot, 0, max_slots - 1);
    if (paths.peer)
        check_network(*paths.peer);
}

void check_device(const DeviceConfig& device, Repeats& names)
{
    Repeats own;
    blame_line(device.dev.line, [&] {
        check_name(device.dev.value);
        names.note(device.dev.value, device.dev.line);
        text::check_settings(device.settings);
        if (device.routes.size() > max_routes || device.denials.size() > MRC_MAX_DENIALS)
            throw InvalidInput(fmt::format("a device has at most {} routes and {} denials",
                                           max_routes, MRC_MAX_DENIALS));
    });
    check_each(device.planes, [&](const PlaneConfig& plane, std::size_t line) {
        check_name(plane.port);
        check_range("index", plane.index, 0, max_planes - 1);
        names.note(plane.port, line);
        own.note(fmt::format("index {}", plane.index), line);
    });
    check_each(device.ports, [&](const PortConfig& port, std::size_t line) {
        if (std::ranges::none_of(device.planes,
                                 [&](const auto& plane) { return plane.value.port == port.name; }))
            throw InvalidInput(fmt::format("{0} is no plane: add 'plane {0} index N'", port.name));
        check_range("mtu", port.mtu, least_port_mtu, UINT16_MAX);
        own.note("port " + port.name, line);
    });
    check_each(device.addresses, [&](const Prefix& address, std::size_t line) {
        if (Prefix::parse("fe80::/10").contains(address.address))
            throw InvalidInput("a link-local address is the kernel's to choose: leave it out");
        own.note("address " + to_string(address.address), line);
    });
    check_each(device.routes, [&](const Route& route, std::size_t line) {
        check_network(route.prefix);
        own.note("route " + to_string(route.prefix), line);
        if (route.roce)
            return;
        check_range("uplinks", route.uplinks, 1, max_uplinks);
        // Either template may be the one that names the spine.
        const bool in_srh = route.srh && route.srh->uplink_mask != Ipv6{};
        const bool in_srv6 = !in_srh || route.srv6.uplink_mask != Ipv6{};
        route.srv6.check(highest_plane(device), in_srv6 ? route.uplinks : 1);
        if (route.srh)
            route.srh->check(highest_plane(device), in_srh ? route.uplinks : 1);
    });
    check_each(device.denials, [&](const PathSelector& paths, std::size_t line) {
        check_denial(paths);
        own.note("deny " + to_string(paths), line);
    });
    check_each(device.profiles, [&](const Profile& profile, std::size_t line) {
        if (profile.evs.size() > profile.settings.count.value_or(0))
            throw InvalidInput("the profile is given more EVs than its count");
        own.note("profile " + text::key_words(profile.key), line);
    });
}

const DeviceConfig* owner_of(const Config& config, const std::string& port)
{
    for (const DeviceConfig& device : config)
        for (const auto& plane : device.planes)
            if (plane.value.port == port)
                return &device;
    return nullptr;
}

bool is_given_mtu(const Config& config, const std::string& port)
{
    return std::ranges::any_of(owner_of(config, port)->ports, [&](const auto& stated) {
        return stated.value.name == port && stated.value.mtu;
    });
}

void check_port(const std::string& port, const Config& config, const Config& current,
                const InterfaceMap& interfaces)
{
    if (const DeviceConfig* owner = owner_of(current, port)) {
        if (!find_device(config, owner->dev.value))
            throw InvalidInput(fmt::format("{0} is a plane of {1}: run 'mrcctl plane del {1} {0}'",
                                           text::shell_word(port),
                                           text::shell_word(owner->dev.value)));
        return;
    }
    const auto found = interfaces.find(port);
    if (found == interfaces.end())
        throw InvalidInput(fmt::format("there is no port {}: see 'ip link'", port));
    if (!found->second.ethernet || find_device(current, port))
        throw InvalidInput(fmt::format("{} is not an Ethernet port", port));
    if (found->second.has_master)
        throw InvalidInput(fmt::format(
            "{0} belongs to a bridge, a bond or the like: run 'ip link set {0} nomaster'",
            text::shell_word(port)));
    if (found->second.mtu < least_port_mtu && !is_given_mtu(config, port))
        throw InvalidInput(fmt::format("{0} has an MTU below {1}: run 'ip link set {0} mtu 9000'",
                                       text::shell_word(port), least_port_mtu));
}

void check_keeps(const DeviceConfig& device, const DeviceConfig& before, const QueuePair& qp)
{
    if (qp.dev != device.dev.value || !qp.local || qp.state == QpState::error)
        return;
    if (before.up && !device.up)
        throw InvalidInput(fmt::format("the link cannot go down while queue pair {} is connected: "
                                       "stop its program first",
                                       qp.number));
    if (device.mac && device.mac != before.mac)
        throw InvalidInput(fmt::format("the MAC address cannot change while queue pair {} is "
                                       "connected: stop its program first",
                                       qp.number));
    for (const auto& address : before.addresses)
        if (address.value.address == qp.local && !device.keeps_other_addresses &&
            std::count(device.addresses.begin(), device.addresses.end(), address) == 0)
            throw InvalidInput(
                fmt::format("queue pair {} uses the address {}: keep it, or stop its program first",
                            qp.number, to_string(address.value)));
}

} // namespace

const DeviceConfig* find_device(const Config& config, const std::string& dev)
{
    for (const DeviceConfig& device : config)
        if (device.dev.value == dev)
            return &device;
    return nullptr;
}

std::uint32_t highest_plane(const DeviceConfig& device)
{
    std::uint32_t highest = 0;
    for (const auto& plane : device.planes)
        highest = std::max(highest, plane.value.index);
    return highest;
}

void check_alone(const Config& config)
{
    Repeats names;
    for (const DeviceConfig& device : config)
        check_device(device, names);
}

void check_against(const Config& config, const Config& current, const InterfaceMap& interfaces,
                   const std::vector<QueuePair>& queue_pairs)
{
    for (const DeviceConfig& device : config) {
        const DeviceConfig* before = find_device(current, device.dev.value);
        blame_line(device.dev.line, [&] {
            if (!before && interfaces.contains(device.dev.value))
                throw InvalidInput(fmt::format("{} exists, and is not an mrc device: choose "
                                               "another name",
                                               device.dev.value));
            for (const QueuePair& qp : queue_pairs)
                if (before)
                    check_keeps(device, *before, qp);
        });
        check_each(device.planes, [&](const PlaneConfig& plane, std::size_t) {
            check_port(plane.port, config, current, interfaces);
        });
    }
}

} // namespace mrc::config
