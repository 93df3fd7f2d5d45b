// SPDX-License-Identifier: GPL-2.0
#include "text_view.hpp"

#include "cells.hpp"
#include "netlink/fields.hpp"
#include "text/profiles.hpp"
#include "text/settings.hpp"
#include "text/syntax.hpp"

#include <fmt/core.h>

#include <ctime>

namespace mrcctl {
namespace {

using mrc::to_string;
using std::to_string;

using namespace mrc::text;

std::string number_cell(std::uint64_t number, mrc::Unit unit)
{
    switch (unit) {
    case mrc::Unit::hexadecimal:
        return fmt::format("{:#010x}", number);
    case mrc::Unit::speed_mbps:
        return speed_cell(static_cast<std::uint32_t>(number));
    case mrc::Unit::rtt_ns:
        return format_time_ns(number);
    case mrc::Unit::age_ms:
        return format_age(number);
    default:
        return to_string(number);
    }
}

template <typename T>
std::string field_cell(const T& value, mrc::Unit unit)
{
    if constexpr (std::is_convertible_v<T, std::string>)
        return value;
    else if constexpr (std::is_integral_v<T>)
        return number_cell(value, unit);
    else if constexpr (requires { value.has_value(); })
        return value ? field_cell(*value, unit) : absent;
    else if constexpr (requires { to_string(value); })
        return to_string(value);
    else
        throw std::logic_error("a field with a heading has no words");
}

/// By default it shows the field that has this heading in the object's table.
template <typename Object>
struct Column {
    Column(const char* name, std::string (*composed)(const Object&) = nullptr)
        : heading(name), compose(composed)
    {
    }

