// SPDX-License-Identifier: GPL-2.0
// What the module holds, as plain values. `dev` is always the name of the mrc netdev.
#pragma once

#include <mrc/address.hpp>
#include <mrc/path_template.hpp>

#include <vector>

namespace mrc {

struct Counter {
    std::string name;
    std::uint64_t value = 0;
};

/// In the kernel's order.
using Counters = std::vector<Counter>;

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
};

enum class PlaneState : std::uint8_t { up, down, drained };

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
};

struct Route {
    std::string dev;
    Prefix prefix;
    PathTemplate srv6;
    std::uint32_t uplinks = 1;
    std::optional<PathTemplate> srh{}; ///< further uSIDs, in the one entry of an SRH
};

enum class PathState : std::uint8_t { good, suspect, bad, down, denied, skipped };

struct Path {
    std::string dev;
    std::optional<Address> local;
    Address peer;
    std::uint32_t plane = 0;
    std::uint32_t slot = 0;    ///< its number within the plane
    std::uint32_t entropy = 0; ///< flow label bits 15..0, then the UDP source port
    std::optional<Ipv6> srv6;  ///< the outer destination; empty if not encapsulated
    PathState state = PathState::down;
    std::optional<std::uint64_t> rtt_ns; ///< empty until measured
    std::uint64_t losses = 0;            ///< data packets
    std::optional<Ipv6> srh{};           ///< the SRH's entry, if there is one
};

/// Numbered as in libibverbs.
enum class QpType : std::uint8_t { gsi = 1, rc, uc, ud };
enum class QpState : std::uint8_t { reset, init, rtr, rts, sqd, sqe, error };

/// The optional members are empty until the queue pair is connected.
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
};

/// One lower-case word; "unknown" for a value that a newer module has added.
std::string to_string(PlaneState state);
std::string to_string(PathState state);
std::string to_string(QpType type);
std::string to_string(QpState state);

} // namespace mrc
