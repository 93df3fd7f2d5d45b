// SPDX-License-Identifier: GPL-2.0
#include "steps.hpp"

#include "check.hpp"
#include "netlink/contains.hpp"
#include "profiles.hpp"
#include "text/settings.hpp"
#include "text/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <thread>

namespace mrc::config {
namespace {

using text::shell_word;

/// The RDMA core gives out GIDs from a work queue, which may take several addresses in its own
/// order.
void await_gid(Control& control, const std::string& dev, const Address& address)
{
    const std::string rdma_name = control.devices(dev).at(0).rdma_name.value_or("");
    for (int tries = 0; tries < 100; ++tries) {
        if (read_gids(rdma_name, {address}).contains(address))
            return;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

Step device_step(const std::string& dev, const Settings& settings)
{
    return {{"mrcctl dev add " + shell_word(dev) + text::settings_words(settings),
             [=](Control& control, Interfaces&) { control.add_device(dev, settings); }},
            {"mrcctl dev del " + shell_word(dev),
             [=](Control& control, Interfaces&) { control.delete_device(dev); }}};
}

Action set_device(const std::string& dev, const Settings& settings)
{
    return {"mrcctl dev set " + shell_word(dev) + text::settings_words(settings),
            [=](Control& control, Interfaces&) { control.set_device(dev, settings); }};
}

Step plane_step(const std::string& dev, const PlaneConfig& plane)
{
    const PlaneOptions options{plane.index, plane.via};
    return {{fmt::format("mrcctl plane add {} {}", shell_word(dev),
                         text::plane_words(shell_word(plane.port), options)),
             [=](Control& control, Interfaces&) { control.add_plane(dev, plane.port, options); }},
            {fmt::format("mrcctl plane del {} {}", shell_word(dev), shell_word(plane.port)),
             [=](Control& control, Interfaces&) { control.delete_plane(dev, plane.port); }}};
}

Action set_drained(const std::string& dev, const std::string& port, bool drained)
{
    return {fmt::format("mrcctl plane {} {} {}", drained ? "drain" : "undrain", shell_word(dev),
                        shell_word(port)),
            [=](Control& control, Interfaces&) { control.set_plane_drained(dev, port, drained); }};
}

Step drain_step(const std::string& dev, const std::string& port, bool drained)
{
    return {set_drained(dev, port, drained), set_drained(dev, port, !drained)};
}

Action set_cpus(const std::string& dev, const std::string& port, const std::optional<CpuSet>& cpus)
{
    return {text::cpus_command(dev, port, cpus),
            [=](Control& control, Interfaces&) { control.set_plane_cpus(dev, port, cpus); }};
}

Step route_step(const Route& route)
{
    return {
        {fmt::format("mrcctl route add {} {}", shell_word(route.dev), text::route_words(route)),
         [=](Control& control, Interfaces&) { control.add_route(route); }},
        {fmt::format("mrcctl route del {} {}", shell_word(route.dev), to_string(route.prefix)),
         [=](Control& control, Interfaces&) { control.delete_route(route.dev, route.prefix); }}};
}

Step denial_step(const Denial& denial)
{
    const std::string words = shell_word(denial.dev) + " " + to_string(denial.paths);
    return {
        {"mrcctl path deny " + words, [=](Control& control, Interfaces&) { control.deny(denial); }},
        {"mrcctl path allow " + words,
         [=](Control& control, Interfaces&) { control.allow(denial); }}};
}

Step link_address_step(const std::string& link, const Prefix& address)
{
    const std::string words = to_string(address) + " dev " + shell_word(link);
    return {{"ip address add " + words,
             [=](Control&, Interfaces& links) { links.add_address(link, address); }},
            {"ip address del " + words,
             [=](Control&, Interfaces& links) { links.delete_address(link, address); }}};
}

Step address_step(const std::string& dev, const Prefix& address)
{
    Step step = link_address_step(dev, address);
    step.forward.run = [=, add = step.forward.run](Control& control, Interfaces& links) {
        add(control, links);
        await_gid(control, dev, address.address);
    };
    return step;
}

Action set_link(const std::string& dev, bool up)
{
    return {fmt::format("ip link set {} {}", shell_word(dev), up ? "up" : "down"),
            [=](Control&, Interfaces& links) { links.set_up(dev, up); }};
}

Action set_mac(const std::string& dev, const std::string& mac)
{
    return {fmt::format("ip link set {} address {}", shell_word(dev), mac),
            [=](Control&, Interfaces& links) { links.set_mac(dev, mac); }};
}

Action set_mtu(const std::string& port, std::uint32_t mtu)
{
    return {fmt::format("ip link set {} mtu {}", shell_word(port), mtu),
            [=](Control&, Interfaces& links) { links.set_mtu(port, mtu); }};
}

/// With the addresses that it is to keep, though it does not name them.
DeviceConfig with_kept_addresses(DeviceConfig wanted, const DeviceConfig& before)
{
    for (const auto& address : before.addresses) {
        const auto is_same = [&](const auto& own) {
            return own.value.address == address.value.address;
        };
        if (wanted.keeps_other_addresses && std::ranges::none_of(wanted.addresses, is_same))
            wanted.addresses.push_back(address);
    }
    return wanted;
}

/// Undoes bringing a link up, and gives back the IPv6 addresses that Linux then discards.
Action put_down(const DeviceConfig& device)
{
    Action action = set_link(device.dev.value, false);
    action.run = [dev = device.dev.value, addresses = device.addresses](Control&,
                                                                        Interfaces& links) {
        links.set_up(dev, false);
        const std::vector<Prefix> kept = links.list().at(dev).addresses;
        for (const auto& address : addresses)
            if (!contains(kept, address.value))
                links.add_address(dev, address.value);
    };
    return action;
}

class Planner {
public:
    explicit Planner(const Config& current) : current_(current)
    {
        for (const DeviceConfig& device : current)
            for (const auto& plane : device.planes)
                attached_.push_back({device.dev.value, plane.value});
    }

    void plan(const DeviceConfig& wanted)
    {
        dev_ = wanted.dev.value;
        const DeviceConfig* found = find_device(current_, dev_);
        const DeviceConfig fresh{.dev = wanted.dev, .settings = wanted.settings, .up = false};
        const DeviceConfig& before = found ? *found : fresh;
        if (!found)
            add(device_step(dev_, wanted.settings), wanted.dev.line);
        if (wanted.mac && wanted.mac != before.mac)
            add({set_mac(dev_, wanted.mac->value),
                 set_mac(dev_, before.mac.value_or(*wanted.mac).value)},
                wanted.mac->line);
        change_settings(before, wanted);
        change_denials(before, wanted);
        // At every moment, each route's plane field must hold each plane.
        const bool routes_first = highest_plane(wanted) > highest_plane(before);
        if (routes_first)
            change_routes(before, wanted);
        change_planes(wanted);
        if (!routes_first)
            change_routes(before, wanted);
        for (Step& step : profile_steps(before, wanted))
            steps_.push_back(std::move(step));
        change_link(before, with_kept_addresses(wanted, before));
    }

    void raise(const Stated<PortConfig>& stated, const Interface& before)
    {
        const auto& [port, line] = stated;
        if (port.mtu && port.mtu != before.mtu)
            add({set_mtu(port.name, *port.mtu), set_mtu(port.name, before.mtu)}, line);
        if (!before.up)
            add({set_link(port.name, true), set_link(port.name, false)}, line);
        if (port.address && !contains(before.addresses, *port.address) &&
            !contains(before.link_local, *port.address))
            add(link_address_step(port.name, *port.address), line);
    }

    std::vector<Step> take() { return std::move(steps_); }

private:
    struct Attached {
        std::string dev;
        PlaneConfig plane;
    };

    void add(Step step, std::size_t line)
    {
        step.line = line;
        steps_.push_back(std::move(step));
    }

    void undo(Step step, std::size_t line = 0)
    {
        add({std::move(step.back), std::move(step.forward)}, line);
    }

    void change_settings(const DeviceConfig& before, const DeviceConfig& wanted)
    {
        Settings from;
        Settings to;
        for (const Setting& setting : all_settings()) {
            const auto member = setting.member;
            if (wanted.settings.*member && wanted.settings.*member != before.settings.*member) {
                from.*member = before.settings.*member;
                to.*member = wanted.settings.*member;
            }
        }
        if (to != Settings{})
            add({set_device(dev_, to), set_device(dev_, from)}, wanted.dev.line);
    }

    void change_denials(const DeviceConfig& before, const DeviceConfig& wanted)
    {
        for (const auto& denial : before.denials)
            if (!contains(wanted.denials, denial))
                undo(denial_step({dev_, denial.value}));
        for (const auto& denial : wanted.denials)
            if (!contains(before.denials, denial))
                add(denial_step({dev_, denial.value}), denial.line);
    }

    void change_routes(const DeviceConfig& before, const DeviceConfig& wanted)
    {
        std::map<Prefix, Route> old;
        for (const auto& route : before.routes)
            old.emplace(route.value.prefix, route.value);
        for (auto [route, line] : wanted.routes) {
            route.dev = dev_;
            const auto same_prefix = old.extract(route.prefix);
            if (same_prefix && same_prefix.mapped() == route)
                continue;
            if (same_prefix)
                undo(route_step(same_prefix.mapped()), line);
            add(route_step(route), line);
        }
        for (const auto& [prefix, route] : old)
            undo(route_step(route));
    }

    template <typename Condition>
    void detach_if(Condition condition, std::size_t line)
    {
        attached_.remove_if([&](const Attached& old) {
            if (!condition(old))
                return false;
            Step step = plane_step(old.dev, old.plane);
            step.forward.run = [attach = step.forward.run, old](Control& control,
                                                                Interfaces& links) {
                attach(control, links);
                if (old.plane.drained)
                    control.set_plane_drained(old.dev, old.plane.port, true);
                // Last, so that the plane comes back even if its CPUs have gone offline.
                if (old.plane.cpus)
                    control.set_plane_cpus(old.dev, old.plane.port, old.plane.cpus);
            };
            undo(step, line);
            return true;
        });
    }

    /// What can change while a plane stays attached.
    void adjust_plane(const PlaneConfig& old, const PlaneConfig& plane, std::size_t line)
    {
        if (old.drained != plane.drained)
            add(drain_step(dev_, plane.port, plane.drained), line);
        if (old.cpus != plane.cpus)
            add({set_cpus(dev_, plane.port, plane.cpus), set_cpus(dev_, plane.port, old.cpus)},
                line);
    }

    void change_plane(const PlaneConfig& plane, std::size_t line)
    {
        for (const auto& [dev, old] : attached_) {
            if (dev != dev_ || old.port != plane.port || old.index != plane.index ||
                old.via != plane.via)
                continue;
            adjust_plane(old, plane, line);
            return;
        }
        detach_if(
            [&](const Attached& old) {
                return old.plane.port == plane.port ||
                       (old.dev == dev_ && old.plane.index == plane.index);
            },
            line);
        add(plane_step(dev_, plane), line);
        adjust_plane({}, plane, line);
    }

    void change_planes(const DeviceConfig& wanted)
    {
        std::vector<std::string> ports;
        for (const auto& [plane, line] : wanted.planes) {
            change_plane(plane, line);
            ports.push_back(plane.port);
        }
        detach_if(
            [&](const Attached& old) {
                return old.dev == dev_ && !contains(ports, old.plane.port);
            },
            0);
    }

    void change_link(const DeviceConfig& before, const DeviceConfig& wanted)
    {
        // Linux discards a link's IPv6 addresses as it goes down, so they are taken off first.
        const bool going_down = before.up && !wanted.up;
        const auto survives = [&](const Stated<Prefix>& address) {
            return contains(before.addresses, address) && contains(wanted.addresses, address) &&
                   (!going_down || address.value.address.is_ipv4());
        };
        for (const auto& address : before.addresses)
            if (!survives(address))
                undo(address_step(dev_, address.value));
        if (going_down)
            add({set_link(dev_, false), set_link(dev_, true)}, wanted.dev.line);
        for (const auto& address : wanted.addresses)
            if (!survives(address))
                add(address_step(dev_, address.value), address.line);
        if (wanted.up && !before.up)
            add({set_link(dev_, true), put_down(wanted)}, wanted.dev.line);
    }

    const Config& current_;
    std::list<Attached> attached_; ///< the old planes that no step has removed yet
    std::string dev_;
    std::vector<Step> steps_;
};

} // namespace

std::vector<Step> steps_between(const Config& current, const Config& wanted,
                                const InterfaceMap& links)
{
    Planner planner(current);
    for (const DeviceConfig& device : wanted) {
        // A plane's port may be missing for the time being.
        for (const auto& port : device.ports)
            if (const auto link = links.find(port.value.name); link != links.end())
                planner.raise(port, link->second);
        planner.plan(device);
    }
    return planner.take();
}

} // namespace mrc::config
