// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace mrc {

/// An IPv6 address, or a mask over one, in network order.
using Ipv6 = std::array<std::uint8_t, 16>;

std::optional<Ipv6> try_parse_ipv6(std::string_view text);
Ipv6 parse_ipv6(std::string_view text);
std::string to_string(const Ipv6& address);

/// An IPv4 or IPv6 address.
class Address {
public:
    /// The unspecified IPv6 address.
    Address() = default;
    /// From 4 or 16 bytes in network order.
    explicit Address(std::span<const std::uint8_t> bytes);
    static Address parse(std::string_view text);
    /// The reverse of as_ipv6().
    static Address from_ipv6(const Ipv6& address);

    [[nodiscard]] std::span<const std::uint8_t> bytes() const { return {bytes_.data(), size_}; }
    [[nodiscard]] bool is_ipv4() const { return size_ != sizeof(Ipv6); }
    /// An IPv4 address is mapped, as in a GID.
    [[nodiscard]] Ipv6 as_ipv6() const;
    auto operator<=>(const Address&) const = default;

private:
    Ipv6 bytes_{};
    std::size_t size_ = sizeof(Ipv6);
};

struct Prefix {
    Address address;
    std::uint8_t length = 0; ///< bits

    /// From ADDRESS/LENGTH. A bare address is a prefix of full length.
    static Prefix parse(std::string_view text);
    /// Of that address and no other.
    static Prefix only(const Address& address);
    /// With the bits beyond the length cleared.
    [[nodiscard]] Prefix network() const;
    [[nodiscard]] bool contains(const Address& other) const;
    auto operator<=>(const Prefix&) const = default;
};

std::string to_string(const Address& address);
std::string to_string(const Prefix& prefix);

} // namespace mrc
