// SPDX-License-Identifier: GPL-2.0
#include "text_view.hpp"

#include "settings.hpp"
#include "units.hpp"

#include <fmt/core.h>

namespace mrcctl {
namespace {

using mrc::to_string;
using std::to_string;

constexpr const char* absent = "-";

template <typename T>
std::string cell(const std::optional<T>& value)
{
    return value ? to_string(*value) : absent;
}

std::string speed_cell(std::uint32_t speed_mbps)
{
    return speed_mbps != 0 ? format_speed(speed_mbps) : absent;
}

std::string rtt_cell(std::optional<std::uint64_t> rtt_ns)
{
    return rtt_ns ? format_time_ns(*rtt_ns) : absent;
}

std::string base_rtt_cell(const mrc::Settings& settings)
{
    const std::uint32_t time_us = settings.base_rtt_us.value_or(0);
    return time_us != 0 ? format_time_us(time_us) : "auto";
}

std::string dscp_cell(const mrc::Settings& settings)
{
    return fmt::format("{}/{}/{}", cell(settings.dscp_data), cell(settings.dscp_resend),
                       cell(settings.dscp_control));
}

/// What `dev set` would take for the settings that have no column, and have been changed.
std::string unusual_words(const mrc::Settings& settings)
{
    std::string words;
    for (const Setting& setting : all_settings()) {
        const auto& value = settings.*setting.member;
        if (setting.usual && value && value != setting.usual)
            words += fmt::format(" {} {}", setting.name, setting.notation.format(*value));
    }
    return words;
}

/// A drained plane whose port is down must not look as if it would carry data once mended.
std::string state_cell(const mrc::Plane& plane)
{
    const bool hidden = plane.drained && plane.state != mrc::PlaneState::drained;
    return to_string(plane.state) + (hidden ? ",drained" : "");
}

std::string mask_words(std::string_view keyword, const mrc::Ipv6& mask)
{
    return mrc::is_whole_digits(mask) ? "" : fmt::format(" {} {}", keyword, to_string(mask));
}

/// What `route add` takes after `srv6`.
std::string template_cell(const mrc::PathTemplate& srv6)
{
    return to_string(srv6) + mask_words("plane-mask", srv6.plane_mask) +
           mask_words("uplink-mask", srv6.uplink_mask) + mask_words("host-mask", srv6.host_mask);
}

} // namespace

Table to_table(const std::vector<mrc::Device>& devices)
{
    Table table({"DEV", "RDMA", "STATE", "PLANES", "SPEED", "MTU", "RDMA-MTU", "UDP-PORT", "BURST",
                 "PATHS", "BASE-RTT", "DSCP"});
    for (const mrc::Device& device : devices) {
        const mrc::Settings& settings = device.settings;
        table.add({device.dev, device.rdma_name.value_or(absent), device.up ? "up" : "down",
                   fmt::format("{}/{}", device.planes_up, device.planes),
                   speed_cell(device.speed_mbps), to_string(device.mtu), to_string(device.rdma_mtu),
                   cell(settings.udp_port), cell(settings.burst), cell(settings.paths),
                   base_rtt_cell(settings), dscp_cell(settings) + unusual_words(settings)},
                  device.counters);
    }
    return table;
}

Table to_table(const std::vector<mrc::Plane>& planes)
{
    Table table({"DEV", "PLANE", "PORT", "STATE", "SPEED", "MTU", "VIA"});
    for (const mrc::Plane& plane : planes)
        table.add({plane.dev, to_string(plane.index), plane.port, state_cell(plane),
                   speed_cell(plane.speed_mbps), to_string(plane.mtu), cell(plane.via)},
                  plane.counters);
    return table;
}

Table to_table(const std::vector<mrc::Route>& routes)
{
    Table table({"DEV", "PREFIX", "UPLINKS", "SRV6"});
    for (const mrc::Route& route : routes)
        table.add({route.dev, to_string(route.prefix), to_string(route.uplinks),
                   template_cell(route.srv6) + (route.srh ? " srh " + to_string(*route.srh) : "")});
    return table;
}

Table to_table(const std::vector<mrc::Path>& paths)
{
    Table table({"DEV", "PEER", "PLANE", "SLOT", "ENTROPY", "SRV6", "STATE", "RTT", "LOSSES"});
    for (const mrc::Path& path : paths)
        table.add({path.dev, to_string(path.peer), to_string(path.plane), to_string(path.slot),
                   fmt::format("{:#010x}", path.entropy),
                   cell(path.srv6) + (path.srh ? "," + to_string(*path.srh) : ""),
                   to_string(path.state), rtt_cell(path.rtt_ns), to_string(path.losses)});
    return table;
}

Table to_table(const std::vector<mrc::QueuePair>& queue_pairs)
{
    Table table(
        {"DEV", "QPN", "TYPE", "STATE", "PEER", "PEER-QPN", "MTU", "WINDOW", "IN-FLIGHT", "RTT"});
    for (const mrc::QueuePair& qp : queue_pairs)
        table.add({qp.dev, to_string(qp.number), to_string(qp.type), to_string(qp.state),
                   cell(qp.peer), cell(qp.peer_number), cell(qp.path_mtu), cell(qp.window_bytes),
                   cell(qp.in_flight_bytes), rtt_cell(qp.rtt_ns)},
                  qp.counters);
    return table;
}

} // namespace mrcctl
