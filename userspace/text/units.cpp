// SPDX-License-Identifier: GPL-2.0
#include "units.hpp"

#include "choose.hpp"

#include <mrc/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace mrc::text {
namespace {

struct Unit {
    std::string_view name;
    std::size_t decimals; ///< places after the point, down to the quantity's grain
    unsigned shift = 0;   ///< for a power of two; the decimals are then taken off again
};

struct Quantity {
    std::vector<Unit> units;
    std::vector<std::string_view> endings; ///< that may follow any of those
    std::string_view grain;
    std::string_view expected;
};

Quantity times()
{
    return {{{"us", 0}, {"\u00b5s", 0}, {"\u03bcs", 0}, {"ms", 3}, {"s", 6}},
            {"", "ec"},
            "microseconds",
            "a time with a unit, such as 20us, 1.5ms or 1s"};
}

Quantity speeds()
{
    return {{{"M", 0}, {"G", 3}, {"T", 6}},
            {"", "b", "bit", "bps", "b/s", "bit/s", "bE"},
            "Mb/s",
            "a speed with a unit, such as 400M or 2.5G"};
}

Quantity sizes()
{
    return {{{"K", 3, 10}, {"M", 3, 20}, {"G", 3, 30}},
            {"", "B", "i", "iB"},
            "bytes",
            "a number of bytes, such as 4096 or 256K"};
}

std::optional<Unit> find_unit(std::string_view word, const Quantity& quantity)
{
    for (const Unit& unit : quantity.units)
        for (const std::string_view ending : quantity.endings)
            if (same_word(word, std::string(unit.name).append(ending)))
                return unit;
    return std::nullopt;
}

[[noreturn]] void reject(std::string_view text, std::string_view fault)
{
    throw InvalidInput(fmt::format("'{}' {}", text, fault));
}

/// `text` is what the user wrote, for the error.
std::uint32_t convert(std::string_view digits, int base, std::string_view text)
{
    std::uint32_t value = 0;
    const char* const end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
    if (error == std::errc::result_out_of_range)
        reject(text, "is too large");
    if (error != std::errc{} || stop != end)
        reject(text, "is not an unsigned number");
    return value;
}

/// Moves the decimal point in the text, so that no rounding can happen.
std::uint32_t convert_scaled(std::string_view number, std::size_t decimals, std::string_view grain,
                             std::string_view text)
{
    const auto point = number.find('.');
    std::string fraction(point == std::string_view::npos ? "" : number.substr(point + 1));
    if (fraction.find_first_not_of('0', decimals) != std::string::npos)
        reject(text, fmt::format("is not a whole number of {}", grain));
    fraction.resize(decimals, '0');
    return convert(std::string(number.substr(0, point)) + fraction, 10, text);
}

std::uint32_t parse_quantity(std::string_view text, const Quantity& quantity)
{
    const auto number = text.substr(0, text.find_first_not_of("0123456789."));
    const bool has_digit = number.find_first_not_of('.') != std::string_view::npos;
    const auto word = text.substr(number.size());
    const auto unit = find_unit(word.substr(word.starts_with(' ')), quantity);
    if (!has_digit || std::count(number.begin(), number.end(), '.') > 1 || !unit)
        reject(text, fmt::format("is not {}", quantity.expected));
    const std::uint64_t value = convert_scaled(number, unit->decimals, quantity.grain, text);
    const std::uint64_t scaled = unit->shift == 0 ? value : (value << unit->shift) / 1000;
    if (scaled > UINT32_MAX)
        reject(text, "is too large");
    return static_cast<std::uint32_t>(scaled);
}

} // namespace

std::uint32_t parse_number(std::string_view text)
{
    if (text.starts_with("0x") || text.starts_with("0X"))
        return convert(text.substr(2), 16, text);
    return convert(text, 10, text);
}

bool parse_yes_no(std::string_view text)
{
    for (const auto& [yes, no] : {std::pair("yes", "no"), {"on", "off"}, {"true", "false"}})
        if (same_word(text, yes) || same_word(text, no))
            return same_word(text, yes);
    reject(text, "is neither yes nor no, nor on or off");
}

std::uint32_t parse_time_us(std::string_view text)
{
    return parse_quantity(text, times());
}

std::uint32_t parse_speed(std::string_view text)
{
    if (text.ends_with('B') || text.ends_with("B/s") || text.ends_with("Bps"))
        reject(text, "may mean bytes: give the speed in bits, such as 100G or 100Gb/s");
    return parse_quantity(text, speeds());
}

std::uint32_t parse_bytes(std::string_view text)
{
    const bool has_unit = text.find_first_of("KkMmGg") != std::string_view::npos;
    return has_unit ? parse_quantity(text, sizes()) : parse_number(text);
}

std::uint32_t parse_dscp(std::string_view text)
{
    constexpr std::uint32_t expedited = 46;
    for (std::uint32_t selector = 0; selector < 8; ++selector) {
        if (same_word(text, fmt::format("CS{}", selector)))
            return 8 * selector;
        for (std::uint32_t drop = 1; drop <= 3 && selector >= 1 && selector <= 4; ++drop)
            if (same_word(text, fmt::format("AF{}{}", selector, drop)))
                return 8 * selector + 2 * drop;
    }
    if (same_word(text, "EF"))
        return expedited;
    if (!text.empty() && std::isalpha(static_cast<unsigned char>(text.front())))
        reject(text, "is neither a number nor a class such as AF31, CS6 or EF");
    return parse_number(text);
}

bool is_unit(std::string_view word)
{
    return find_unit(word, times()) || find_unit(word, speeds()) || find_unit(word, sizes());
}

std::uint32_t parse_thousandths(std::string_view text)
{
    return parse_quantity(text, {{{"", 3}}, {""}, "thousandths", "a decimal number, such as 0.8"});
}

std::string format_thousandths(std::uint32_t thousandths)
{
    return fmt::format("{}", thousandths / 1e3);
}

std::string format_time_us(std::uint32_t time_us)
{
    if (time_us < 1000)
        return fmt::format("{}us", time_us);
    return fmt::format("{}ms", time_us / 1e3);
}

std::string format_time_ns(std::uint64_t time_ns)
{
    const auto time = static_cast<double>(time_ns);
    return time < 1e6 ? fmt::format("{:.1f}us", time / 1e3) : fmt::format("{:.2f}ms", time / 1e6);
}

std::string format_speed(std::uint32_t speed_mbps)
{
    if (speed_mbps < 1000)
        return fmt::format("{}M", speed_mbps);
    return fmt::format("{}G", speed_mbps / 1e3);
}

std::string format_rate(double per_second)
{
    for (const std::string_view prefix : {"", "k", "M", "G"}) {
        if (per_second < 999.5)
            return fmt::format("{:.3g}{}", per_second, prefix);
        per_second /= 1000;
    }
    return fmt::format("{:.3g}T", per_second);
}

std::string format_percent(double fraction)
{
    const double percent = 100 * fraction;
    if (percent > 0 && percent < 0.01)
        return "<0.01%";
    return percent < 9.95 ? fmt::format("{:.2g}%", percent) : fmt::format("{:.0f}%", percent);
}

std::string format_age(std::uint64_t age_ms)
{
    const std::uint64_t seconds = age_ms / 1000;
    const std::uint64_t hours = seconds / 3600;
    if (seconds < 120)
        return fmt::format("{}s", seconds);
    if (hours < 2)
        return fmt::format("{}m", seconds / 60);
    return hours < 48 ? fmt::format("{}h", hours) : fmt::format("{}d", hours / 24);
}

std::string count_of(std::uint64_t count, std::string_view noun)
{
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace mrc::text
