// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc/error.hpp>

#include <fmt/core.h>

#include <vector>

namespace mrc::text {

/// The entry called `name`, or an error that lists the names there are.
template <typename Entry>
const Entry& choose(const std::vector<Entry>& entries, std::string_view kind, std::string_view name)
{
    std::string names;
    for (const Entry& entry : entries) {
        if (entry.name == name)
            return entry;
        names.append(names.empty() ? "" : ", ").append(entry.name);
    }
    throw InvalidInput(fmt::format("unknown {} '{}': expected {}", kind, name, names));
}

} // namespace mrc::text
