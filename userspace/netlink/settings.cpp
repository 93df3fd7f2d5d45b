// SPDX-License-Identifier: GPL-2.0
#include "settings.hpp"

#include <algorithm>

namespace mrc {
namespace {

using enum Notation;

constexpr Range up_to(std::uint32_t most)
{
    return {0, most};
}

constexpr Range one_to(std::uint32_t most)
{
    return {1, most};
}

constexpr Range any;
constexpr Range dscps = up_to(63);
constexpr Range times = up_to(1'000'000);

// Files and JSON list them in this order, so a new one goes last.
constexpr auto table = std::to_array<Setting>({
    {"udp-port", MRC_A_DEV_UDP_PORT, &Settings::udp_port, number, one_to(65535), 4971,
     "The UDP destination port, which must be the same on every node", nullptr, "UDP-PORT"},
    {"burst", MRC_A_DEV_BURST, &Settings::burst, number, one_to(16), 8,
     "How many packets in a row share one path and one GSO buffer", nullptr, "BURST"},
    {"paths", MRC_A_DEV_PATHS, &Settings::paths, number, one_to(256), 128,
     "How many paths lead to each peer, over all the planes; at the default, a peer on the same "
     "links gets fewer",
     nullptr, "PATHS"},
    {"base-rtt", MRC_A_DEV_BASE_RTT_US, &Settings::base_rtt_us, time_us, times, 0,
     "The round trip of the idle fabric; with auto, the module measures it", &CcConfig::base_rtt_ns,
     "BASE-RTT"},
    {"dscp-data", MRC_A_DEV_DSCP_DATA, &Settings::dscp_data, dscp, dscps, 0,
     "The DSCP of data packets, and of path and reliability probes, unless a program asks for "
     "another",
     nullptr, "DSCP"},
    {"dscp-resend", MRC_A_DEV_DSCP_RESEND, &Settings::dscp_resend, dscp, dscps, 0,
     "The DSCP of resent packets, likewise", nullptr, "DSCP"},
    {"dscp-control", MRC_A_DEV_DSCP_CONTROL, &Settings::dscp_control, dscp, dscps, 48,
     "The DSCP of acknowledgements, answers to probes, and port status updates", nullptr, "DSCP"},
    {"dscp-trimmed", MRC_A_DEV_DSCP_TRIMMED, &Settings::dscp_trimmed, dscp, dscps, 49,
     "The DSCP that a switch writes when it trims a packet"},
    {"dscp-trimmed-last-hop", MRC_A_DEV_DSCP_TRIMMED_LAST_HOP, &Settings::dscp_trimmed_last_hop,
     dscp, dscps, 50, "The DSCP that the last switch writes when it trims a packet"},
    {"timestamps", MRC_A_DEV_TIMESTAMPS, &Settings::timestamps, on_off, up_to(1), 0,
     "Whether each request carries its send time, which takes 4 bytes"},
    {"quick-adapt", MRC_A_DEV_QUICK_ADAPT, &Settings::quick_adapt, on_off, up_to(1), 1,
     "Whether a heavy incast resets the congestion window at once", &CcConfig::no_quick_adapt},
    {"line-rate", MRC_A_DEV_LINE_RATE_MBPS, &Settings::line_rate_mbps, speed_mbps, any, 0,
     "The speed of all planes together, such as 400M or 800G"},
    {"target-delay", MRC_A_DEV_TARGET_DELAY_US, &Settings::target_delay_us, time_us, times, 0,
     "The time in queues that congestion control aims for", &CcConfig::target_delay_ns},
    {"max-window", MRC_A_DEV_MAX_WINDOW, &Settings::max_window, bytes, any, 0,
     "The largest congestion window. If set, it is the first too, up to 512 packets",
     &CcConfig::max_window},
    {"fair-increase", MRC_A_DEV_FAIR_INCREASE, &Settings::fair_increase, bytes, any, 0,
     "The window's growth in a round trip while a queue drains", &CcConfig::fair_increase},
    {"eta", MRC_A_DEV_ETA, &Settings::eta, bytes, any, 0,
     "The window's growth in each adjust-period, whatever the feedback", &CcConfig::eta},
    {"adjust-bytes", MRC_A_DEV_ADJUST_BYTES, &Settings::adjust_bytes, bytes, any, 0,
     "The window's growth is applied after this many bytes", &CcConfig::adjust_bytes},
    {"adjust-period", MRC_A_DEV_ADJUST_PERIOD_US, &Settings::adjust_period_us, time_us, times, 0,
     "The window's growth is applied after this long at the latest", &CcConfig::adjust_period_ns},
    {"fast-scale", MRC_A_DEV_FAST_SCALE, &Settings::fast_scale, thousandths, up_to(8000), 0,
     "The window's growth for each byte that is delivered with no queue", &CcConfig::fast_scale},
    {"gamma", MRC_A_DEV_GAMMA, &Settings::gamma, thousandths, up_to(1000), 0,
     "How strongly a delay above the target shrinks the window", &CcConfig::gamma},
    {"min-decrease-factor", MRC_A_DEV_MIN_DECREASE_FACTOR, &Settings::min_decrease_factor,
     thousandths, up_to(1000), 0, "The least share of the window that one decrease leaves",
     &CcConfig::min_decrease_factor},
    {"adapt-gate", MRC_A_DEV_ADAPT_GATE, &Settings::adapt_gate, shift, up_to(31), 0,
     "Quick-adapt acts only if less than max-window / 2^N was delivered", &CcConfig::adapt_gate},
    {"adapt-delay", MRC_A_DEV_ADAPT_DELAY_US, &Settings::adapt_delay_us, time_us, times, 0,
     "A delay of this length sets off quick-adapt, as a trimmed packet does",
     &CcConfig::adapt_delay_ns},
    {"equal-turns", MRC_A_DEV_EQUAL_TURNS, &Settings::equal_turns, on_off, up_to(1), 0,
     "Whether planes take equal turns however slow they are, which is for testing a fabric"},
    {"pin-classes", MRC_A_DEV_PIN_CLASSES, &Settings::pin_classes, on_off, up_to(1), 0,
     "Whether dscp-data and dscp-resend overrule the class that a program asks for"},
    {"control-pkey", MRC_A_DEV_CONTROL_PKEY, &Settings::control_pkey, number, one_to(0xffff),
     0xffff,
     "The P_Key of SACKs, NACKs, probes and endpoint operations, for NICs that want a special one"},
});

std::string with_underscores(std::string name)
{
    std::replace(name.begin(), name.end(), '-', '_');
    return name;
}

/// The units that end a setting's name in a device's JSON, and in a profile.
std::pair<const char*, const char*> suffixes_of(Notation notation)
{
    switch (notation) {
    case time_us:
        return {"_us", "-ns"};
    case speed_mbps:
        return {"_mbps", "-mbps"};
    case thousandths:
        return {"_permille", "-ppm"};
    default:
        return {"", ""};
    }
}

} // namespace

std::string Setting::json_key() const
{
    return with_underscores(std::string(name)) + suffixes_of(notation).first;
}

std::string Setting::profile_name() const
{
    return (notation == on_off ? "no-" : "") + std::string(name) + suffixes_of(notation).second;
}

std::string Setting::profile_json_key() const
{
    return with_underscores(profile_name());
}

std::span<const Setting> all_settings()
{
    return table;
}

const std::vector<Setting>& profile_settings()
{
    static const std::vector<Setting> shared = [] {
        std::vector<Setting> found(table.begin(), table.end());
        std::erase_if(found, [](const Setting& setting) { return !setting.in_profile; });
        const CcConfig layout;
        std::sort(found.begin(), found.end(), [&](const Setting& a, const Setting& b) {
            return &(layout.*a.in_profile) < &(layout.*b.in_profile);
        });
        return found;
    }();
    return shared;
}

} // namespace mrc
