// SPDX-License-Identifier: GPL-2.0
// What the module holds, as plain values. `dev` is always the name of the mrc netdev.
#pragma once

#include <mrc/address.hpp>
#include <mrc/cpus.hpp>
#include <mrc/path_template.hpp>

#include <vector>

namespace mrc {

struct Counter {
    std::string name;
    std::uint64_t value = 0;
};

/// In the kernel's order.
using Counters = std::vector<Counter>;

/// 0 if the module has no such counter.
std::uint64_t value_of(const Counters& counters, std::string_view name);

/// Whether a device's counter is of arriving packets that the module discarded.
bool counts_drops(const Counter& counter);

struct RttHistogram {
    /// Bucket i counts the round trips up to bound_ns(i) that no earlier bucket does.
    std::vector<std::uint64_t> buckets;
    std::uint64_t sum_ns = 0;

    static std::uint64_t bound_ns(std::size_t bucket);
    [[nodiscard]] std::uint64_t count() const;
    /// The bound of the bucket that holds this quantile, from 0 to 1. Empty without samples.
    [[nodiscard]] std::optional<std::uint64_t> quantile_ns(double quantile) const;
    RttHistogram& operator+=(const RttHistogram& other);
};

/// In a request, an empty member keeps its present or default value. The kernel checks the ranges.
struct Settings {
    std::optional<std::uint32_t> udp_port{};
    std::optional<std::uint32_t> burst{};       ///< packets that share a path and a GSO buffer
    std::optional<std::uint32_t> paths{};       ///< to each peer
    std::optional<std::uint32_t> base_rtt_us{}; ///< the idle round trip; 0 to measure it
    std::optional<std::uint32_t> dscp_data{};
    std::optional<std::uint32_t> dscp_resend{};
    std::optional<std::uint32_t> dscp_control{};
    std::optional<std::uint32_t> dscp_trimmed{}; ///< what a switch writes when it trims
    std::optional<std::uint32_t> dscp_trimmed_last_hop{};
    std::optional<std::uint32_t> timestamps{};  ///< 0 or 1
    std::optional<std::uint32_t> quick_adapt{}; ///< 0 or 1

    // The parameters of congestion control. In each, 0 means automatic.
    std::optional<std::uint32_t> line_rate_mbps{};
    std::optional<std::uint32_t> target_delay_us{};
    std::optional<std::uint32_t> max_window{}; ///< bytes, as are the next three
    std::optional<std::uint32_t> fair_increase{};
    std::optional<std::uint32_t> eta{};
    std::optional<std::uint32_t> adjust_bytes{};
    std::optional<std::uint32_t> adjust_period_us{};
    std::optional<std::uint32_t> fast_scale{}; ///< thousandths, as are the next two
    std::optional<std::uint32_t> gamma{};
    std::optional<std::uint32_t> min_decrease_factor{};
    std::optional<std::uint32_t> adapt_gate{};
    std::optional<std::uint32_t> adapt_delay_us{};

    std::optional<std::uint32_t> equal_turns{}; ///< 0 or 1
    std::optional<std::uint32_t> pin_classes{}; ///< 0 or 1
    std::optional<std::uint32_t> control_pkey{};

    bool operator==(const Settings&) const = default;
};

struct Device {
    std::string dev;
    std::optional<std::string> rdma_name; ///< empty while there is no RDMA device
    bool up = false;
    std::uint32_t planes = 0;
    std::uint32_t planes_up = 0;
    std::uint32_t mtu = 0;        ///< bytes, for plain IP
    std::uint32_t rdma_mtu = 0;   ///< bytes of payload in a packet
    std::uint32_t speed_mbps = 0; ///< the sum over the planes
    Settings settings;
    Counters counters;
    bool mac_derived = false; ///< making it anew would give it the same MAC address

    // The latest node that did something differently in the last ten minutes, and its value.
    std::optional<Address> roce_peer{}; ///< it sent plain RoCE
    std::optional<Address> udp_port_peer{};
    std::optional<std::uint32_t> peer_udp_port{};
    std::optional<Address> rdma_mtu_peer{};
    std::optional<std::uint32_t> peer_rdma_mtu{};

