// SPDX-License-Identifier: GPL-2.0
#include <mrc/activity.hpp>

#include <algorithm>
#include <set>
#include <tuple>

namespace mrc {
namespace {

/// A counter that has gone backwards belongs to a new object of the same name.
std::uint64_t growth(std::uint64_t before, std::uint64_t after)
{
    return after >= before ? after - before : after;
}

double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

PlaneActivity activity_of(const Plane& plane, const Snapshot& before, double seconds)
{
    const auto old = std::find_if(before.planes.begin(), before.planes.end(), [&](const Plane& p) {
        return p.dev == plane.dev && p.index == plane.index;
    });
    const auto grown = [&](std::string_view name) {
        return static_cast<double>(
            growth(old == before.planes.end() ? 0 : value_of(old->counters, name),
                   value_of(plane.counters, name)));
    };
    return {.plane = plane,
            .tx_bits_per_second = ratio(8 * grown("tx_bytes"), seconds),
            .rx_bits_per_second = ratio(8 * grown("rx_bytes"), seconds),
            .loss = std::min(ratio(grown("lost"), grown("tx_packets")), 1.0)};
}

auto identity_of(const Path& path)
{
    return std::tuple(path.peer, path.local, path.profile, path.plane, path.slot);
}

} // namespace

Snapshot take_brief_snapshot(Control& control, const DeviceFilter& dev)
{
    Snapshot snapshot{{}, control.devices(dev), control.planes(dev)};
    snapshot.time = std::chrono::steady_clock::now();
    return snapshot;
}

Snapshot take_snapshot(Control& control, const DeviceFilter& dev)
{
    Snapshot snapshot = take_brief_snapshot(control, dev);
    snapshot.paths = control.paths(dev);
    snapshot.queue_pairs = control.queue_pairs(dev);
    snapshot.denials = control.denials(dev);
    return snapshot;
}

std::vector<PlaneActivity> plane_activity(const Snapshot& before, const Snapshot& after,
                                          const std::string& dev)
{
    const double seconds = std::chrono::duration<double>(after.time - before.time).count();
    std::vector<PlaneActivity> planes;
    double total = 0;
    for (const Plane& plane : after.planes) {
        if (plane.dev != dev)
            continue;
        planes.push_back(activity_of(plane, before, seconds));
        total += planes.back().tx_bits_per_second;
    }
    for (PlaneActivity& plane : planes)
        plane.share = ratio(plane.tx_bits_per_second, total);
    return planes;
}

void PathCounts::add(PathState state)
{
    good += state == PathState::good || state == PathState::skipped;
    suspect += state == PathState::suspect;
    bad += state == PathState::bad;
    down += state == PathState::down;
    denied += state == PathState::denied;
}

std::vector<PeerSummary> summarize_peers(const Snapshot& snapshot, const std::string& dev)
{
    std::map<Address, PeerSummary> by_address;
    for (const Path& path : snapshot.paths)
        if (path.dev == dev)
            by_address[path.peer].paths.add(path.state);
    // Loopback takes no path, so this node would pass for a peer that none leads to.
    std::set<std::optional<Address>> own;
    for (const QueuePair& qp : snapshot.queue_pairs)
        if (qp.dev == dev)
            own.insert(qp.local);
    for (const QueuePair& qp : snapshot.queue_pairs) {
        if (qp.dev != dev || !qp.peer || own.contains(qp.peer))
            continue;
        PeerSummary& peer = by_address[*qp.peer];
        ++peer.queue_pairs;
        peer.rtt_ns = std::max(peer.rtt_ns, qp.rtt_ns);
    }

    std::vector<PeerSummary> peers;
    for (auto& [address, peer] : by_address) {
        peer.peer = address;
        peers.push_back(peer);
    }
    const auto trouble = [](const PeerSummary& peer) {
        return std::tuple(peer.paths.good == 0, peer.paths.bad, peer.paths.suspect);
    };
    std::stable_sort(peers.begin(), peers.end(),
                     [&](const auto& a, const auto& b) { return trouble(a) > trouble(b); });
    return peers;
}

UplinkGrid uplink_activity(const Snapshot& before, const Snapshot& after, const std::string& dev)
{
    std::map<decltype(identity_of({})), std::uint64_t> sent_before;
    for (const Path& path : before.paths)
        if (path.dev == dev)
            sent_before[identity_of(path)] = path.sent;

    const bool by_uplink =
        std::any_of(after.paths.begin(), after.paths.end(),
                    [&](const Path& path) { return path.dev == dev && path.uplink; });
    UplinkGrid grid;
    for (const Path& path : after.paths) {
        if (path.dev != dev || (by_uplink && !path.uplink))
            continue;
        UplinkActivity& cell = grid[path.plane][path.uplink.value_or(path.slot)];
        cell.paths.add(path.state);
        cell.sent += growth(sent_before[identity_of(path)], path.sent);
    }
    return grid;
}

} // namespace mrc
