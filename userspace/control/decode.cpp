// SPDX-License-Identifier: GPL-2.0
#include "decode.hpp"

#include "profile_attributes.hpp"
#include "setting_attributes.hpp"

#include <mrc_netlink.h>

namespace mrc::netlink {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

static_assert(PlaneState{MRC_PLANE_UP} == PlaneState::up);
static_assert(PlaneState{MRC_PLANE_DOWN} == PlaneState::down);
static_assert(PlaneState{MRC_PLANE_DRAINED} == PlaneState::drained);
static_assert(PathState{MRC_PATH_STATE_GOOD} == PathState::good);
static_assert(PathState{MRC_PATH_STATE_SUSPECT} == PathState::suspect);
static_assert(PathState{MRC_PATH_STATE_BAD} == PathState::bad);
static_assert(PathState{MRC_PATH_STATE_DOWN} == PathState::down);
static_assert(PathState{MRC_PATH_STATE_DENIED} == PathState::denied);
static_assert(PathState{MRC_PATH_STATE_SKIPPED} == PathState::skipped);
static_assert(PathState{MRC_PATH_STATE_SPARE} == PathState::spare);
static_assert(PlaneState{MRC_PLANE_REMOVED} == PlaneState::removed);
static_assert(QpErrorCause{MRC_QP_ERROR_REQUEST} == QpErrorCause::request);
static_assert(QpErrorCause{MRC_QP_ERROR_PROTOCOL} == QpErrorCause::protocol);

std::optional<Address> optional_address(const Attributes& message, int type)
{
    const auto bytes = message.find(type);
    return bytes ? std::optional(Address(*bytes)) : std::nullopt;
}

Counters decode_counters(const Attributes& message)
{
    Counters counters;
    for (const Attributes& nest : message.nests(MRC_A_COUNTER))
        counters.push_back(
            {nest.get<std::string>(MRC_A_COUNTER_NAME), nest.get<uint64_t>(MRC_A_COUNTER_VALUE)});
    return counters;
}

/// One that an older module lacks stays empty.
Settings decode_settings(const Attributes& message)
{
    Settings settings;
    for (const auto& [type, member] : setting_attributes)
        settings.*member = message.get_optional<uint32_t>(type);
    return settings;
}

/// The attributes of the masks follow that of the base.
PathTemplate decode_template(const Attributes& message, int base)
{
    return {
        .base = message.get<Ipv6>(base),
        .plane_mask = message.get_optional<Ipv6>(base + 1).value_or(Ipv6{}),
        .uplink_mask = message.get_optional<Ipv6>(base + 2).value_or(Ipv6{}),
        .host_mask = message.get_optional<Ipv6>(base + 3).value_or(Ipv6{}),
    };
}

uint64_t number_or_zero(const Attributes& message, int type)
{
    return message.get_optional<uint64_t>(type).value_or(0);
}

QpError decode_qp_error(const Attributes& message)
{
    return {
        .cause = message.get<QpErrorCause>(MRC_A_QP_ERROR),
        .status = message.get<uint8_t>(MRC_A_QP_ERROR_STATUS),
        .wait_ms = message.get<uint32_t>(MRC_A_QP_ERROR_WAIT_MS),
    };
}

PathEvent decode_path_event(const Attributes& message)
{
    return {
        .peer = Address(message.require(MRC_A_PEER_ADDRESS)),
        .plane = message.get<uint32_t>(MRC_A_PLANE_INDEX),
        .slot = message.get<uint32_t>(MRC_A_PATH_SLOT),
        .uplink = message.get_optional<uint32_t>(MRC_A_PATH_UPLINK),
        .srv6 = message.get_optional<Ipv6>(MRC_A_PATH_SRV6),
        .state = message.get<PathState>(MRC_A_PATH_STATE),
    };
}

PlaneEvent decode_plane_event(const Attributes& message)
{
    return {
        .plane = message.get<uint32_t>(MRC_A_PLANE_INDEX),
        .port = message.get<std::string>(MRC_A_PORT_NAME),
        .state = message.get<PlaneState>(MRC_A_PLANE_STATE),
    };
}

QpEvent decode_qp_event(const Attributes& message)
{
    return {
        .number = message.get<uint32_t>(MRC_A_QP_NUMBER),
        .peer = optional_address(message, MRC_A_PEER_ADDRESS),
        .peer_number = message.get_optional<uint32_t>(MRC_A_QP_PEER_NUMBER),
        .pid = message.get_optional<uint32_t>(MRC_A_QP_PID),
        .process = message.get_optional<std::string>(MRC_A_QP_PROCESS),
        .error = decode_qp_error(message),
    };
}

Event::Subject decode_subject(const Attributes& message)
{
    switch (message.get<uint8_t>(MRC_A_EVENT_KIND)) {
    case MRC_EVENT_PATH:
        return decode_path_event(message);
    case MRC_EVENT_PLANE:
        return decode_plane_event(message);
    case MRC_EVENT_QP:
        return decode_qp_event(message);
    case MRC_EVENT_EV:
        return EvEvent{message.get<uint64_t>(MRC_A_PROFILE_ID), decode_ev(message),
                       message.get<uint64_t>(MRC_A_EVENT_EV_NUMBER)};
    default:
        return UnknownEvent{};
    }
}

} // namespace

