// SPDX-License-Identifier: GPL-2.0
// The commands for what the module holds: devices, planes, routes, paths and queue pairs.
#include "commands.hpp"

#include "help.hpp"
#include "json_view.hpp"
#include "namespaces.hpp"
#include "text/choose.hpp"
#include "text/syntax.hpp"
#include "text_view.hpp"

#include <mrc/probe.hpp>

namespace mrcctl {
namespace {

using mrc::Control;
using namespace mrc::text;

template <auto list>
std::string show(Arguments& arguments, Invocation& call)
{
    const auto dev = read_device_filter(arguments);
    const auto found = (Control().*list)(dev);
    return call.json ? to_json(found) : to_table(found).render(call.counters);
}

std::string dev_show(Arguments& arguments, Invocation& call)
{
    if (!call.flags.contains("--all-netns"))
        return show<&Control::devices>(arguments, call);
    arguments.expect_end();
    const std::vector<PlacedDevices> all = devices_of_all_namespaces();
    if (call.json)
        return to_json(all);
    std::string text;
    for (const auto& [netns, devices] : all)
        text += (text.empty() ? "netns " : "\nnetns ") + netns + '\n' +
                to_table(devices).render(call.counters);
    return text;
}

std::string dev_add(Arguments& arguments, Invocation&)
{
    const auto dev = arguments.next("the device");
    const auto settings = read_settings(arguments);
    mrc::load_module();
    Control().add_device(dev, settings);
    return {};
}

std::string dev_set(Arguments& arguments, Invocation&)
{
    const auto dev = arguments.next("the device");
    const auto settings = read_settings(arguments);
    if (settings == mrc::Settings{})
        throw mrc::InvalidInput("missing a setting: see 'mrcctl dev set --help'");
    Control().set_device(dev, settings);
    return {};
}

std::string dev_del(Arguments& arguments, Invocation&)
{
    const auto dev = arguments.next("the device");
    arguments.expect_end();
    Control().delete_device(dev);
    return {};
}

std::string plane_add(Arguments& arguments, Invocation&)
{
    const auto dev = arguments.next("the device");
    const auto port = arguments.next("the port");
    const auto options = read_plane_options(arguments, port);
    Control().add_plane(dev, port, options);
    return {};
}

std::string plane_set(Arguments& arguments, Invocation&)
{
    const auto dev = arguments.next("the device");
    const auto port = arguments.next("the port");
    if (arguments.left() < 2)
        throw mrc::InvalidInput("give the device, the port, and then 'cpus LIST' or 'cpus auto'");
    std::optional<mrc::CpuSet> cpus;
    arguments.read_keywords({cpus_keyword(cpus)});
    Control().set_plane_cpus(dev, port, cpus);
    return {};
}

/// `change` is a method of Control that takes the device, the port, and then `values`.
template <auto change, auto... values>
std::string change_plane(Arguments& arguments, Invocation&)
{
    const auto dev = arguments.next("the device");
    const auto port = arguments.next("the port");
    arguments.expect_end();
    (Control().*change)(dev, port, values...);
    return {};
}

std::string route_add(Arguments& arguments, Invocation&)
{
    const auto route = read_route(arguments);
    Control().add_route(route);
    return {};
}

std::string route_del(Arguments& arguments, Invocation&)
{
    const auto dev = arguments.next("the device");
    const auto prefix = mrc::Prefix::parse(arguments.next("the prefix"));
    arguments.expect_end();
    Control().delete_route(dev, prefix);
    return {};
}

std::string route_get(Arguments& arguments, Invocation& call)
{
    const auto peer = mrc::Address::parse(arguments.next("the peer's address"));
    arguments.expect_end();
    Control control;
    const mrc::Origin origin = mrc::origin_for(control, peer);
    const auto paths = control.preview_paths(origin.dev, origin.local, peer);
    return call.json ? to_json(paths) : preview_table(paths).render(false);
}

mrc::PathState parse_path_state(const std::string& word)
{
    using enum mrc::PathState;
    return choose_value({good, suspect, bad, down, denied, skipped}, "state", word);
}

std::string path_show(Arguments& arguments, Invocation& call)
{
    mrc::PathSelector selector;
    std::optional<mrc::PathState> state;
    auto keywords = selector_keywords(selector);
    keywords.push_back(keyword("state", state, parse_path_state));
    const auto dev = read_device_filter(arguments, keywords);
    auto paths = Control().paths(dev);
    std::erase_if(paths, [&](const mrc::Path& path) {
        return !selector.matches(path) || (state && path.state != state);
    });
    return call.json ? to_json(paths) : to_table(paths).render(false);
}

template <auto change>
std::string change_denial(Arguments& arguments, Invocation&)
{
    const auto denial = read_denial(arguments);
    (Control().*change)(denial);
    return {};
}

std::string qp_errors(Arguments& arguments, Invocation& call)
{
    const auto dev = read_device_filter(arguments);
    auto events = Control().events(dev);
    std::erase_if(events, [](const mrc::Event& event) {
        return !std::holds_alternative<mrc::QpEvent>(event.subject);
    });
    return call.json ? to_json(events) : to_lines(events);
}

constexpr std::string_view plane_details = R"(Keywords:
  index N         the plane's number (0 to 15); by default the lowest that is free
  via ADDRESS     the next hop on this port; by default it comes from the port's
                  routes, and without one the peer is taken to be on the link
  cpus LIST|auto  the CPUs that build its frames, as for 'plane set'
)";

constexpr std::string_view plane_set_details = R"(Keywords:
  cpus LIST|auto  numbers and ranges such as 0-3,8, with at least one CPU online;
                  auto, the default, is the CPUs of the port's NUMA node that are
                  not isolated
)";

