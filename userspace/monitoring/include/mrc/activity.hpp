// SPDX-License-Identifier: GPL-2.0
// Rates and summaries, from one or two readings of the module.
#pragma once

#include <mrc/control.hpp>

namespace mrc {

struct Snapshot {
    std::chrono::steady_clock::time_point time; ///< when the planes were read
    std::vector<Device> devices;
    std::vector<Plane> planes;
    std::vector<Path> paths{};
    std::vector<QueuePair> queue_pairs{};
    std::vector<Denial> denials{};
};

Snapshot take_snapshot(Control& control, const DeviceFilter& dev = {});
/// Only the devices and the planes, which is quick however many peers there are.
Snapshot take_brief_snapshot(Control& control, const DeviceFilter& dev = {});

struct PlaneActivity {
    Plane plane;
    double tx_bits_per_second = 0;
    double rx_bits_per_second = 0;
    double share = 0; ///< of the bytes that its device sent
    double loss = 0;  ///< data packets lost, over packets sent
};

std::vector<PlaneActivity> plane_activity(const Snapshot& before, const Snapshot& after,
                                          const std::string& dev);

/// How many paths are in each state.
struct PathCounts {
    std::uint32_t good = 0; ///< with those that are being skipped
    std::uint32_t suspect = 0;
    std::uint32_t bad = 0;
    std::uint32_t down = 0;
    std::uint32_t denied = 0;

    void add(PathState state);
};

struct PeerSummary {
    Address peer;
    std::uint32_t queue_pairs = 0;
    PathCounts paths{};
    std::optional<std::uint64_t> rtt_ns{}; ///< the longest of its queue pairs'
};

/// The worst off come first.
std::vector<PeerSummary> summarize_peers(const Snapshot& snapshot, const std::string& dev);

struct UplinkActivity {
    PathCounts paths{};
    std::uint64_t sent = 0; ///< data packets between the snapshots
};

/// By plane, then uplink, over all peers. If no path names a spine, slots stand in for uplinks.
using UplinkGrid = std::map<std::uint32_t, std::map<std::uint32_t, UplinkActivity>>;
UplinkGrid uplink_activity(const Snapshot& before, const Snapshot& after, const std::string& dev);

/// Prometheus's text format. Documentation/monitoring.md lists the metrics.
std::string to_prometheus(const Snapshot& snapshot);

} // namespace mrc
