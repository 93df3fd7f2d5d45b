// SPDX-License-Identifier: GPL-2.0
#include <mrc/error.hpp>
#include <mrc/path_template.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <vector>

namespace mrc {
namespace {

struct Field {
    char letter;
    Ipv6 PathTemplate::*mask;
};

constexpr std::array<Field, 3> fields{{
    {'p', &PathTemplate::plane_mask},
    {'u', &PathTemplate::uplink_mask},
    {'h', &PathTemplate::host_mask},
}};

constexpr std::size_t digits_per_address = 32;
constexpr std::size_t digits_per_group = 4;

/// The template as an address, with f for the letter `filled`, if any, and 0 for the others.
Ipv6 fill_in(std::string_view text, std::optional<char> filled)
{
    std::string digits(text);
    for (char& digit : digits) {
        const int letter = std::tolower(static_cast<unsigned char>(digit));
        for (const Field& field : fields)
            if (letter == field.letter)
                digit = filled == field.letter ? 'f' : '0';
    }
    if (const auto address = try_parse_ipv6(digits))
        return *address;
    throw InvalidInput(fmt::format(
        "'{}' is not a template: an IPv6 address in which p, u and h may stand for digits", text));
}

unsigned digit_at(const Ipv6& address, std::size_t position)
{
    const unsigned byte = address[position / 2];
    return position % 2 == 0 ? byte >> 4 : byte & 0xf;
}

char symbol_at(const PathTemplate& paths, std::size_t position)
{
    for (const Field& field : fields)
        if (digit_at(paths.*field.mask, position) != 0 && is_whole_digits(paths.*field.mask))
            return field.letter;
    return "0123456789abcdef"[digit_at(paths.base, position)];
}

/// The eight groups, without leading zeros.
std::vector<std::string> groups_of(const PathTemplate& paths)
{
    std::vector<std::string> groups(digits_per_address / digits_per_group);
    for (std::size_t position = 0; position < digits_per_address; ++position) {
        std::string& group = groups[position / digits_per_group];
        if (group == "0")
            group.clear();
        group += symbol_at(paths, position);
    }
    return groups;
}

/// Joins groups as inet_ntop does: the first longest run of two or more zeros becomes "::".
std::string abbreviate(const std::vector<std::string>& groups)
{
    for (auto run = std::ssize(groups); run >= 2; --run) {
        const auto start = std::search_n(groups.begin(), groups.end(), run, "0");
        if (start != groups.end())
            return fmt::format("{}::{}", fmt::join(groups.begin(), start, ":"),
                               fmt::join(start + run, groups.end(), ":"));
    }
    return fmt::format("{}", fmt::join(groups, ":"));
}

constexpr std::size_t address_bits = 128;

/// Bit 0 is the last.
bool bit_at(std::span<const std::uint8_t> bytes, std::size_t bit)
{
    return bit / 8 < bytes.size() && (bytes[bytes.size() - 1 - bit / 8] >> bit % 8 & 1) != 0;
}

void set_bit(Ipv6& address, std::size_t bit)
{
    address[address.size() - 1 - bit / 8] |= static_cast<std::uint8_t>(1U << bit % 8);
}

/// Writes the number into each run of adjacent bits. Returns whether all of them hold it.
bool write_number(Ipv6& address, const Ipv6& mask, std::uint32_t number)
{
    bool fits = true;
    for (std::size_t bit = 0; bit < address_bits; ++bit) {
        if (!bit_at(mask, bit))
            continue;
        std::uint32_t rest = number;
        for (; bit_at(mask, bit); ++bit, rest >>= 1)
            if ((rest & 1) != 0)
                set_bit(address, bit);
        fits = fits && rest == 0;
    }
    return fits;
}

bool overlap(const Ipv6& one, const Ipv6& other)
{
    return !std::equal(one.begin(), one.end(), other.begin(),
                       [](unsigned a, unsigned b) { return (a & b) == 0; });
}

} // namespace

Ipv6 PathTemplate::fill(std::uint32_t plane, std::uint32_t uplink, const Address& peer) const
{
    Ipv6 address = base;
    write_number(address, plane_mask, plane);
    write_number(address, uplink_mask, uplink);
    for (std::size_t bit = 0, taken = 0; bit < address_bits; ++bit)
        if (bit_at(host_mask, bit) && bit_at(peer.bytes(), taken++))
            set_bit(address, bit);
    return address;
}

void PathTemplate::check(std::uint32_t highest_plane, std::uint32_t uplinks) const
{
    if (overlap(plane_mask, uplink_mask) || overlap(plane_mask, host_mask) ||
        overlap(uplink_mask, host_mask))
        throw InvalidInput("the template's plane, uplink and host masks overlap");
    if (overlap(base, plane_mask) || overlap(base, uplink_mask) || overlap(base, host_mask))
        throw InvalidInput("the template's base address has bits set inside a mask");
    Ipv6 scratch{};
    if (!write_number(scratch, uplink_mask, uplinks - 1) || (uplinks > 1 && uplink_mask == Ipv6{}))
        throw InvalidInput(fmt::format("the template's uplink field is too narrow for {} uplinks: "
                                       "give it more 'u' digits or a wider uplink-mask",
                                       uplinks));
    if (!write_number(scratch, plane_mask, highest_plane))
        throw InvalidInput(fmt::format("the template's plane field is too narrow for plane {}: "
                                       "give it a 'p' digit or a wider plane-mask",
                                       highest_plane));
}

PathTemplate PathTemplate::parse(std::string_view text)
{
    PathTemplate paths{.base = fill_in(text, std::nullopt)};
    for (const Field& field : fields) {
        const Ipv6 filled = fill_in(text, field.letter);
        std::transform(filled.begin(), filled.end(), paths.base.begin(),
                       (paths.*field.mask).begin(), std::bit_xor<std::uint8_t>());
    }
    return paths;
}

bool is_whole_digits(const Ipv6& mask)
{
    return std::all_of(mask.begin(), mask.end(), [](std::uint8_t byte) {
        return byte == 0x00 || byte == 0x0f || byte == 0xf0 || byte == 0xff;
    });
}

std::string to_string(const PathTemplate& paths)
{
    return abbreviate(groups_of(paths));
}

} // namespace mrc