Device decode_device(const Attributes& message)
{
    return {
        .dev = message.get<std::string>(MRC_A_DEV_NAME),
        .rdma_name = message.get_optional<std::string>(MRC_A_DEV_RDMA_NAME),
        .up = message.get<uint8_t>(MRC_A_DEV_UP) != 0,
        .planes = message.get<uint32_t>(MRC_A_DEV_PLANES),
        .planes_up = message.get<uint32_t>(MRC_A_DEV_PLANES_UP),
        .mtu = message.get<uint32_t>(MRC_A_MTU),
        .rdma_mtu = message.get<uint32_t>(MRC_A_DEV_RDMA_MTU),
        .speed_mbps = message.get<uint32_t>(MRC_A_SPEED_MBPS),
        .settings = decode_settings(message),
        .counters = decode_counters(message),
    };
}

Plane decode_plane(const Attributes& message)
{
    return {
        .dev = message.get<std::string>(MRC_A_DEV_NAME),
        .index = message.get<uint32_t>(MRC_A_PLANE_INDEX),
        .port = message.get<std::string>(MRC_A_PORT_NAME),
        .via = optional_address(message, MRC_A_PLANE_VIA),
        .state = message.get<PlaneState>(MRC_A_PLANE_STATE),
        .drained = message.get<uint8_t>(MRC_A_PLANE_DRAINED) != 0,
        .mtu = message.get<uint32_t>(MRC_A_MTU),
        .speed_mbps = message.get<uint32_t>(MRC_A_SPEED_MBPS),
        .counters = decode_counters(message),
        .state_age_ms = number_or_zero(message, MRC_A_STATE_AGE_MS),
        .rtt = {message.get_array<uint64_t>(MRC_A_RTT_BUCKETS),
                number_or_zero(message, MRC_A_RTT_SUM_NS)},
    };
}

Route decode_route(const Attributes& message)
{
    return {
        .dev = message.get<std::string>(MRC_A_DEV_NAME),
        .prefix = {Address(message.require(MRC_A_ROUTE_PREFIX)),
                   message.get<uint8_t>(MRC_A_ROUTE_PREFIX_LEN)},
        .srv6 = decode_template(message, MRC_A_ROUTE_BASE),
        .uplinks = message.get_optional<uint32_t>(MRC_A_ROUTE_UPLINKS).value_or(1),
        .srh = message.find(MRC_A_ROUTE_SRH_BASE)
                   ? std::optional(decode_template(message, MRC_A_ROUTE_SRH_BASE))
                   : std::nullopt,
    };
}

