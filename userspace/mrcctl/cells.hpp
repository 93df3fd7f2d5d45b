// SPDX-License-Identifier: GPL-2.0
// How values look in a table.
#pragma once

#include "text/units.hpp"

#include <mrc/objects.hpp>

namespace mrcctl {

constexpr const char* absent = "-";

template <typename T>
std::string cell(const std::optional<T>& value)
{
    using mrc::to_string;
    using std::to_string;
    return value ? to_string(*value) : absent;
}

inline std::string speed_cell(std::uint32_t speed_mbps)
{
    return speed_mbps != 0 ? mrc::text::format_speed(speed_mbps) : absent;
}

inline std::string rtt_cell(std::optional<std::uint64_t> rtt_ns)
{
    return rtt_ns ? mrc::text::format_time_ns(*rtt_ns) : absent;
}

/// A drained plane whose port is down must not look as if it would carry data once mended.
inline std::string state_cell(const mrc::Plane& plane)
{
    const bool hidden = plane.drained && plane.state != mrc::PlaneState::drained;
    return (plane.missing ? "missing" : to_string(plane.state)) + (hidden ? ",drained" : "");
}

/// A process chooses its own name, which must not reach a terminal as a control sequence.
inline std::string printable(std::string text)
{
    for (char& c : text)
        if (static_cast<unsigned char>(c) < ' ' || c == '\x7f')
            c = '?';
    return text;
}

} // namespace mrcctl
