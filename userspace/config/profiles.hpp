// SPDX-License-Identifier: GPL-2.0
// Profiles as parts of a configuration.
#pragma once

#include "steps.hpp"

namespace mrc::config {

/// Leaves only what was configured: no device, users or health, and of made EVs the denied ones.
Profile as_configured(Profile profile);

/// A controller may own the profiles that `wanted` does not name, so those stay.
std::vector<Step> profile_steps(const DeviceConfig& before, const DeviceConfig& wanted);

} // namespace mrc::config