Path decode_path(const Attributes& message)
{
    return {
        .dev = message.get<std::string>(MRC_A_DEV_NAME),
        .local = optional_address(message, MRC_A_LOCAL_ADDRESS),
        .peer = Address(message.require(MRC_A_PEER_ADDRESS)),
        .plane = message.get<uint32_t>(MRC_A_PLANE_INDEX),
        .slot = message.get<uint32_t>(MRC_A_PATH_SLOT),
        .entropy = message.get<uint32_t>(MRC_A_PATH_ENTROPY),
        .srv6 = message.get_optional<Ipv6>(MRC_A_PATH_SRV6),
        .state = message.get<PathState>(MRC_A_PATH_STATE),
        .rtt_ns = message.get_optional<uint64_t>(MRC_A_RTT_NS),
        .losses = message.get<uint64_t>(MRC_A_PATH_LOSSES),
        .sent = number_or_zero(message, MRC_A_PATH_SENT),
        .uplink = message.get_optional<uint32_t>(MRC_A_PATH_UPLINK),
        .state_age_ms = number_or_zero(message, MRC_A_STATE_AGE_MS),
        .mtu_hole = message.find(MRC_A_PATH_MTU_HOLE).has_value(),
        .srh = message.get_optional<Ipv6>(MRC_A_PATH_SRH),
        .profile = message.get_optional<uint64_t>(MRC_A_PROFILE_ID),
    };
}

QueuePair decode_queue_pair(const Attributes& message)
{
    return {
        .dev = message.get<std::string>(MRC_A_DEV_NAME),
        .number = message.get<uint32_t>(MRC_A_QP_NUMBER),
        .type = message.get<QpType>(MRC_A_QP_TYPE),
        .state = message.get<QpState>(MRC_A_QP_STATE),
        .local = optional_address(message, MRC_A_LOCAL_ADDRESS),
        .peer = optional_address(message, MRC_A_PEER_ADDRESS),
        .peer_number = message.get_optional<uint32_t>(MRC_A_QP_PEER_NUMBER),
        .path_mtu = message.get_optional<uint32_t>(MRC_A_QP_PATH_MTU),
        .window_bytes = message.get_optional<uint32_t>(MRC_A_QP_WINDOW),
        .in_flight_bytes = message.get_optional<uint32_t>(MRC_A_QP_IN_FLIGHT),
        .rtt_ns = message.get_optional<uint64_t>(MRC_A_RTT_NS),
        .counters = decode_counters(message),
        .pid = message.get_optional<uint32_t>(MRC_A_QP_PID),
        .process = message.get_optional<std::string>(MRC_A_QP_PROCESS),
        .error =
            message.find(MRC_A_QP_ERROR) ? std::optional(decode_qp_error(message)) : std::nullopt,
    };
}

Denial decode_denial(const Attributes& message)
{
    PathSelector paths{
        .plane = message.get_optional<uint32_t>(MRC_A_PLANE_INDEX),
        .uplink = message.get_optional<uint32_t>(MRC_A_PATH_UPLINK),
        .slot = message.get_optional<uint32_t>(MRC_A_PATH_SLOT),
    };
    if (const auto address = optional_address(message, MRC_A_ROUTE_PREFIX))
        paths.peer = Prefix{*address, message.get<uint8_t>(MRC_A_ROUTE_PREFIX_LEN)};
    return {message.get<std::string>(MRC_A_DEV_NAME), paths};
}

Event decode_event(const Attributes& message)
{
    return {
        .dev = message.get<std::string>(MRC_A_DEV_NAME),
        .number = message.get<uint64_t>(MRC_A_EVENT_NUMBER),
        .time_ns = message.get<uint64_t>(MRC_A_EVENT_TIME_NS),
        .subject = decode_subject(message),
    };
}

std::vector<ProbeOutcome> decode_probes(const Attributes& message)
{
    const auto rtts_ns = message.get_array<uint32_t>(MRC_A_PROBE_RTTS);
    auto sent_ns = message.get_array<uint64_t>(MRC_A_PROBE_SENT_NS);
    auto planes = message.get_array<uint8_t>(MRC_A_PROBE_PLANES);
    sent_ns.resize(rtts_ns.size());
    planes.resize(rtts_ns.size());

    std::vector<ProbeOutcome> outcomes;
    for (const uint32_t rtt_ns : rtts_ns) {
        outcomes.push_back({.sent = rtt_ns != MRC_PROBE_NOT_SENT,
                            .sent_ns = sent_ns[outcomes.size()],
                            .plane = planes[outcomes.size()]});
        if (rtt_ns != MRC_PROBE_NOT_SENT && rtt_ns != MRC_PROBE_LOST)
            outcomes.back().rtt_ns = rtt_ns;
    }
    return outcomes;
}

} // namespace mrc::netlink
