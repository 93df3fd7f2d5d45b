// SPDX-License-Identifier: GPL-2.0
// From the module's messages to values.
#pragma once

#include "message.hpp"

#include <mrc/control.hpp>

namespace mrc::netlink {

/// One message of a dump, by the object's table in fields.hpp.
template <typename Object>
Object decode(const Attributes& message);

/// A message without a state only goes on with the EVs of the profile before it.
std::vector<Profile> join_profile_parts(std::vector<Profile> parts);

std::vector<ProbeOutcome> decode_probes(const Attributes& message);

} // namespace mrc::netlink
