// SPDX-License-Identifier: GPL-2.0
// One table for each object that the module lists. Netlink, JSON and text all walk it.
//
// for_each_field(object, field) calls field(value, Field) for each row, in the order of the JSON.
// A row's value is a member, a constant, or a function that works it out.
#pragma once

#include "settings.hpp"

#include <mrc/events.hpp>

#include <concepts>

namespace mrc {

enum class Presence : std::uint8_t {
    required, ///< unless the member is a std::optional, or a list
    if_sent,  ///< without the attribute, the member keeps its default
    flag,     ///< the attribute is empty, and means true
};

/// The netlink attribute that carries a field, or the first if it takes several in a row.
struct Carrier {
    Carrier(mrc_attribute attribute = MRC_A_UNSPEC, Presence when = Presence::required)
        : type(attribute), presence(when)
    {
    }

    mrc_attribute type;
    Presence presence;
};

/// How a column shows a number.
enum class Unit : std::uint8_t { plain, hexadecimal, speed_mbps, rtt_ns, age_ms };

/// A field is absent from JSON, netlink or text if the member for that is empty.
struct Field {
    std::string_view key{};
    Carrier carrier{};
    std::string_view heading{};
    Unit unit = Unit::plain;
};

/// One table serves an object that is being filled in, and a const one that is being shown.
template <typename T, typename Object>
concept Is = std::same_as<std::remove_const_t<T>, Object>;

void for_each_field(Is<Settings> auto& settings, auto field)
{
    for (const Setting& setting : all_settings())
        field(settings.*setting.member, {setting.json_key(), setting.attribute, setting.heading});
}

void for_each_field(Is<CcConfig> auto& config, auto field)
{
    for (const Setting& setting : profile_settings())
        field(config.*setting.in_profile, {setting.profile_json_key()});
}

void for_each_field(Is<Device> auto& device, auto field)
{
    field(device.dev, {"dev", MRC_A_DEV_NAME, "DEV"});
    field(device.rdma_name, {"rdma_name", MRC_A_DEV_RDMA_NAME, "RDMA"});
    field(device.up, {.carrier = MRC_A_DEV_UP});
    field([&] { return device.up ? "up" : "down"; }, {"state", {}, "STATE"});
    field(device.planes, {"planes", MRC_A_DEV_PLANES});
    field(device.planes_up, {"planes_up", MRC_A_DEV_PLANES_UP});
    field(device.speed_mbps, {"speed_mbps", MRC_A_SPEED_MBPS, "SPEED", Unit::speed_mbps});
    field(device.mtu, {"mtu", MRC_A_MTU, "MTU"});
    field(device.rdma_mtu, {"rdma_mtu", MRC_A_DEV_RDMA_MTU, "RDMA-MTU"});
    for_each_field(device.settings, field);
    field(device.mac_derived, {.carrier = {MRC_A_DEV_MAC_DERIVED, Presence::flag}});
    field(device.roce_peer, {.carrier = MRC_A_DEV_ROCE_PEER});
    field(device.udp_port_peer, {.carrier = MRC_A_DEV_UDP_PORT_PEER});
    field(device.peer_udp_port, {.carrier = MRC_A_DEV_PEER_UDP_PORT});
    field(device.rdma_mtu_peer, {.carrier = MRC_A_DEV_RDMA_MTU_PEER});
    field(device.peer_rdma_mtu, {.carrier = MRC_A_DEV_PEER_RDMA_MTU});
    field(device.host_dev, {"host_dev", MRC_A_DEV_HOST_NAME});
    field(device.rdma_elsewhere, {.carrier = {MRC_A_DEV_RDMA_ELSEWHERE, Presence::flag}});
    field(device.counters, {"counters", MRC_A_COUNTER});
}

void for_each_field(Is<Plane> auto& plane, auto field)
{
    field(plane.dev, {"dev", MRC_A_DEV_NAME, "DEV"});
    field(plane.index, {"index", MRC_A_PLANE_INDEX, "PLANE"});
    field(plane.port, {"port", MRC_A_PORT_NAME, "PORT"});
    field(plane.state, {"state", MRC_A_PLANE_STATE});
    field(plane.drained, {"drained", MRC_A_PLANE_DRAINED});
    field(plane.speed_mbps, {"speed_mbps", MRC_A_SPEED_MBPS, "SPEED", Unit::speed_mbps});
    field(plane.mtu, {"mtu", MRC_A_MTU, "MTU"});
    field(plane.via, {"via", MRC_A_PLANE_VIA, "VIA"});
    field(plane.cpus, {"cpus", MRC_A_PLANE_CPUS});
    field(plane.cpus_chosen, {"cpus_chosen", {MRC_A_PLANE_CPUS_CHOSEN, Presence::flag}});
    field(plane.missing, {"missing", {MRC_A_PLANE_MISSING, Presence::flag}});
    field(plane.state_age_ms, {"state_age_ms", {MRC_A_STATE_AGE_MS, Presence::if_sent}});
    field(plane.counters, {"counters", MRC_A_COUNTER});
    field(plane.rtt.buckets, {.carrier = MRC_A_RTT_BUCKETS});
    field(plane.rtt.sum_ns, {.carrier = {MRC_A_RTT_SUM_NS, Presence::if_sent}});
}

void for_each_field(Is<Route> auto& route, auto field)
{
    field(route.dev, {"dev", MRC_A_DEV_NAME, "DEV"});
    field(route.prefix, {"prefix", MRC_A_ROUTE_PREFIX, "PREFIX"});
    field(route.srv6, {"srv6", MRC_A_ROUTE_BASE});
    field(route.uplinks, {"uplinks", {MRC_A_ROUTE_UPLINKS, Presence::if_sent}, "UPLINKS"});
    field(route.srv6.base, {"base"});
    field(route.srv6.plane_mask, {"plane_mask"});
    field(route.srv6.uplink_mask, {"uplink_mask"});
    field(route.srv6.host_mask, {"host_mask"});
    field(route.srh, {"srh", MRC_A_ROUTE_SRH_BASE});
    field(route.roce, {"roce", {MRC_A_ROUTE_ROCE, Presence::flag}});
}

void for_each_field(Is<Path> auto& path, auto field)
{
    using enum Presence;
    field(path.dev, {"dev", MRC_A_DEV_NAME, "DEV"});
    field(path.local, {"local", MRC_A_LOCAL_ADDRESS});
    field(path.peer, {"peer", MRC_A_PEER_ADDRESS, "PEER"});
    field(path.plane, {"plane", MRC_A_PLANE_INDEX, "PLANE"});
    field(path.slot, {"slot", MRC_A_PATH_SLOT, "SLOT"});
    field(path.entropy, {"entropy", MRC_A_PATH_ENTROPY, "ENTROPY", Unit::hexadecimal});
    field(path.srv6, {"srv6", MRC_A_PATH_SRV6});
    field(path.state, {"state", MRC_A_PATH_STATE, "STATE"});
    field(path.rtt_ns, {"rtt_ns", MRC_A_RTT_NS, "RTT", Unit::rtt_ns});
    field(path.losses, {"losses", MRC_A_PATH_LOSSES, "LOSSES"});
    field(path.sent, {"sent", {MRC_A_PATH_SENT, if_sent}, "SENT"});
    field(path.uplink, {"uplink", MRC_A_PATH_UPLINK, "UPLINK"});
    field(path.state_age_ms, {"state_age_ms", {MRC_A_STATE_AGE_MS, if_sent}, "FOR", Unit::age_ms});
    field(path.mtu_hole, {"mtu_hole", {MRC_A_PATH_MTU_HOLE, flag}});
    field(path.srh, {"srh", MRC_A_PATH_SRH});
    field(path.profile, {"profile", MRC_A_PROFILE_ID});
    field(path.slow_mbps, {"slow_mbps", MRC_A_PATH_SLOW_MBPS});
    field(path.on_link, {.carrier = {MRC_A_PATH_ON_LINK, flag}});
    field(path.unresolved, {"unresolved", {MRC_A_PATH_UNRESOLVED, flag}});
    field(path.unanswered, {"unanswered", {MRC_A_PATH_UNANSWERED, flag}});
}

/// The keys are also its keywords in commands and files.
void for_each_field(Is<PathSelector> auto& paths, auto field)
{
    field(paths.peer, {"peer", MRC_A_ROUTE_PREFIX});
    field(paths.plane, {"plane", MRC_A_PLANE_INDEX});
    field(paths.uplink, {"uplink", MRC_A_PATH_UPLINK});
    field(paths.slot, {"slot", MRC_A_PATH_SLOT});
}

void for_each_field(Is<Denial> auto& denial, auto field)
{
    field(denial.dev, {"dev", MRC_A_DEV_NAME, "DEV"});
    for_each_field(denial.paths, field);
    field(denial.paths, {.heading = "DENIED"});
}

void for_each_field(Is<QpError> auto& error, auto field)
{
    field(error.cause, {"cause", MRC_A_QP_ERROR});
    field(error.status, {"status", MRC_A_QP_ERROR_STATUS});
    field(error.wait_ms, {"wait_ms", MRC_A_QP_ERROR_WAIT_MS});
    field([&] { return explain(error); }, {"text"});
}

void for_each_field(Is<QueuePair> auto& qp, auto field)
{
    field(qp.dev, {"dev", MRC_A_DEV_NAME, "DEV"});
    field(qp.number, {"qpn", MRC_A_QP_NUMBER, "QPN"});
    field(qp.type, {"type", MRC_A_QP_TYPE, "TYPE"});
    field(qp.state, {"state", MRC_A_QP_STATE, "STATE"});
    field(qp.local, {"local", MRC_A_LOCAL_ADDRESS});
    field(qp.peer, {"peer", MRC_A_PEER_ADDRESS, "PEER"});
    field(qp.peer_number, {"peer_qpn", MRC_A_QP_PEER_NUMBER, "PEER-QPN"});
    field(qp.path_mtu, {"path_mtu", MRC_A_QP_PATH_MTU, "MTU"});
    field(qp.window_bytes, {"window_bytes", MRC_A_QP_WINDOW, "WINDOW"});
    field(qp.in_flight_bytes, {"in_flight_bytes", MRC_A_QP_IN_FLIGHT, "IN-FLIGHT"});
    field(qp.rtt_ns, {"rtt_ns", MRC_A_RTT_NS, "RTT", Unit::rtt_ns});
    field(qp.pid, {"pid", MRC_A_QP_PID});
    field(qp.process, {"process", MRC_A_QP_PROCESS});
    field(qp.error, {"error", MRC_A_QP_ERROR});
    field(qp.counters, {"counters", MRC_A_COUNTER});
    field([&] { return value_of(qp.counters, "resent"); }, {.heading = "RESENT"});
}

void for_each_field(Is<Ev> auto& ev, auto field)
{
    field(ev.value, {"value", {}, "VALUE"});
    field(ev.port, {"port", {}, "PORT"});
    field(ev.state, {"state", {}, "STATE"});
}

void for_each_field(Is<EvField> auto& part, auto field)
{
    field(part.width, {"width"});
    field(part.initial, {"initial"});
    field(part.mask, {"mask"});
    field(part.least, {"least"});
    field(part.most, {"most"});
}

/// The names of the states whose event_bit() is set.
std::vector<std::string> reported_states(std::uint32_t events);

void for_each_field(Is<Profile> auto& profile, auto field)
{
    auto& settings = profile.settings;
    field(profile.dev, {"dev", MRC_A_DEV_NAME, "DEV"});
    field(profile.key.kind, {"kind", MRC_A_PROFILE_KIND, "KIND"});
    field(profile.key.id, {"id", MRC_A_PROFILE_ID, "ID"});
    field(settings.state, {"state", MRC_A_PROFILE_STATE, "STATE"});
    field(settings.mode, {"mode", MRC_A_PROFILE_MODE, "MODE"});
    field(profile.users, {"users", {MRC_A_PROFILE_USERS, Presence::if_sent}, "USERS"});
    field(settings.widths, {"widths", MRC_A_PROFILE_WIDTHS});
    field(settings.cc, {"cc", MRC_A_PROFILE_CC});
    field(settings.format_id, {"format", MRC_A_PROFILE_FORMAT_ID});
    field(settings.count, {"count", MRC_A_PROFILE_EV_COUNT});
    field(settings.min_active, {"min_active", MRC_A_PROFILE_MIN_ACTIVE});
    field(settings.events, {.carrier = MRC_A_PROFILE_EVENTS});
    field([&] { return reported_states(settings.events.value_or(0)); }, {"events"});
    field(settings.fields, {.carrier = MRC_A_PROFILE_FIELDS});
    field([&] { return settings.fields.value_or(std::vector<EvField>{}); }, {"fields"});
    field(profile.evs, {"evs", MRC_A_PROFILE_EVS});
}

void for_each_field(Is<UnknownEvent> auto&, auto field)
{
    field("unknown", {"kind"});
}

void for_each_field(Is<PathEvent> auto& path, auto field)
{
    field("path", {"kind"});
    field(path.state, {"state", MRC_A_PATH_STATE});
    field(path.peer, {"peer", MRC_A_PEER_ADDRESS});
    field(path.plane, {"plane", MRC_A_PLANE_INDEX});
    field(path.slot, {"slot", MRC_A_PATH_SLOT});
    field(path.uplink, {"uplink", MRC_A_PATH_UPLINK});
    field(path.srv6, {"srv6", MRC_A_PATH_SRV6});
}

void for_each_field(Is<PlaneEvent> auto& plane, auto field)
{
    field("plane", {"kind"});
    field(plane.state, {"state", MRC_A_PLANE_STATE});
    field(plane.plane, {"plane", MRC_A_PLANE_INDEX});
    field(plane.port, {"port", MRC_A_PORT_NAME});
}

void for_each_field(Is<QpEvent> auto& qp, auto field)
{
    field("qp", {"kind"});
    field(qp.number, {"qpn", MRC_A_QP_NUMBER});
    field(qp.peer, {"peer", MRC_A_PEER_ADDRESS});
    field(qp.peer_number, {"peer_qpn", MRC_A_QP_PEER_NUMBER});
    field(qp.pid, {"pid", MRC_A_QP_PID});
    field(qp.process, {"process", MRC_A_QP_PROCESS});
    field(qp.error, {"error", MRC_A_QP_ERROR});
}

void for_each_field(Is<EvEvent> auto& event, auto field)
{
    field("ev", {"kind"});
    field(event.profile, {"profile", MRC_A_PROFILE_ID});
    field(event.number, {.carrier = MRC_A_EVENT_EV_NUMBER});
    field(event.ev, {.carrier = MRC_A_EV});
    for_each_field(event.ev, field);
}

void for_each_field(Is<Event> auto& event, auto field)
{
    field(event.dev, {"dev", MRC_A_DEV_NAME});
    field(event.number, {"number", MRC_A_EVENT_NUMBER});
    field(event.time_ns, {.carrier = MRC_A_EVENT_TIME_NS});
    field([&] { return event.time_ns / 1000; }, {"time_us"});
    field(event.missed, {"missed"});
    field([&] { return describe(event); }, {"text"});
    field(event.subject, {.carrier = MRC_A_EVENT_KIND});
    std::visit([&](auto& subject) { for_each_field(subject, field); }, event.subject);
}

/// The value of a row, whichever way the row gives it.
template <typename Row>
decltype(auto) evaluate(const Row& row)
{
    if constexpr (std::invocable<Row>)
        return row();
    else
        return row;
}

} // namespace mrc
