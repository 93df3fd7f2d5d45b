// SPDX-License-Identifier: GPL-2.0
// Profiles in netlink messages.
#pragma once

#include "message.hpp"

#include <mrc/profile.hpp>

namespace mrc::netlink {

void put_profile_key(Request& request, const ProfileKey& key);
void put_profile_change(Request& request, const ProfileChange& change);

/// These two are MRC_A_EV.
void put_ev(Request& request, const Ev& ev);
Ev decode_ev(const Attributes& message);

/// One message, which has no state if it only goes on with the EVs of the one before.
Profile decode_profile_part(const Attributes& message);
std::vector<Profile> join_profile_parts(std::vector<Profile> parts);

} // namespace mrc::netlink
