// SPDX-License-Identifier: GPL-2.0
// What a configuration may say, but is unlikely to mean.
#pragma once

#include <mrc/config.hpp>

namespace mrc::config {

/// Each warning names its line.
void add_doubts(const DeviceConfig& device, std::vector<std::string>& warnings);

} // namespace mrc::config
