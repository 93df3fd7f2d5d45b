// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc/address.hpp>

namespace mrc {

/// The outer IPv6 destinations of a route's paths: `base`, with the plane's index, the uplink and
/// the low bits of the peer's address written into the bits of their masks.
struct PathTemplate {
    Ipv6 base{};
    Ipv6 plane_mask{};
    Ipv6 uplink_mask{};
    Ipv6 host_mask{};

    /// From an IPv6 address in which the letters p, u and h stand for hex digits of the fields.
    static PathTemplate parse(std::string_view text);
    /// The outer destination of one path.
    [[nodiscard]] Ipv6 fill(std::uint32_t plane, std::uint32_t uplink, const Address& peer) const;
    /// Throws InvalidInput, as the module would refuse, unless it can hold these numbers.
    void check(std::uint32_t highest_plane, std::uint32_t uplinks) const;
    bool operator==(const PathTemplate&) const = default;
};

/// Whether letters can express a mask: each of its hex digits is 0 or f.
bool is_whole_digits(const Ipv6& mask);

/// The form that parse() reads. It leaves out a field whose mask is not whole digits.
std::string to_string(const PathTemplate& paths);

} // namespace mrc
