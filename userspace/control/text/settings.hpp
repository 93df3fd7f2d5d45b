// SPDX-License-Identifier: GPL-2.0
// A device's settings as words, for command lines and for files.
#pragma once

#include "units.hpp"

#include <mrc/objects.hpp>

namespace mrc::text {

struct Setting {
    std::string_view name;
    std::optional<std::uint32_t> Settings::*member;
    std::uint32_t least; ///< the module's range, for checking a file before any of it is applied
    std::uint32_t most;
    std::uint32_t (*parse)(std::string_view) = parse_number;
    std::string (*format)(std::uint32_t) = [](std::uint32_t n) { return std::to_string(n); };
};

const std::vector<Setting>& all_settings();

} // namespace mrc::text