constexpr std::string_view route_details = R"(Keywords:
  srv6 TEMPLATE     the outer destination: an IPv6 address in which p stands for a
                    hex digit of the plane's index, u for one of the uplink, and h
                    for one of the low digits of the peer's address
  srh TEMPLATE      further uSIDs, for the one entry of a segment routing header
  uplinks N         how many uplinks to spread over (1 to 4096; default 1)
  plane-mask MASK   instead of p, for a field that is not whole digits: its bits,
                    written as an IPv6 address
  uplink-mask MASK  the same instead of u
  host-mask MASK    the same instead of h

With 'roce' in place of them all, these peers speak plain RoCE v2.
)";

constexpr std::string_view path_details = R"(Keywords:
  peer PREFIX  only the paths to these peers
  plane N      only those of this plane
  uplink N     only those through this spine
  slot N       only the one with this number in its plane
  state STATE  good, suspect, bad, down, denied or skipped
)";

constexpr std::string_view denial_details = R"(Keywords, of which at least one is needed:
  peer PREFIX  the paths to these peers
  plane N      those of this plane
  uplink N     those through this spine
  slot N       the one with this number in its plane
)";

std::vector<Command> dev_commands()
{
    return {
        {.name = "add",
         .run = dev_add,
         .synopsis = "DEV [SETTING VALUE]...",
         .summary = "Create a netdev and an RDMA device, both named DEV",
         .details = settings_help(),
         .example = "mrc0 paths 128"},
        {.name = "set",
         .run = dev_set,
         .synopsis = "DEV SETTING VALUE...",
         .summary = "Change a device's settings",
         .details = settings_help(),
         .example = "mrc0 burst 1 base-rtt 20us"},
        {.name = "del",
         .run = dev_del,
         .synopsis = "DEV",
         .summary = "Remove a device and release its ports"},
        {.name = "show",
         .run = dev_show,
         .synopsis = "[DEV] [--all-netns]",
         .summary = "List devices and their settings",
         .details = "Options:\n"
                    "  --all-netns  those of every network namespace, and pods' links; for root\n"
                    "  -s           print counters under each row\n",
         .flags = {"--all-netns"}},
    };
}

