// SPDX-License-Identifier: GPL-2.0
#include "syntax.hpp"

#include "settings.hpp"
#include "units.hpp"

#include <fmt/core.h>

namespace mrcctl {
namespace {

void apply_mask(mrc::Ipv6& from_letters, const std::optional<mrc::Ipv6>& given,
                std::string_view field)
{
    if (!given)
        return;
    if (from_letters != mrc::Ipv6{})
        throw mrc::InvalidInput(fmt::format(
            "give either {}-mask or '{}' digits in the template, not both", field, field.front()));
    from_letters = *given;
}

} // namespace

mrc::Settings read_settings(Arguments& arguments)
{
    mrc::Settings settings;
    std::vector<Keyword> keywords;
    for (const Setting& setting : all_settings())
        keywords.push_back(keyword(setting.name, settings.*setting.member, setting.notation.parse));
    arguments.read_keywords(keywords);
    return settings;
}

mrc::PlaneOptions read_plane_options(Arguments& arguments)
{
    mrc::PlaneOptions options;
    arguments.read_keywords({
        keyword("index", options.index, parse_number),
        keyword("via", options.via, mrc::Address::parse),
    });
    return options;
}

mrc::Route read_route(Arguments& arguments)
{
    mrc::Route route;
    route.dev = arguments.next("the device");
    route.prefix = mrc::Prefix::parse(arguments.next("the prefix"));

    std::optional<mrc::PathTemplate> srv6;
    std::optional<mrc::Ipv6> plane_mask;
    std::optional<mrc::Ipv6> uplink_mask;
    std::optional<mrc::Ipv6> host_mask;
    arguments.read_keywords({
        keyword("srv6", srv6, mrc::PathTemplate::parse),
        keyword("srh", route.srh, mrc::PathTemplate::parse),
        keyword("uplinks", route.uplinks, parse_number),
        keyword("plane-mask", plane_mask, mrc::parse_ipv6),
        keyword("uplink-mask", uplink_mask, mrc::parse_ipv6),
        keyword("host-mask", host_mask, mrc::parse_ipv6),
    });
    if (!srv6)
        throw mrc::InvalidInput("missing 'srv6 TEMPLATE'");

    route.srv6 = *srv6;
    apply_mask(route.srv6.plane_mask, plane_mask, "plane");
    apply_mask(route.srv6.uplink_mask, uplink_mask, "uplink");
    apply_mask(route.srv6.host_mask, host_mask, "host");
    return route;
}

mrc::DeviceFilter read_device_filter(Arguments& arguments)
{
    auto dev = arguments.next_if_any();
    arguments.expect_end();
    return dev;
}

} // namespace mrcctl
