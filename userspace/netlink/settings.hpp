// SPDX-License-Identifier: GPL-2.0
// The table of a device's settings. Netlink, commands, files, JSON, help and the manual all read
// it.
#pragma once

#include <mrc/objects.hpp>
#include <mrc/profile.hpp>
#include <mrc_netlink.h>

namespace mrc {

/// What a setting's number means. From `shift` on, 0 leaves the choice to the module.
enum class Notation : std::uint8_t {
    number,
    dscp,
    on_off,
    shift,
    bytes,
    time_us,
    speed_mbps,
    thousandths
};

/// What the module accepts, so that an error can give it in the setting's own notation.
struct Range {
    std::uint32_t least = 0;
    std::uint32_t most = UINT32_MAX;
};

struct Setting {
    std::string_view name;
    mrc_attribute attribute;
    std::optional<std::uint32_t> Settings::*member;
    Notation notation;
    Range range;
    std::uint32_t initial;
    std::string_view meaning;
    std::uint32_t CcConfig::*in_profile = nullptr; ///< if a CC profile has it too
    std::string_view heading{}; ///< without a column, `dev show` gives it only once it has changed

    [[nodiscard]] bool takes_auto() const { return notation >= Notation::shift; }
    [[nodiscard]] std::string json_key() const;
    /// A profile keeps nanoseconds and millionths, and whether a switch is off. Its name says so.
    [[nodiscard]] std::string profile_name() const;
    [[nodiscard]] std::string profile_json_key() const;
};

std::span<const Setting> all_settings();

/// Those that a CC profile has too, in the order of CcConfig.
const std::vector<Setting>& profile_settings();

} // namespace mrc
