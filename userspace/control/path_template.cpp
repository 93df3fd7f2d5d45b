// SPDX-License-Identifier: GPL-2.0
#include <mrc/error.hpp>
#include <mrc/path_template.hpp>

#include <fmt/format.h>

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

} // namespace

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
