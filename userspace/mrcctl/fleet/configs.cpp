// SPDX-License-Identifier: GPL-2.0
#include "configs.hpp"

#include "config/check.hpp"
#include "config/doubts.hpp"
#include "config/format.hpp"
#include "netlink/contains.hpp"
#include "new_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace mrcctl::fleet {
namespace {

using Routes = std::vector<mrc::Stated<mrc::Route>>;

constexpr std::uint32_t srv6_mtu = 9000;
constexpr std::size_t planned_addresses = 2;

/// The host's addresses from that one on, and those of its pods.
std::vector<mrc::Prefix> prefixes_of(const Host& host, std::size_t from)
{
    std::vector<mrc::Prefix> prefixes = host.pods;
    for (const mrc::Prefix& own : std::span(host.addresses).subspan(from))
        prefixes.push_back(mrc::Prefix::only(own.address));
    return prefixes;
}

/// They are the same for all the hosts of a leaf.
Routes routes_from(const Inventory& fleet, std::uint32_t leaf)
{
    Routes routes = fleet.plan ? fleet.plan->host(leaf, 1, "").routes : Routes{};
    for (const auto& [prefix, line] : fleet.roce)
        routes.push_back({{.dev = "", .prefix = prefix, .srv6 = {}, .roce = true}, line});
    if (!fleet.plan)
        return routes;
    for (const Host& host : fleet.hosts) {
        for (const mrc::Prefix& prefix : prefixes_of(host, planned_addresses)) {
            routes.push_back({fleet.plan->route_to_host(leaf, host.leaf, host.port), host.line});
            routes.back().value.prefix = prefix;
        }
    }
    return routes;
}

void add_denials(mrc::DeviceConfig& config, const Inventory& fleet, std::size_t index)
{
    const auto add = [&](const mrc::Stated<mrc::PathSelector>& denial) {
        if (!mrc::contains(config.denials, denial))
            config.denials.push_back(denial);
    };
    for (const auto& [denial, line] : fleet.denials) {
        mrc::PathSelector paths = denial.paths;
        if (denial.host.value_or(index) == index) {
            add({paths, line});
            continue;
        }
        if (fleet.is_mesh())
            continue;
        for (const mrc::Prefix& peer : prefixes_of(fleet.hosts[*denial.host], 0)) {
            paths.peer = peer;
            add({paths, line});
        }
    }
}

mrc::DeviceConfig without_routes(const Inventory& fleet, std::size_t index)
{
    const Host& host = fleet.hosts[index];
    mrc::DeviceConfig config{{host.dev, host.line}, fleet.settings};
    for (const std::string& name : host.ports) {
        mrc::PortConfig port{name, fleet.mtu};
        mrc::PlaneConfig plane{name, static_cast<std::uint32_t>(config.planes.size()), host.via};
        if (fleet.plan) {
            port = {name, fleet.mtu.value_or(srv6_mtu), mrc::FabricPlan::port_address()};
            plane.via = host.via.value_or(mrc::FabricPlan::next_hop());
        }
        config.ports.push_back({port, host.line});
        config.planes.push_back({plane, host.line});
    }
    for (const mrc::Prefix& address : host.addresses)
        config.addresses.push_back({address, host.line});
    add_denials(config, fleet, index);
    return config;
}

/// Most of a node's file is its routes, so those are put into words once for each leaf.
void write_hosts(const Inventory& fleet, const std::filesystem::path& folder)
{
    std::vector<std::size_t> order(fleet.hosts.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return fleet.hosts[index].leaf; });
    std::optional<std::uint32_t> leaf;
    std::string routes;
    for (const std::size_t index : order) {
        const Host& host = fleet.hosts[index];
        if (std::exchange(leaf, host.leaf) != host.leaf)
            routes = mrc::config::route_lines(routes_from(fleet, host.leaf));
        NewFile(folder / (host.name + ".conf"),
                mrc::config::format_with_routes(without_routes(fleet, index), routes))
            .commit();
    }
}

std::size_t write_switches(const Inventory& fleet, const std::filesystem::path& folder)
{
    std::set<std::pair<std::uint32_t, std::string>> cabled;
    for (const Host& host : fleet.hosts)
        cabled.emplace(host.leaf, "toh" + std::to_string(host.port));
    for (std::uint32_t plane = 0; plane < fleet.plan->planes(); ++plane) {
        std::uint32_t leaf = 0;
        fleet.plan->for_each_switch(plane, [&](mrc::SwitchConfig config) {
            ++leaf;
            std::erase_if(config.routes, [&](const mrc::UsidRoute& route) {
                return route.port.starts_with("toh") && !cabled.contains({leaf, route.port});
            });
            NewFile(folder / (config.name + ".ip"), ip_batch(config, fleet.mtu.value_or(srv6_mtu)))
                .commit();
        });
    }
    return fleet.plan->switches();
}

/// A prefix that has the lowest and the highest address has them all.
void doubt_narrow_prefix(const Inventory& fleet, std::vector<std::string>& doubts)
{
    std::set<mrc::Address> all;
    for (const Host& host : fleet.hosts) {
        all.insert(host.addresses[0].address);
        for (const mrc::Prefix& pods : host.pods)
            if (pods.address.is_ipv4() == host.addresses[0].address.is_ipv4())
                all.insert(pods.address);
    }
    for (const Host& host : fleet.hosts) {
        for (const mrc::Address& other : {*all.begin(), *all.rbegin()}) {
            if (host.addresses[0].contains(other))
                continue;
            doubts.push_back(fmt::format("line {}: {} does not cover {}, so {} needs a route to it",
                                         host.line, to_string(host.addresses[0]), to_string(other),
                                         host.name));
            return;
        }
    }
}

} // namespace

mrc::DeviceConfig config_of(const Inventory& fleet, std::size_t index)
{
    mrc::DeviceConfig config = without_routes(fleet, index);
    config.routes = routes_from(fleet, fleet.hosts[index].leaf);
    for (auto& route : config.routes)
        route.value.dev = config.dev.value;
    return config;
}

std::vector<std::string> check_configs(const Inventory& fleet)
{
    // Every node has routes for the same prefixes.
    mrc::config::check_alone({config_of(fleet, 0)});
    Routes widest;
    if (fleet.plan)
        widest.push_back({{.dev = "", .prefix = {}, .srv6 = {}, .uplinks = fleet.plan->spines()}});
    std::vector<std::string> doubts;
    for (std::size_t index = 0; index < fleet.hosts.size(); ++index) {
        mrc::DeviceConfig config = without_routes(fleet, index);
        mrc::config::check_alone({config});
        config.routes = widest;
        mrc::config::add_doubts(config, doubts);
    }
    doubt_narrow_prefix(fleet, doubts);
    std::set<std::string> seen;
    std::erase_if(doubts, [&](const std::string& doubt) { return !seen.insert(doubt).second; });
    return doubts;
}

std::size_t write_configs(const Inventory& fleet, const std::filesystem::path& folder)
{
    write_hosts(fleet, folder / "hosts");
    return fleet.plan ? write_switches(fleet, folder / "switches") : 0;
}

} // namespace mrcctl::fleet