    /// In a pod, where `dev` is a macvlan or ipvlan link: the device beneath it.
    std::optional<std::string> host_dev{};
    bool rdma_elsewhere = false; ///< the RDMA device is another network namespace's alone
};

enum class PlaneState : std::uint8_t { up, down, drained, removed };

struct Plane {
    std::string dev;
    std::uint32_t index = 0;
    std::string port;
    std::optional<Address> via;
    PlaneState state = PlaneState::down;
    bool drained = false; ///< the operator's wish, whatever the state of the port
    std::uint32_t mtu = 0;
    std::uint32_t speed_mbps = 0; ///< 0 if unknown
    Counters counters;
    std::uint64_t state_age_ms = 0;
    RttHistogram rtt{};
    std::optional<CpuSet> cpus{}; ///< that may build its frames; empty with an older module
    bool cpus_chosen = false;     ///< by the operator
    bool missing = false;         ///< its port does not exist at present, and so it is down
};

struct Route {
    std::string dev;
    Prefix prefix;
    PathTemplate srv6;
    std::uint32_t uplinks = 1;
    std::optional<PathTemplate> srh{}; ///< further uSIDs, in the one entry of an SRH
    bool roce = false; ///< its peers speak plain RoCE v2, and the templates are empty

    bool operator==(const Route&) const = default;
};

/// `spare` occurs only in events.
enum class PathState : std::uint8_t { good, suspect, bad, down, denied, skipped, spare };

struct Path {
    std::string dev;
    std::optional<Address> local;
    Address peer;
    std::uint32_t plane = 0;
    std::uint32_t slot = 0;    ///< its number within the plane
    std::uint32_t entropy = 0; ///< flow label bits 15..0, then the UDP source port
    std::optional<Ipv6> srv6;  ///< the outer destination; empty if not encapsulated
    PathState state = PathState::down;
    std::optional<std::uint64_t> rtt_ns;   ///< the latest sample; empty until there is one
    std::uint64_t losses = 0;              ///< data packets
    std::uint64_t sent = 0;                ///< data packets
    std::optional<std::uint32_t> uplink{}; ///< empty if the route names no spine
    std::uint64_t state_age_ms = 0;
    bool mtu_hole = false;                  ///< small probes pass, and full-size ones do not
    std::optional<Ipv6> srh{};              ///< the SRH's entry, if there is one
    std::optional<std::uint64_t> profile{}; ///< the EV profile, unless it is the device's own path
    /// What its plane delivers to the peer, if for its speed that is far less than another does.
    std::optional<std::uint32_t> slow_mbps{};
    bool unresolved = false; ///< it does not work, and its next hop's link address is unknown
    bool unanswered = false; ///< its peer has been probed, and has never answered
    bool on_link = false;    ///< its peer is a plain RoCE host with no router in between
};

/// Chooses the paths that agree with every member that is given.
struct PathSelector {
    std::optional<Prefix> peer{};
    std::optional<std::uint32_t> plane{};
    std::optional<std::uint32_t> uplink{};
    std::optional<std::uint32_t> slot{};

    [[nodiscard]] bool matches(const Path& path) const;
    bool operator==(const PathSelector&) const = default;
};

/// Keeps all traffic off some paths, to present and future peers.
struct Denial {
    std::string dev;
    PathSelector paths;

    bool operator==(const Denial&) const = default;
};

/// Numbered as in libibverbs.
enum class QpType : std::uint8_t { gsi = 1, rc, uc, ud };
enum class QpState : std::uint8_t { reset, init, rtr, rts, sqd, sqe, error };

enum class QpErrorCause : std::uint8_t {
    request = 1,
    no_plane,
    all_denied,
    node_silent,
    qp_silent,
    data_lost,
    refused_access,
    refused_request,
    receive,
    cq_overflow,
    protocol,
};

struct QpError {
    QpErrorCause cause = QpErrorCause::request;
    std::uint8_t status = 0;   ///< an ibv_wc_status; 0 if no send request is to blame
    std::uint32_t wait_ms = 0; ///< without progress, if the retries ran out
};

/// One sentence: what happened, and where to look.
std::string explain(const QpError& error);

/// The members from `local` to `rtt_ns` are empty until the queue pair is connected.
struct QueuePair {
    std::string dev;
    std::uint32_t number = 0;
    QpType type = QpType::rc;
    QpState state = QpState::reset;
    std::optional<Address> local;
    std::optional<Address> peer;
    std::optional<std::uint32_t> peer_number;
    std::optional<std::uint32_t> path_mtu;
    std::optional<std::uint32_t> window_bytes;
    std::optional<std::uint32_t> in_flight_bytes;
    std::optional<std::uint64_t> rtt_ns;
    Counters counters;
    std::optional<std::uint32_t> pid{};   ///< of its creator, if the reader's namespace has that
    std::optional<std::string> process{}; ///< empty for the kernel's own
    std::optional<QpError> error{};       ///< the latest, even if it has been reset since
};

/// One lower-case word; "unknown" for a value that a newer module has added.
std::string to_string(PlaneState state);
std::string to_string(PathState state);
std::string to_string(QpType type);
std::string to_string(QpState state);
std::string to_string(QpErrorCause cause);

/// As `mrcctl path deny` takes it.
std::string to_string(const PathSelector& paths);

} // namespace mrc
