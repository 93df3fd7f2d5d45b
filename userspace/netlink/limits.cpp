// SPDX-License-Identifier: GPL-2.0
#include "limits.hpp"

#include <mrc/error.hpp>

#include <fmt/core.h>
#include <net/if.h>

namespace mrc {

std::uint32_t within(std::string_view what, std::uint32_t value, std::uint32_t least,
                     std::uint32_t most)
{
    if (value < least || value > most)
        throw InvalidInput(fmt::format("{} must be from {} to {}", what, least, most));
    return value;
}

const std::string& checked_name(const std::string& name)
{
    if (name.empty() || name.size() >= IFNAMSIZ)
        throw InvalidInput(fmt::format(
            "'{}' is not an interface name: it must have 1 to {} characters", name, IFNAMSIZ - 1));
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers use it at once.
    return name;
}

} // namespace mrc
