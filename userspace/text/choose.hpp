// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <vector>

namespace mrc::text {

/// Keywords and units may be typed in any case.
inline bool same_word(std::string_view one, std::string_view other)
{
    return std::ranges::equal(one, other, [](unsigned char a, unsigned char b) {
        return std::tolower(a) == std::tolower(b);
    });
}

/// The entry called `name`, or an error that lists the names there are.
const auto& choose(const auto& entries, std::string_view kind, std::string_view name)
{
    std::string names;
    for (const auto& entry : entries) {
        if (same_word(entry.name, name))
            return entry;
        names.append(names.empty() ? "" : ", ").append(entry.name);
    }
    throw InvalidInput(fmt::format("unknown {} '{}': expected {}", kind, name, names));
}

/// The same among the values of an enumeration, by the names that to_string() gives them.
template <typename Enum>
Enum choose_value(std::initializer_list<Enum> values, std::string_view kind, std::string_view name)
{
    struct Named {
        std::string name;
        Enum value;
    };
    std::vector<Named> entries;
    for (const Enum value : values)
        entries.push_back({to_string(value), value});
    return choose(entries, kind, name).value;
}

} // namespace mrc::text
