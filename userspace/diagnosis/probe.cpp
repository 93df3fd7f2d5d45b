// SPDX-License-Identifier: GPL-2.0
#include "interfaces/interfaces.hpp"
#include "netlink/limits.hpp"
#include "roce.hpp"

#include <mrc/probe.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace mrc {
namespace {

constexpr std::uint32_t max_count = 10000;

/// A module answers only 8192 probes a second from nodes that it has no dealings with, and any
/// more would look like loss. This takes half of that.
constexpr std::chrono::microseconds probe_spacing(250);

/// Those in use if the module knows the peer, since they may include spares that it has called up.
std::vector<Path> paths_to(Control& control, const Origin& origin, const Address& peer)
{
    std::vector<Path> paths = control.paths(origin.dev);
    std::erase_if(paths, [&](const Path& path) {
        return path.peer != peer || path.local != origin.local || path.profile;
    });
    return paths.empty() ? control.preview_paths(origin.dev, origin.local, peer) : paths;
}

} // namespace

void Tally::add(const ProbeOutcome& outcome)
{
    sent += outcome.sent;
    if (!outcome.rtt_ns)
        return;
    min_rtt_ns = answered++ == 0 ? *outcome.rtt_ns : std::min(min_rtt_ns, *outcome.rtt_ns);
    max_rtt_ns = std::max(max_rtt_ns, *outcome.rtt_ns);
    sum_rtt_ns += *outcome.rtt_ns;
}

std::optional<std::uint64_t> Tally::mean_rtt_ns() const
{
    return answered == 0 ? std::nullopt : std::optional(sum_rtt_ns / answered);
}

Origin origin_for(Control& control, const Address& peer)
{
    const InterfaceMap interfaces = Interfaces().list();
    const auto source = source_towards(peer);
    for (const Device& device : control.devices())
        if (const auto found = interfaces.find(device.dev); found != interfaces.end())
            for (const Prefix& address : found->second.addresses)
                if (address.address == source && !device.host_dev)
                    return {device.dev, address.address};
    throw Error(ENETUNREACH,
                fmt::format("no mrc device leads to {}: one must be up, with an address whose "
                            "prefix covers it, and a pod must ask on its host",
                            to_string(peer)));
}

std::vector<ProbedPath> probe_peer(Control& control, const Address& peer,
                                   const ProbeOptions& options)
{
    within("count", options.count, 1, max_count);
    const Origin origin = origin_for(control, peer);
    if (origin.local == peer)
        throw InvalidInput(
            "that is this node's own address: 'mrcctl map' probes from here to here");
    if (speaks_roce(control.routes(), origin.dev, peer))
        throw InvalidInput("that peer has a 'roce' route, and plain RoCE has no probes: use ping");

    std::vector<ProbedPath> probed;
    std::vector<Probe> round;
    for (const Path& path : paths_to(control, origin, peer)) {
        if (!options.paths.matches(path))
            continue;
        probed.push_back({path, {}});
        round.push_back({.plane = path.plane, .slot = path.slot, .full_size = options.full_size});
    }
    if (probed.empty())
        throw Error(ENOENT,
                    fmt::format("no such path: see 'mrcctl route get {}'", to_string(peer)));

    // The first round is not counted: it waits for both ends to find their next hops.
    std::chrono::steady_clock::time_point due;
    for (std::uint32_t turn = 0; turn <= options.count; ++turn) {
        std::this_thread::sleep_until(due);
        due = std::chrono::steady_clock::now() + probe_spacing * round.size();
        const auto outcomes = control.probe(origin.dev, origin.local, peer, round, options.wait);
        for (std::size_t index = 0; turn != 0 && index < probed.size(); ++index)
            probed[index].tally.add(outcomes[index]);
    }
    return probed;
}

} // namespace mrc
