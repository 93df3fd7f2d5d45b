// SPDX-License-Identifier: GPL-2.0
// Addresses as a 32-bit block followed by six 16-bit uSIDs.
#pragma once

#include <mrc/address.hpp>

#include <initializer_list>

namespace mrc::usid {

constexpr std::size_t block_bytes = 4;
constexpr std::size_t max_count = 6;

inline std::uint16_t at(const Ipv6& address, std::size_t position)
{
    const std::size_t offset = block_bytes + 2 * position;
    return static_cast<std::uint16_t>(address.at(offset) << 8 | address.at(offset + 1));
}

/// The block of `like`, then these.
inline Ipv6 join(const Ipv6& like, std::initializer_list<std::uint32_t> usids)
{
    Ipv6 address{like[0], like[1], like[2], like[3]};
    std::size_t offset = block_bytes;
    for (const std::uint32_t value : usids) {
        address.at(offset++) = static_cast<std::uint8_t>(value >> 8);
        address.at(offset++) = static_cast<std::uint8_t>(value);
    }
    return address;
}

} // namespace mrc::usid
