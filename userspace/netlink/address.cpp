// SPDX-License-Identifier: GPL-2.0
#include <mrc/address.hpp>
#include <mrc/error.hpp>

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace mrc {
namespace {

using Ipv4 = std::array<std::uint8_t, 4>;

template <typename Bytes>
std::optional<Bytes> try_parse(int family, std::string_view text)
{
    Bytes bytes{};
    if (text.find('\0') != std::string_view::npos ||
        inet_pton(family, std::string(text).c_str(), bytes.data()) != 1)
        return std::nullopt;
    return bytes;
}

} // namespace

std::optional<Ipv6> try_parse_ipv6(std::string_view text)
{
    return try_parse<Ipv6>(AF_INET6, text);
}

Ipv6 parse_ipv6(std::string_view text)
{
    if (const auto address = try_parse_ipv6(text))
        return *address;
    throw InvalidInput(fmt::format("'{}' is not written as an IPv6 address", text));
}

Address::Address(std::span<const std::uint8_t> bytes) : size_(bytes.size())
{
    if (size_ != sizeof(Ipv4) && size_ != sizeof(Ipv6))
        throw InvalidInput(fmt::format("an address has 4 or 16 bytes, not {}", size_));
    std::copy(bytes.begin(), bytes.end(), bytes_.begin());
}

Ipv6 Address::as_ipv6() const
{
    if (!is_ipv4())
        return bytes_;
    return {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, bytes_[0], bytes_[1], bytes_[2], bytes_[3]};
}

Address Address::from_ipv6(const Ipv6& address)
{
    const Address ipv4{std::span(address).last(4)};
    return ipv4.as_ipv6() == address ? ipv4 : Address(address);
}

Address Address::parse(std::string_view text)
{
    if (const auto ipv4 = try_parse<Ipv4>(AF_INET, text))
        return Address(*ipv4);
    if (const auto ipv6 = try_parse_ipv6(text))
        return Address(*ipv6);
    throw InvalidInput(fmt::format("'{}' is not an IPv4 or IPv6 address", text));
}

Prefix Prefix::only(const Address& address)
{
    return {address, static_cast<std::uint8_t>(8 * address.bytes().size())};
}

Prefix Prefix::parse(std::string_view text)
{
    const auto slash = text.find('/');
    const auto address = Address::parse(text.substr(0, slash));
    const std::uint8_t full_length = only(address).length;
    if (slash == std::string_view::npos)
        return {address, full_length};

    std::uint8_t length = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + slash + 1, end, length);
    if (error != std::errc{} || stop != end || length > full_length)
        throw InvalidInput(
            fmt::format("'{}' needs a prefix length from 0 to {}", text, full_length));
    return {address, length};
}

Prefix Prefix::network() const
{
    Ipv6 bytes{};
    const std::size_t size = address.bytes().size();
    for (std::size_t index = 0; index < size; ++index) {
        const int kept = std::clamp(length - 8 * static_cast<int>(index), 0, 8);
        bytes[index] = static_cast<std::uint8_t>(address.bytes()[index] & (0xff00 >> kept));
    }
    return {Address(std::span(bytes).first(size)), length};
}

bool Prefix::contains(const Address& other) const
{
    return Prefix{other, length}.network() == network();
}

std::string to_string(const Address& address)
{
    std::array<char, INET6_ADDRSTRLEN> text{};
    const int family = address.bytes().size() == sizeof(Ipv4) ? AF_INET : AF_INET6;
    inet_ntop(family, address.bytes().data(), text.data(), text.size());
    return text.data();
}

std::string to_string(const Ipv6& address)
{
    return to_string(Address(address));
}

std::string to_string(const Prefix& prefix)
{
    return fmt::format("{}/{}", to_string(prefix.address), prefix.length);
}

} // namespace mrc
