// SPDX-License-Identifier: GPL-2.0
#include "settings.hpp"

#include <mrc/error.hpp>

namespace mrc::text {
namespace {

std::uint32_t parse_time_or_auto(std::string_view text)
{
    if (text == "auto")
        return 0;
    const std::uint32_t time_us = parse_time_us(text);
    if (time_us == 0)
        throw InvalidInput("it cannot be zero: say 'auto' to have it measured");
    return time_us;
}

std::string format_time_or_auto(std::uint32_t time_us)
{
    return time_us == 0 ? "auto" : format_time_us(time_us);
}

} // namespace

const std::vector<Setting>& all_settings()
{
    static const std::vector<Setting> all{
        {"udp-port", &Settings::udp_port, 1, 65535},
        {"burst", &Settings::burst, 1, 16},
        {"paths", &Settings::paths, 1, 256},
        {"base-rtt", &Settings::base_rtt_us, 0, 1000000, parse_time_or_auto, format_time_or_auto},
        {"dscp-data", &Settings::dscp_data, 0, 63},
        {"dscp-resend", &Settings::dscp_resend, 0, 63},
        {"dscp-control", &Settings::dscp_control, 0, 63},
    };
    return all;
}

} // namespace mrc::text
