// SPDX-License-Identifier: GPL-2.0
// Finding what is wrong with a configuration before any of it is applied.
#pragma once

#include "interfaces/interfaces.hpp"

#include <mrc/config.hpp>

namespace mrc::config {

/// Throws InvalidInput for ranges, repeats, and templates that are too narrow.
void check_alone(const Config& config);

/// The same for ports that are missing or taken, and addresses that queue pairs still use.
void check_against(const Config& config, const Config& current, const InterfaceMap& interfaces,
                   const std::vector<QueuePair>& queue_pairs);

/// Null if there is none.
const DeviceConfig* find_device(const Config& config, const std::string& dev);

std::uint32_t highest_plane(const DeviceConfig& device);

} // namespace mrc::config
