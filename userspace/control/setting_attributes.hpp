// SPDX-License-Identifier: GPL-2.0
// Which netlink attribute carries each of a device's settings.
#pragma once

#include <mrc/objects.hpp>
#include <mrc_netlink.h>

#include <array>

namespace mrc::netlink {

struct SettingAttribute {
    mrc_attribute type;
    std::optional<std::uint32_t> Settings::*member;
};

constexpr auto setting_attributes = std::to_array<SettingAttribute>({
    {MRC_A_DEV_UDP_PORT, &Settings::udp_port},
    {MRC_A_DEV_BURST, &Settings::burst},
    {MRC_A_DEV_PATHS, &Settings::paths},
    {MRC_A_DEV_BASE_RTT_US, &Settings::base_rtt_us},
    {MRC_A_DEV_DSCP_DATA, &Settings::dscp_data},
    {MRC_A_DEV_DSCP_RESEND, &Settings::dscp_resend},
    {MRC_A_DEV_DSCP_CONTROL, &Settings::dscp_control},
    {MRC_A_DEV_DSCP_TRIMMED, &Settings::dscp_trimmed},
    {MRC_A_DEV_DSCP_TRIMMED_LAST_HOP, &Settings::dscp_trimmed_last_hop},
    {MRC_A_DEV_TIMESTAMPS, &Settings::timestamps},
    {MRC_A_DEV_QUICK_ADAPT, &Settings::quick_adapt},
    {MRC_A_DEV_LINE_RATE_MBPS, &Settings::line_rate_mbps},
    {MRC_A_DEV_TARGET_DELAY_US, &Settings::target_delay_us},
    {MRC_A_DEV_MAX_WINDOW, &Settings::max_window},
    {MRC_A_DEV_FAIR_INCREASE, &Settings::fair_increase},
    {MRC_A_DEV_ETA, &Settings::eta},
    {MRC_A_DEV_ADJUST_BYTES, &Settings::adjust_bytes},
    {MRC_A_DEV_ADJUST_PERIOD_US, &Settings::adjust_period_us},
    {MRC_A_DEV_FAST_SCALE, &Settings::fast_scale},
    {MRC_A_DEV_GAMMA, &Settings::gamma},
    {MRC_A_DEV_MIN_DECREASE_FACTOR, &Settings::min_decrease_factor},
    {MRC_A_DEV_ADAPT_GATE, &Settings::adapt_gate},
    {MRC_A_DEV_ADAPT_DELAY_US, &Settings::adapt_delay_us},
});

} // namespace mrc::netlink
