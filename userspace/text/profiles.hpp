// SPDX-License-Identifier: GPL-2.0
// Profiles in words, in both directions.
#pragma once

#include "arguments.hpp"

#include <mrc/profile.hpp>

namespace mrc::text {

/// Decimal, or hexadecimal after 0x.
std::uint64_t parse_profile_id(const std::string& word);

/// KIND ID
ProfileKey read_profile_key(Arguments& arguments);
std::string key_words(const ProfileKey& key);

/// The keywords after the key, to the end. What is left out gets the module's default.
ProfileSettings read_profile_settings(Arguments& arguments, ProfileKind kind);
/// All but the state and the mode, and nothing that is at its default.
std::string detail_words(const ProfileSettings& settings);
std::string profile_words(const Profile& profile);

/// VALUE port N [denied yes]
Ev read_ev(Arguments& arguments);
std::string ev_words(const Ev& ev);

} // namespace mrc::text
