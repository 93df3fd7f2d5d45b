// SPDX-License-Identifier: GPL-2.0
// Numbers as people write and read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace mrc::text {

/// Decimal, or hexadecimal after 0x.
std::uint32_t parse_number(std::string_view text);
/// Takes on and off, and true and false, as well.
bool parse_yes_no(std::string_view text);
/// A decimal number with the unit us, ms or s, such as 1.5ms.
std::uint32_t parse_time_us(std::string_view text);
/// A decimal number with the unit M, G or T, such as 2.5G or 100Gb/s. Returns Mb/s.
std::uint32_t parse_speed(std::string_view text);
/// A number, or a decimal one with the unit K, M or G, which are powers of 1024.
std::uint32_t parse_bytes(std::string_view text);
/// A number, or a name such as AF31, CS6 or EF.
std::uint32_t parse_dscp(std::string_view text);
/// Whether any of the functions above takes it after a number.
bool is_unit(std::string_view word);
/// A decimal number such as 0.8.
std::uint32_t parse_thousandths(std::string_view text);

/// Exact, in the form that parse_time_us() reads.
std::string format_time_us(std::uint32_t time_us);
/// Rounded, for a measurement.
std::string format_time_ns(std::uint64_t time_ns);
std::string format_speed(std::uint32_t speed_mbps);
std::string format_thousandths(std::uint32_t thousandths);
/// Three digits and a prefix: 12.3M.
std::string format_rate(double per_second);
/// From a fraction. What is not zero never shows as 0%.
std::string format_percent(double fraction);
/// In its largest unit: 45s, 12m, 3h, 9d.
std::string format_age(std::uint64_t age_ms);
/// "1 path", "2 paths".
std::string count_of(std::uint64_t count, std::string_view noun);

} // namespace mrc::text
