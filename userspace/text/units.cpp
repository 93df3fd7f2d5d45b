// SPDX-License-Identifier: GPL-2.0
#include "units.hpp"

#include <mrc/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

namespace mrc::text {
namespace {

struct Unit {
    std::string_view name;
    std::size_t decimals; ///< places after the point, down to the quantity's grain
};

struct Quantity {
    std::span<const Unit> units;
    std::string_view grain;
    std::string_view expected;
};

constexpr std::array<Unit, 3> time_units{{{"us", 0}, {"ms", 3}, {"s", 6}}};
constexpr std::array<Unit, 2> speed_units{{{"M", 0}, {"G", 3}}};
constexpr std::array<Unit, 1> no_unit{{{"", 3}}};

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
    if (has_digit && std::count(number.begin(), number.end(), '.') <= 1)
        for (const Unit& unit : quantity.units)
            if (text.substr(number.size()) == unit.name)
                return convert_scaled(number, unit.decimals, quantity.grain, text);
    reject(text, fmt::format("is not {}", quantity.expected));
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
    if (text != "yes" && text != "no")
        reject(text, "is neither yes nor no");
    return text == "yes";
}

std::uint32_t parse_time_us(std::string_view text)
{
    return parse_quantity(
        text, {time_units, "microseconds", "a time with a unit, such as 20us, 1.5ms or 1s"});
}

std::uint32_t parse_speed(std::string_view text)
{
    return parse_quantity(text, {speed_units, "Mb/s", "a speed with a unit, such as 400M or 2.5G"});
}

std::uint32_t parse_thousandths(std::string_view text)
{
    return parse_quantity(text, {no_unit, "thousandths", "a decimal number, such as 0.8"});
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
