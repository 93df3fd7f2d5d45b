// SPDX-License-Identifier: GPL-2.0
#include "settings.hpp"

#include "units.hpp"

#include <mrc/error.hpp>

#include <fmt/core.h>

namespace mrcctl {
namespace {

using mrc::Settings;

std::string format_number(std::uint32_t number)
{
    return std::to_string(number);
}

std::uint32_t parse_on_off(std::string_view text)
{
    if (text != "on" && text != "off")
        throw mrc::InvalidInput(fmt::format("'{}' is neither 'on' nor 'off'", text));
    return text == "on" ? 1 : 0;
}

std::string format_on_off(std::uint32_t value)
{
    return value != 0 ? "on" : "off";
}

template <auto parse>
std::uint32_t parse_or_auto(std::string_view text)
{
    if (text == "auto")
        return 0;
    const std::uint32_t value = parse(text);
    if (value == 0)
        throw mrc::InvalidInput("it cannot be zero: say 'auto' to leave it to the module");
    return value;
}

template <auto format>
std::string format_or_auto(std::uint32_t value)
{
    return value == 0 ? "auto" : format(value);
}

template <auto parse, auto format>
constexpr Notation or_auto{parse_or_auto<parse>, format_or_auto<format>};

constexpr Notation number{parse_number, format_number};
constexpr Notation on_off{parse_on_off, format_on_off};
constexpr Notation auto_number = or_auto<parse_number, format_number>;
constexpr Notation auto_time = or_auto<parse_time_us, format_time_us>;
constexpr Notation auto_speed = or_auto<parse_speed, format_speed>;
constexpr Notation auto_fraction = or_auto<parse_thousandths, format_thousandths>;

} // namespace

const std::vector<Setting>& all_settings()
{
    static const std::vector<Setting> all{
        {"udp-port", "udp_port", &Settings::udp_port, number},
        {"burst", "burst", &Settings::burst, number},
        {"paths", "paths", &Settings::paths, number},
        {"base-rtt", "base_rtt_us", &Settings::base_rtt_us, auto_time},
        {"dscp-data", "dscp_data", &Settings::dscp_data, number},
        {"dscp-resend", "dscp_resend", &Settings::dscp_resend, number},
        {"dscp-control", "dscp_control", &Settings::dscp_control, number},
        {"dscp-trimmed", "dscp_trimmed", &Settings::dscp_trimmed, number, 49},
        {"dscp-trimmed-last-hop", "dscp_trimmed_last_hop", &Settings::dscp_trimmed_last_hop, number,
         50},
        {"timestamps", "timestamps", &Settings::timestamps, on_off, 0},
        {"quick-adapt", "quick_adapt", &Settings::quick_adapt, on_off, 1},
        {"line-rate", "line_rate_mbps", &Settings::line_rate_mbps, auto_speed, 0},
        {"target-delay", "target_delay_us", &Settings::target_delay_us, auto_time, 0},
        {"max-window", "max_window", &Settings::max_window, auto_number, 0},
        {"fair-increase", "fair_increase", &Settings::fair_increase, auto_number, 0},
        {"eta", "eta", &Settings::eta, auto_number, 0},
        {"adjust-bytes", "adjust_bytes", &Settings::adjust_bytes, auto_number, 0},
        {"adjust-period", "adjust_period_us", &Settings::adjust_period_us, auto_time, 0},
        {"fast-scale", "fast_scale_permille", &Settings::fast_scale, auto_fraction, 0},
        {"gamma", "gamma_permille", &Settings::gamma, auto_fraction, 0},
        {"min-decrease-factor", "min_decrease_factor_permille", &Settings::min_decrease_factor,
         auto_fraction, 0},
        {"adapt-gate", "adapt_gate", &Settings::adapt_gate, auto_number, 0},
        {"adapt-delay", "adapt_delay_us", &Settings::adapt_delay_us, auto_time, 0},
    };
    return all;
}

} // namespace mrcctl
