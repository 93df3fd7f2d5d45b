// SPDX-License-Identifier: GPL-2.0
// Reading the system's configuration, and changing it.
#include "check.hpp"
#include "lines.hpp"
#include "profiles.hpp"
#include "steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <thread>

namespace mrc {
namespace {

using config::Step;

constexpr std::chrono::milliseconds port_poll_interval{200};

/// Holds back the signals that would end the process halfway.
class Uninterrupted {
public:
    Uninterrupted()
    {
        sigset_t held;
        sigemptyset(&held);
        for (const int number : {SIGHUP, SIGINT, SIGTERM})
            sigaddset(&held, number);
        pthread_sigmask(SIG_BLOCK, &held, &before_);
    }
    Uninterrupted(const Uninterrupted&) = delete;
    Uninterrupted& operator=(const Uninterrupted&) = delete;
    ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

DeviceConfig read_device(Control& control, const Device& device, const InterfaceMap& interfaces)
{
    DeviceConfig found{.dev = {device.dev}, .settings = device.settings, .up = device.up};
    for (const Plane& plane : control.planes(device.dev))
        found.planes.push_back({{plane.port, plane.index, plane.via, plane.drained,
                                 plane.cpus_chosen ? plane.cpus : std::nullopt}});
    if (const auto interface = interfaces.find(device.dev); interface != interfaces.end()) {
        for (const Prefix& address : interface->second.addresses)
            found.addresses.push_back({address});
        if (!device.mac_derived)
            found.mac = {interface->second.mac};
    }
    for (const Route& route : control.routes(device.dev))
        found.routes.push_back({route});
    for (const Denial& denial : control.denials(device.dev))
        found.denials.push_back({denial.paths});
    for (const Profile& profile : control.profiles(device.dev))
        found.profiles.push_back({config::as_configured(profile)});

    // Addresses get their GIDs in the order of the file. The order of the rest does not matter.
    const auto sort_by = [](auto& all, auto key) {
        std::sort(all.begin(), all.end(),
                  [&](const auto& a, const auto& b) { return key(a.value) < key(b.value); });
    };
    std::vector<Address> own;
    own.reserve(found.addresses.size());
    for (const auto& address : found.addresses)
        own.push_back(address.value.address);
    std::map<Address, std::uint32_t> gids;
    if (own.size() > 1 && device.rdma_name)
        gids = read_gids(*device.rdma_name, own);
    sort_by(found.addresses, [&](const Prefix& address) {
        const auto gid = gids.find(address.address);
        return std::pair(gid == gids.end() ? UINT32_MAX : gid->second, address);
    });
    sort_by(found.routes, [](const Route& route) { return route.prefix; });
    sort_by(found.denials, [](const PathSelector& paths) { return to_string(paths); });
    sort_by(found.profiles, [](const Profile& profile) { return profile.key; });
    return found;
}

std::vector<Step> checked_steps(Control& control, Interfaces& interfaces, const Config& wanted)
{
    config::check_alone(wanted);
    const InterfaceMap links = interfaces.list();
    Config current = current_config(control);
    for (DeviceConfig& device : current)
        if (const auto link = links.find(device.dev.value); link != links.end())
            device.mac = {link->second.mac};
    config::check_against(wanted, current, links, control.queue_pairs());
    return config::steps_between(current, wanted, links);
}

/// Returns how that went, in words.
std::string roll_back(Control& control, Interfaces& interfaces, std::span<const Step> done)
{
    std::string left;
    for (; !done.empty(); done = done.first(done.size() - 1)) {
        const config::Action& back = done.back().back;
        try {
            back.run(control, interfaces);
        } catch (const Error& error) {
            left += fmt::format("; undoing failed too, at '{}': {}", back.command, error.what());
        }
    }
    return left.empty() ? "; everything is as it was" : left;
}

} // namespace

Config current_config(Control& control, const DeviceFilter& dev)
{
    const InterfaceMap interfaces = Interfaces().list();
    Config config;
    for (const Device& device : control.devices(dev))
        if (!device.host_dev)
            config.push_back(read_device(control, device, interfaces));
    return config;
}

bool await_ports(const Config& config, std::chrono::steady_clock::time_point deadline)
{
    for (const DeviceConfig& device : config)
        for (const auto& plane : device.planes)
            while (!Interfaces().list().contains(plane.value.port)) {
                if (std::chrono::steady_clock::now() >= deadline)
                    return false;
                std::this_thread::sleep_for(port_poll_interval);
            }
    return true;
}

std::vector<std::string> preview_config(Control& control, const Config& config)
{
    Interfaces interfaces;
    std::vector<std::string> commands;
    for (const Step& step : checked_steps(control, interfaces, config))
        commands.push_back(step.forward.command);
    return commands;
}

void apply_config(Control& control, const Config& config)
{
    Interfaces interfaces;
    const std::vector<Step> steps = checked_steps(control, interfaces, config);
    const Uninterrupted guard;
    for (std::size_t done = 0; done < steps.size(); ++done) {
        const Step& step = steps[done];
        try {
            step.forward.run(control, interfaces);
        } catch (const Error& error) {
            const std::string reason =
                fmt::format("'{}' failed: {}", step.forward.command, error.what());
            throw Error(error.code(), config::at_line(step.line, reason) +
                                          roll_back(control, interfaces, {steps.data(), done}));
        }
    }
}

} // namespace mrc