std::vector<Command> plane_commands()
{
    return {
        {.name = "add",
         .run = plane_add,
         .synopsis = "DEV PORT [index N] [via ADDRESS] [cpus LIST|auto]",
         .summary = "Make an Ethernet port a plane of a device",
         .details = plane_details,
         .example = "mrc0 eth1 via fe80::2"},
        {.name = "set",
         .run = plane_set,
         .synopsis = "DEV PORT cpus LIST|auto",
         .summary = "Choose the CPUs that build a plane's frames",
         .details = plane_set_details,
         .example = "mrc0 eth1 cpus 0-3,8"},
        {.name = "del",
         .run = change_plane<&Control::delete_plane>,
         .synopsis = "DEV PORT",
         .summary = "Remove a plane and release its port",
         .example = "mrc0 eth1"},
        {.name = "drain",
         .run = change_plane<&Control::set_plane_drained, true>,
         .synopsis = "DEV PORT",
         .summary = "Stop sending data on a plane; it still receives",
         .example = "mrc0 eth1"},
        {.name = "undrain",
         .run = change_plane<&Control::set_plane_drained, false>,
         .synopsis = "DEV PORT",
         .summary = "Send on a drained plane again",
         .example = "mrc0 eth1"},
        {.name = "show", .run = show<&Control::planes>, .summary = "List planes and their states"},
    };
}

std::vector<Command> route_commands()
{
    return {
        {.name = "add",
         .run = route_add,
         .synopsis = "DEV PREFIX {srv6 TEMPLATE [KEYWORD VALUE]... | roce}",
         .summary = "Reach the peers in a prefix over SRv6 paths, or by plain RoCE",
         .details = route_details,
         .example = "mrc0 fd00:0:0:2::/64 srv6 fcbb:bb00:p001:p8uu:p002:pchh:: uplinks 4"},
        {.name = "del",
         .run = route_del,
         .synopsis = "DEV PREFIX",
         .summary = "Remove a route",
         .example = "mrc0 fd00:0:0:2::/64"},
        {.name = "get",
         .run = route_get,
         .synopsis = "ADDRESS",
         .summary = "List the paths that a peer would get",
         .example = "fd00:0:0:2::7"},
        {.name = "show", .run = show<&Control::routes>, .summary = "List the routes"},
    };
}

std::vector<Command> path_commands()
{
    return {
        {.name = "show",
         .run = path_show,
         .synopsis = "[DEV] [KEYWORD VALUE]...",
         .summary = "List the paths to each peer, and their health",
         .details = path_details,
         .example = "mrc0 plane 3 state bad"},
        {.name = "deny",
         .run = change_denial<&Control::deny>,
         .synopsis = "DEV KEYWORD VALUE...",
         .summary = "Keep all traffic off some paths",
         .details = denial_details,
         .example = "mrc0 plane 3 uplink 1"},
        {.name = "allow",
         .run = change_denial<&Control::allow>,
         .synopsis = "DEV KEYWORD VALUE...",
         .summary = "Lift the denial that has the same keywords",
         .details = denial_details,
         .example = "mrc0 plane 3 uplink 1"},
        {.name = "denials", .run = show<&Control::denials>, .summary = "List the denials"},
    };
}

std::vector<Command> qp_commands()
{
    return {
        {.name = "show",
         .run = show<&Control::queue_pairs>,
         .summary = "List queue pairs, with their last errors"},
        {.name = "errors",
         .run = qp_errors,
         .summary = "Explain recent failures, also of queue pairs that are gone"},
    };
}

} // namespace

std::vector<Object> module_objects()
{
    return {{"dev", dev_commands()},
            {"plane", plane_commands()},
            {"route", route_commands()},
            {"path", path_commands()},
            {"qp", qp_commands()}};
}

} // namespace mrcctl