    std::string_view heading;
    std::string (*compose)(const Object&);
};

template <typename Object>
Table listing(const std::vector<Object>& objects,
              std::initializer_list<Column<std::type_identity_t<Object>>> columns)
{
    Table::Cells headings;
    for (const Column<Object>& column : columns)
        headings.emplace_back(column.heading);
    Table table(headings);
    for (const Object& object : objects) {
        std::map<std::string_view, std::string> fields;
        mrc::for_each_field(object, [&](const auto& row, const mrc::Field& field) {
            if (!field.heading.empty())
                fields[field.heading] = field_cell(mrc::evaluate(row), field.unit);
        });
        Table::Cells cells;
        for (const auto& [heading, compose] : columns)
            cells.push_back(compose ? compose(object) : fields.at(heading));
        if constexpr (requires { object.counters; })
            table.add(cells, object.counters);
        else
            table.add(cells);
        if constexpr (requires { object.error; })
            table.annotate(object.error ? "last error: " + mrc::explain(*object.error) : "");
    }
    return table;
}

std::string planes_cell(const mrc::Device& device)
{
    return fmt::format("{}/{}", device.planes_up, device.planes);
}

std::string base_rtt_cell(const mrc::Device& device)
{
    const std::uint32_t time_us = device.settings.base_rtt_us.value_or(0);
    return time_us != 0 ? format_time_us(time_us) : "auto";
}

/// As the last column, it is followed by the changed settings that have none.
std::string dscp_cell(const mrc::Device& device)
{
    const mrc::Settings& settings = device.settings;
    mrc::Settings changed;
    for (const mrc::Setting& setting : mrc::all_settings())
        if (setting.heading.empty() && settings.*setting.member != setting.initial)
            changed.*setting.member = settings.*setting.member;
    return fmt::format("{}/{}/{}{}", cell(settings.dscp_data), cell(settings.dscp_resend),
                       cell(settings.dscp_control), settings_words(changed));
}

std::string cpus_cell(const mrc::Plane& plane)
{
    return cell(plane.cpus) + (plane.cpus && !plane.cpus_chosen ? " (auto)" : "");
}

std::string srv6_cell(const mrc::Path& path)
{
    return cell(path.srv6) + (path.srh ? "," + to_string(*path.srh) : "");
}

std::string path_state_cell(const mrc::Path& path)
{
    return to_string(path.state) + (path.mtu_hole ? ",mtu-hole" : "") +
           (path.profile ? ",profile-" + to_string(*path.profile) : "");
}

std::string details_cell(const mrc::Profile& profile)
{
    const std::string details = detail_words(profile.settings);
    return details.empty() ? absent : details;
}

std::string process_cell(const mrc::QueuePair& qp)
{
    return printable(qp.process.value_or("kernel") + (qp.pid ? fmt::format("[{}]", *qp.pid) : ""));
}

} // namespace

std::string time_cell(std::uint64_t time_ns)
{
    const auto seconds = static_cast<std::time_t>(time_ns / 1'000'000'000);
    std::tm parts{};
    std::array<char, sizeof("2000-01-01 00:00:00")> text{};
    std::strftime(text.data(), text.size(), "%F %T", localtime_r(&seconds, &parts));
    return fmt::format("{}.{:03}", text.data(), time_ns / 1'000'000 % 1000);
}

Table to_table(const std::vector<mrc::Device>& devices)
{
    return listing(devices, {"DEV",
                             "RDMA",
                             "STATE",
                             {"PLANES", planes_cell},
                             "SPEED",
                             "MTU",
                             "RDMA-MTU",
                             "UDP-PORT",
                             "BURST",
                             "PATHS",
                             {"BASE-RTT", base_rtt_cell},
                             {"DSCP", dscp_cell}});
}

Table to_table(const std::vector<mrc::Plane>& planes)
{
    return listing(planes, {"DEV",
                            "PLANE",
                            "PORT",
                            {"STATE", state_cell},
                            "SPEED",
                            "MTU",
                            "VIA",
                            {"CPUS", cpus_cell}});
}

Table to_table(const std::vector<mrc::Route>& routes)
{
    return listing(routes, {"DEV", "PREFIX", "UPLINKS", {"SRV6", template_words}});
}

Table to_table(const std::vector<mrc::Path>& paths)
{
    return listing(paths, {"DEV",
                           "PEER",
                           "PLANE",
                           "SLOT",
                           "ENTROPY",
                           {"SRV6", srv6_cell},
                           {"STATE", path_state_cell},
                           "FOR",
                           "RTT",
                           "SENT",
                           "LOSSES"});
}

Table preview_table(const std::vector<mrc::Path>& paths)
{
    return listing(paths,
                   {"DEV", "PLANE", "SLOT", "UPLINK", "ENTROPY", {"SRV6", srv6_cell}, "STATE"});
}

Table to_table(const std::vector<mrc::Denial>& denials)
{
    return listing(denials, {"DEV", "DENIED"});
}

Table to_table(const std::vector<mrc::Profile>& profiles)
{
    return listing(profiles,
                   {"DEV", "KIND", "ID", "STATE", "MODE", "USERS", {"SETTINGS", details_cell}});
}

Table to_table(const std::vector<mrc::Ev>& evs)
{
    return listing(evs, {"PORT", "STATE", "VALUE"});
}

Table to_table(const std::vector<mrc::QueuePair>& queue_pairs)
{
    return listing(queue_pairs, {"DEV",
                                 "QPN",
                                 "TYPE",
                                 "STATE",
                                 "PEER",
                                 "PEER-QPN",
                                 "MTU",
                                 "WINDOW",
                                 "IN-FLIGHT",
                                 "RTT",
                                 "RESENT",
                                 {"PROCESS", process_cell}});
}

std::string to_lines(const std::vector<mrc::Event>& events)
{
    std::string text;
    for (const mrc::Event& event : events) {
        const std::string start = fmt::format("{} {} ", time_cell(event.time_ns), event.dev);
        if (event.missed != 0)
            text += start + "missed " + count_of(event.missed, "event") + '\n';
        text += printable(start + mrc::describe(event)) + '\n';
    }
    return text;
}

} // namespace mrcctl
