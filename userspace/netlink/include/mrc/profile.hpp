// SPDX-License-Identifier: GPL-2.0
// The profiles that OCP queue pairs take their paths and congestion control from.
// <mrc_profile.h> explains the values.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mrc {

enum class ProfileKind : std::uint8_t { format, ev, cc };
enum class ProfileState : std::uint8_t { init, offline, online };

enum class ProfileMode : std::uint8_t {
    structured = 1, ///< these three are a format's
    srv6,
    udp,
    automatic, ///< these three an EV profile's
    listed,    ///< OCP's "explicit"
    generated,
    no_cc, ///< and these two a CC profile's
    nscc,
};

enum class EvState : std::uint8_t { unset, good, bad, denied };

using EvValue = std::array<std::uint8_t, 32>;

/// An entropy value: one path.
struct Ev {
    EvValue value{};
    std::uint8_t port = 0; ///< the plane's index plus 1
    EvState state = EvState::unset;

    bool operator==(const Ev&) const = default;
};

struct EvField {
    std::uint32_t width = 0; ///< bits
    std::uint32_t initial = 0;
    std::uint32_t least = 0;
    std::uint32_t most = 0;
    std::uint32_t mask = 0;

    bool operator==(const EvField&) const = default;
};

/// Gives the EV with the value and port of `from` the state of `to`, and if `replace` the rest too.
struct EvEdit {
    Ev from{};
    Ev to{};
    bool replace = false;
    bool all_copies = false;
};

/// NSCC's parameters. 0 means automatic.
struct CcConfig {
    std::uint32_t base_rtt_ns = 0;
    std::uint32_t target_delay_ns = 0;
    std::uint32_t max_window = 0; ///< bytes, as are the next three
    std::uint32_t fair_increase = 0;
    std::uint32_t eta = 0;
    std::uint32_t adjust_bytes = 0;
    std::uint32_t adjust_period_ns = 0;
    std::uint32_t fast_scale = 0; ///< millionths, as are the next two
    std::uint32_t gamma = 0;
    std::uint32_t min_decrease_factor = 0;
    std::uint32_t adapt_gate = 0;
    std::uint32_t adapt_delay_ns = 0;
    std::uint32_t no_quick_adapt = 0; ///< 0 or 1

    bool operator==(const CcConfig&) const = default;
};

/// In a request, an empty member keeps its value. In a listing, it is another kind's.
struct ProfileSettings {
    std::optional<ProfileState> state{};
    std::optional<ProfileMode> mode{};
    std::optional<std::vector<std::uint8_t>> widths{}; ///< a format's, in bits
    std::optional<CcConfig> cc{};
    std::optional<std::uint64_t> format_id{}; ///< this and the rest are an EV profile's
    std::optional<std::uint32_t> count{};
    std::optional<std::uint32_t> min_active{};
    std::optional<std::uint32_t> events{}; ///< the event_bit() of each state to report
    std::optional<std::vector<EvField>> fields{};

    bool operator==(const ProfileSettings&) const = default;
};

constexpr std::uint32_t event_bit(EvState state)
{
    return 1U << static_cast<unsigned>(state);
}

struct ProfileKey {
    ProfileKind kind = ProfileKind::ev;
    std::uint64_t id = 0;

    auto operator<=>(const ProfileKey&) const = default;
};

struct ProfileChange {
    ProfileSettings settings{};
    std::optional<ProfileState> expected{}; ///< refuses the change in any other state
    std::vector<EvEdit> edits{};            ///< those before a bad one stay in force
};

struct Profile {
    std::string dev{};
    ProfileKey key{};
    ProfileSettings settings{};
    std::vector<Ev> evs{};
    std::uint32_t users = 0; ///< queue pairs; of a format, online EV profiles

    bool operator==(const Profile&) const = default;
};

/// One lower-case word; "unknown" for a value that a newer module has added.
std::string to_string(ProfileKind kind);
std::string to_string(ProfileState state);
std::string to_string(ProfileMode mode);
std::string to_string(EvState state);

/// Hex digits in groups of four, without the groups of zeros at the end.
std::string to_string(const EvValue& value);

} // namespace mrc
