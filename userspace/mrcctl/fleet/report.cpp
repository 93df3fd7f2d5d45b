// SPDX-License-Identifier: GPL-2.0
#include "report.hpp"

#include "cells.hpp"
#include "interfaces/files.hpp"
#include "json.hpp"

#include <fmt/core.h>
#include <mrc_netlink.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <thread>

namespace mrcctl::fleet {
namespace {

/// A module answers 8192 probes a second from strangers. Every node sends at half that rate, and
/// spreads its probes evenly, so none receives more.
constexpr std::chrono::microseconds probe_spacing(250);

/// The first may only find the neighbours.
constexpr int tries = 4;

constexpr std::array outcome_names{"whole", "detour", "small-only", "lost"};

struct Target {
    std::size_t rank = 0; ///< among the paths to its peer
    const Host* peer = nullptr;
    mrc::Probe probe;
    Trial trial;
};

std::map<std::string, std::string> properties_of(const mrc::Device& device)
{
    const mrc::Settings& set = device.settings;
    return {
        {"mrcctl version", MRC_VERSION},
        {"module version", mrc::first_line("/sys/module/mrc/version")},
        {"MTU", std::to_string(device.mtu)},
        {rdma_mtu_property, std::to_string(device.rdma_mtu)},
        {"UDP port", std::to_string(set.udp_port.value_or(0))},
        {"classes", fmt::format("{}/{}/{}, trimmed {}/{}{}", set.dscp_data.value_or(0),
                                set.dscp_resend.value_or(0), set.dscp_control.value_or(0),
                                set.dscp_trimmed.value_or(0), set.dscp_trimmed_last_hop.value_or(0),
                                set.pin_classes == 1U ? ", pinned" : "")},
    };
}

/// Of a large fleet, peers at even steps round the inventory, so that each is probed as often.
std::vector<Target> choose_targets(mrc::Control& control, const Inventory& fleet, std::size_t index,
                                   std::size_t most_peers)
{
    const Host& own = fleet.hosts[index];
    const std::size_t others = fleet.hosts.size() - 1;
    const std::size_t count = std::min(others, most_peers);
    std::vector<Target> targets;
    for (std::size_t step = 0; step < count; ++step) {
        const Host& peer = fleet.hosts[(index + 1 + step * others / count) % fleet.hosts.size()];
        const mrc::Address& address = peer.addresses[0].address;
        std::set<std::pair<std::uint32_t, std::optional<std::uint32_t>>> taken;
        std::size_t rank = 0;
        for (const mrc::Path& path :
             control.preview_paths(own.dev, own.addresses[0].address, address)) {
            // Under SRv6, paths with the same uplink cross the same cables.
            const bool is_new = taken.emplace(path.plane, path.uplink).second || !path.srv6;
            const bool has_port = !fleet.plan || path.plane < peer.ports.size();
            if (is_new && has_port && path.state != mrc::PathState::down &&
                path.state != mrc::PathState::denied)
                targets.push_back({rank++,
                                   &peer,
                                   {.plane = path.plane, .slot = path.slot, .peer = address},
                                   {path.plane, path.uplink}});
        }
    }
    std::ranges::stable_sort(targets, {}, &Target::rank);
    return targets;
}

/// Probes once more each path that has not answered.
void try_again(mrc::Control& control, const Host& own, std::vector<Target>& targets, bool full_size,
               std::chrono::microseconds wait)
{
    std::vector<Target*> silent;
    for (Target& target : targets)
        if (target.trial.outcome == Outcome::lost)
            silent.push_back(&target);
    for (std::span rest(silent); !rest.empty();) {
        const auto batch = rest.first(std::min<std::size_t>(rest.size(), MRC_MAX_PROBES));
        const auto due = std::chrono::steady_clock::now() + probe_spacing * batch.size();
        std::vector<mrc::Probe> probes;
        for (const Target* target : batch)
            probes.emplace_back(target->probe).full_size = full_size;
        const auto answers =
            control.probe(own.dev, own.addresses[0].address, *probes[0].peer, probes, wait);
        for (std::size_t each = 0; each < batch.size(); ++each) {
            Trial& trial = batch[each]->trial;
            if (answers[each].rtt_ns && answers[each].plane != trial.plane)
                trial.outcome = Outcome::detour;
            else if (answers[each].rtt_ns)
                trial.outcome = full_size ? Outcome::whole : Outcome::small_only;
        }
        rest = rest.subspan(batch.size());
        std::this_thread::sleep_until(due);
    }
}

Trial read_trial(const Json& json)
{
    const auto* name = std::ranges::find(outcome_names, json.at(2).get<std::string>());
    return {json.at(0),
            json.at(1).is_null() ? std::nullopt : std::optional(json[1].get<unsigned>()),
            name == outcome_names.end() ? Outcome::lost
                                        : static_cast<Outcome>(name - outcome_names.begin())};
}

} // namespace

Report survey(const Inventory& fleet, std::size_t index, const SurveyOptions& options)
{
    const Host& own = fleet.hosts[index];
    mrc::Control control;
    Report report{.properties = properties_of(control.devices(own.dev).at(0))};
    const std::vector<mrc::Plane> planes = control.planes(own.dev);
    for (std::uint32_t plane = 0; plane < own.ports.size(); ++plane) {
        const auto found = std::ranges::find(planes, plane, &mrc::Plane::index);
        if (found == planes.end() || found->state == mrc::PlaneState::down)
            report.planes_down.push_back(plane);
    }
    std::vector<Target> targets = choose_targets(control, fleet, index, options.peers);
    for (const bool full_size : {true, false})
        for (int turn = 0; turn < tries; ++turn)
            try_again(control, own, targets, full_size, options.wait);

    // One that only came up late must not pass for a hole in the MTU.
    std::vector<Target> doubted;
    for (const Target& target : targets)
        if (target.trial.outcome == Outcome::small_only)
            doubted.emplace_back(target).trial.outcome = Outcome::lost;
        else
            report.peers[target.peer->name].push_back(target.trial);
    try_again(control, own, doubted, true, options.wait);
    for (Target& target : doubted) {
        target.trial.outcome = std::min(target.trial.outcome, Outcome::small_only);
        report.peers[target.peer->name].push_back(target.trial);
    }
    return report;
}

std::string to_json(const Report& report)
{
    Json peers = Json::object();
    for (const auto& [name, trials] : report.peers)
        for (const Trial& trial : trials)
            peers[name].push_back(Json::array(
                {trial.plane, trial.uplink, outcome_names.at(std::size_t(trial.outcome))}));
    return one_line({{"properties", report.properties},
                     {"planes_down", report.planes_down},
                     {"peers", peers}}) +
           '\n';
}

Report parse_report(const std::string& output)
{
    // ssh and login scripts may have had their say before it.
    std::string last = "it printed nothing";
    std::istringstream lines(output);
    for (std::string line; std::getline(lines >> std::ws, line);)
        if (!last.starts_with('{'))
            last = line.substr(0, line.find('\r'));
    if (!last.starts_with('{'))
        return {printable(last)};
    try {
        const Json json = Json::parse(last);
        Report report{.planes_down = json.at("planes_down")};
        for (const auto& [name, value] : json.at("properties").items())
            report.properties[printable(name)] = printable(value);
        for (const auto& [name, trials] : json.at("peers").items())
            for (const Json& trial : trials)
                report.peers[name].push_back(read_trial(trial));
        return report;
    } catch (const Json::exception&) {
        return {"its report is cut short, or is not one"};
    }
}

} // namespace mrcctl::fleet
