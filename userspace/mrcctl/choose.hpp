// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc/error.hpp>

#include <fmt/format.h>

#include <vector>

namespace mrcctl {

/// The entry called `name`, or an error that lists the names there are.
template <typename Entry>
const Entry& choose(const std::vector<Entry>& entries, std::string_view kind, std::string_view name)
{
    std::vector<std::string_view> names;
    for (const Entry& entry : entries) {
        if (entry.name == name)
            return entry;
        names.push_back(entry.name);
    }
    throw mrc::InvalidInput(
        fmt::format("unknown {} '{}': expected {}", kind, name, fmt::join(names, ", ")));
}

} // namespace mrcctl
