// SPDX-License-Identifier: GPL-2.0
#include <mrc/activity.hpp>

#include <fmt/core.h>

namespace mrc {
namespace {

constexpr double ns_per_second = 1e9;
constexpr std::uint64_t bytes_per_megabit = 125000;

/// An interface's name can hold a quote, and need not be UTF-8.
std::string label(std::string_view name, std::string_view value)
{
    std::string escaped;
    for (const char c : value) {
        if (c == '"' || c == '\\')
            escaped += '\\';
        escaped += c >= ' ' && c <= '~' ? c : '?';
    }
    return fmt::format("{}=\"{}\"", name, escaped);
}

/// Collects samples in any order, since the format wants each metric's together.
class Exposition {
public:
    void gauge(const std::string& name, std::string_view help, const std::string& labels,
               std::uint64_t value)
    {
        family(name, "gauge", help) += fmt::format("mrc_{}{{{}}} {}\n", name, labels, value);
    }

    void counter(const std::string& name, std::string_view help, const std::string& labels,
                 std::uint64_t value)
    {
        family(name + "_total", "counter", help) +=
            fmt::format("mrc_{}_total{{{}}} {}\n", name, labels, value);
    }

    void histogram(const std::string& name, std::string_view help, const std::string& labels,
                   const RttHistogram& rtt)
    {
        std::string& text = family(name, "histogram", help);
        std::uint64_t seen = 0;
        for (std::size_t bucket = 0; bucket < rtt.buckets.size(); ++bucket)
            text += fmt::format("mrc_{}_bucket{{{},le=\"{}\"}} {}\n", name, labels,
                                static_cast<double>(RttHistogram::bound_ns(bucket)) / ns_per_second,
                                seen += rtt.buckets[bucket]);
        text += fmt::format("mrc_{0}_bucket{{{1},le=\"+Inf\"}} {2}\nmrc_{0}_sum{{{1}}} {3}\n"
                            "mrc_{0}_count{{{1}}} {2}\n",
                            name, labels, seen, static_cast<double>(rtt.sum_ns) / ns_per_second);
    }

    [[nodiscard]] std::string text() const
    {
        std::string all;
        for (const auto& [name, samples] : families_)
            all += samples;
        return all;
    }

private:
    std::string& family(const std::string& name, std::string_view type, std::string_view help)
    {
        std::string& text = families_[name];
        if (text.empty())
            text = fmt::format("# HELP mrc_{0} {1}\n# TYPE mrc_{0} {2}\n", name, help, type);
        return text;
    }

    std::map<std::string, std::string> families_;
};

void add_device(Exposition& out, const Device& device, const Snapshot& snapshot)
{
    const std::string labels = label("dev", device.dev);
    out.gauge("device_up", "Whether the netdev is up, and has its RDMA device and a plane in use.",
              labels, device.up && device.rdma_name && device.planes_up != 0);
    for (const Counter& counter : device.counters) {
        if (counts_drops(counter))
            out.counter("dropped_packets", "Arriving packets that the module discarded.",
                        labels + "," + label("reason", counter.name.substr(3)), counter.value);
        else
            out.counter(counter.name, fmt::format("The device's counter {}.", counter.name), labels,
                        counter.value);
    }

    std::uint64_t denials = 0;
    for (const Denial& denial : snapshot.denials)
        denials += denial.dev == device.dev;
    out.gauge("denials", "Rules that keep traffic off some paths.", labels, denials);

    std::uint64_t unreachable = 0;
    const auto peers = summarize_peers(snapshot, device.dev);
    for (const PeerSummary& peer : peers)
        unreachable += peer.paths.good == 0;
    out.gauge("peers", "Peers in use.", labels, peers.size());
    out.gauge("peers_unreachable", "Peers with no good path.", labels, unreachable);

    std::map<QpState, std::uint64_t> qps{{QpState::rts, 0}, {QpState::error, 0}};
    for (const QueuePair& qp : snapshot.queue_pairs)
        if (qp.dev == device.dev)
            ++qps[qp.state];
    for (const auto& [state, count] : qps)
        out.gauge("queue_pairs", "Queue pairs by state.",
                  labels + "," + label("state", to_string(state)), count);
}

void add_plane(Exposition& out, const Plane& plane, const Snapshot& snapshot)
{
    const std::string labels = fmt::format("{},plane=\"{}\",{}", label("dev", plane.dev),
                                           plane.index, label("port", plane.port));
    out.gauge("plane_up", "Whether the port is up with a carrier.", labels,
              plane.state != PlaneState::down);
    out.gauge("plane_drained", "Whether the operator has drained the plane.", labels,
              plane.drained);
    out.gauge("plane_speed_bytes", "The port's speed in bytes a second; 0 if unknown.", labels,
              plane.speed_mbps * bytes_per_megabit);
    for (const Counter& counter : plane.counters)
        out.counter("plane_" + counter.name, fmt::format("The plane's counter {}.", counter.name),
                    labels, counter.value);
    out.histogram("plane_rtt_seconds", "Round trips of data sent on the plane.", labels, plane.rtt);

    std::map<PathState, std::uint64_t> paths;
    for (const PathState state : {PathState::good, PathState::suspect, PathState::bad,
                                  PathState::down, PathState::denied, PathState::skipped})
        paths[state] = 0;
    for (const Path& path : snapshot.paths)
        if (path.plane == plane.index && path.dev == plane.dev)
            ++paths[path.state];
    for (const auto& [state, count] : paths)
        out.gauge("paths", "Paths to all peers, by state.",
                  labels + "," + label("state", to_string(state)), count);
}

} // namespace

std::string to_prometheus(const Snapshot& snapshot)
{
    Exposition out;
    for (const Device& device : snapshot.devices)
        add_device(out, device, snapshot);
    for (const Plane& plane : snapshot.planes)
        add_plane(out, plane, snapshot);
    return out.text();
}

} // namespace mrc
