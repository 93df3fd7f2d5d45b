// SPDX-License-Identifier: GPL-2.0
// A device's settings as words.
#pragma once

#include "netlink/settings.hpp"

namespace mrc::text {

std::uint32_t parse_setting(const Setting& setting, std::string_view text);
std::string format_setting(const Setting& setting, std::uint32_t value);

/// Those that have a value, as `dev set` takes them, each after a space.
std::string settings_words(const Settings& settings);

/// Throws InvalidInput for a value that the module would refuse.
void check_settings(const Settings& settings);

/// For help and the manual: "gamma X|auto", and "up to 1; default auto".
std::string setting_synopsis(const Setting& setting);
std::string setting_limits(const Setting& setting);

} // namespace mrc::text
