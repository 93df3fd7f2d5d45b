// SPDX-License-Identifier: GPL-2.0
#include "syntax.hpp"

#include "choose.hpp"
#include "netlink/fields.hpp"
#include "settings.hpp"
#include "units.hpp"

#include <fmt/core.h>

#include <cctype>
#include <sstream>

namespace mrc::text {
namespace {

std::string mask_words(std::string_view keyword, const Ipv6& mask)
{
    return is_whole_digits(mask) ? "" : fmt::format(" {} {}", keyword, to_string(mask));
}

void apply_mask(Ipv6& from_letters, const std::optional<Ipv6>& given, std::string_view field)
{
    if (!given)
        return;
    if (from_letters != Ipv6{})
        throw InvalidInput(fmt::format(
            "give either {}-mask or '{}' digits in the template, not both", field, field.front()));
    from_letters = *given;
}

} // namespace

Settings read_settings(Arguments& arguments)
{
    Settings settings;
    std::vector<Keyword> keywords;
    for (const Setting& setting : all_settings())
        keywords.push_back(
            keyword(setting.name, settings.*setting.member,
                    [&setting](const std::string& word) { return parse_setting(setting, word); }));
    arguments.read_keywords(keywords);
    check_settings(settings);
    return settings;
}

Prefix parse_node_address(const std::string& word)
{
    if (word.find('/') == std::string::npos)
        throw InvalidInput(fmt::format("'{}' needs a prefix length that covers the peers", word));
    return Prefix::parse(word);
}

std::vector<std::string> split_list(const std::string& word)
{
    std::vector<std::string> parts;
    std::istringstream stream(word);
    for (std::string part; std::getline(stream, part, ',');)
        if (!part.empty())
            parts.push_back(part);
    return parts;
}

Keyword cpus_keyword(std::optional<CpuSet>& cpus)
{
    return keyword("cpus", cpus, [](const std::string& word) {
        return same_word(word, "auto") ? std::nullopt : std::optional(CpuSet::parse(word));
    });
}

Keyword via_keyword(std::optional<Address>& via, const std::string& port)
{
    return keyword("via", via, [port](const std::string& word) {
        const auto percent = word.find('%');
        if (percent != std::string::npos && word.substr(percent + 1) != port)
            throw InvalidInput(fmt::format("'{}' is not on this plane's port, {}", word, port));
        return Address::parse(word.substr(0, percent));
    });
}

PlaneOptions read_plane_options(Arguments& arguments, const std::string& port)
{
    PlaneOptions options;
    arguments.read_keywords({
        keyword("index", options.index, parse_number),
        via_keyword(options.via, port),
        cpus_keyword(options.cpus),
    });
    return options;
}

Route read_route(Arguments& arguments)
{
    Route route;
    route.dev = arguments.next("the device");
    const std::string prefix = arguments.next("the prefix");
    route.prefix = Prefix::parse(prefix);

    std::optional<PathTemplate> srv6;
    std::optional<std::uint32_t> uplinks;
    std::optional<Ipv6> plane_mask;
    std::optional<Ipv6> uplink_mask;
    std::optional<Ipv6> host_mask;
    const std::vector<Keyword> keywords{
        keyword("srv6", srv6, PathTemplate::parse),
        keyword("srh", route.srh, PathTemplate::parse),
        keyword("uplinks", uplinks, parse_number),
        keyword("plane-mask", plane_mask, parse_ipv6),
        keyword("uplink-mask", uplink_mask, parse_ipv6),
        keyword("host-mask", host_mask, parse_ipv6),
    };
    if (arguments.take("roce")) {
        arguments.expect_end();
        route.roce = true;
        return route;
    }
    arguments.read_keywords(keywords);
    if (!srv6)
        throw InvalidInput("missing 'srv6 TEMPLATE', or 'roce'");

    route.srv6 = *srv6;
    apply_mask(route.srv6.plane_mask, plane_mask, "plane");
    apply_mask(route.srv6.uplink_mask, uplink_mask, "uplink");
    apply_mask(route.srv6.host_mask, host_mask, "host");
    route.uplinks = uplinks.value_or(1);
    if (prefix.find('/') == std::string::npos)
        arguments.warn(fmt::format("{} has no prefix length, so the route serves only that one "
                                   "address: add /{} if that is meant",
                                   prefix, route.prefix.length));
    if (!uplinks && (route.srv6.uplink_mask != Ipv6{} ||
                     route.srh.value_or(PathTemplate{}).uplink_mask != Ipv6{}))
        arguments.warn("the template has an uplink field but 'uplinks N' is missing, so every path "
                       "takes uplink 0");
    return route;
}

std::vector<Keyword> selector_keywords(PathSelector& paths)
{
    std::vector<Keyword> keywords;
    for_each_field(paths, [&]<typename T>(std::optional<T>& member, const Field& field) {
        if constexpr (std::is_same_v<T, Prefix>)
            keywords.push_back(keyword(field.key, member, Prefix::parse));
        else
            keywords.push_back(keyword(field.key, member, parse_number));
    });
    return keywords;
}

Denial read_denial(Arguments& arguments)
{
    Denial denial{arguments.next("the device"), {}};
    arguments.read_keywords(selector_keywords(denial.paths));
    if (denial.paths == PathSelector{})
        throw InvalidInput("missing which paths: give peer, plane, uplink or slot");
    return denial;
}

std::string template_words(const Route& route)
{
    const PathTemplate& srv6 = route.srv6;
    if (route.roce)
        return "roce";
    return to_string(srv6) + mask_words("plane-mask", srv6.plane_mask) +
           mask_words("uplink-mask", srv6.uplink_mask) + mask_words("host-mask", srv6.host_mask) +
           (route.srh ? " srh " + to_string(*route.srh) : "");
}

std::string plane_words(const std::string& port, const PlaneOptions& options)
{
    return port + (options.index ? fmt::format(" index {}", *options.index) : "") +
           (options.via ? " via " + to_string(*options.via) : "") +
           (options.cpus ? " cpus " + to_string(*options.cpus) : "");
}

std::string cpus_command(const std::string& dev, const std::string& port,
                         const std::optional<CpuSet>& cpus)
{
    return fmt::format("mrcctl plane set {} {} cpus {}", shell_word(dev), shell_word(port),
                       cpus ? to_string(*cpus) : "auto");
}

std::string shell_word(const std::string& word)
{
    bool plain = !word.empty();
    std::string quoted = "'";
    for (const char c : word) {
        plain &= std::isalnum(static_cast<unsigned char>(c)) ||
                 std::string_view("-_./").find(c) != std::string_view::npos;
        quoted += c == '\'' ? R"('\'')" : std::string(1, c);
    }
    return plain ? word : quoted + "'";
}

std::string route_words(const Route& route)
{
    if (route.roce)
        return to_string(route.prefix) + " roce";
    return fmt::format("{} srv6 {} uplinks {}", to_string(route.prefix), template_words(route),
                       route.uplinks);
}

DeviceFilter read_device_filter(Arguments& arguments, const std::vector<Keyword>& keywords)
{
    auto dev = arguments.next_unless(keywords);
    arguments.read_keywords(keywords);
    return dev;
}

DeviceFilter read_device_filter(Arguments& arguments)
{
    auto dev = arguments.next_if_any();
    arguments.expect_end();
    return dev;
}

} // namespace mrc::text
