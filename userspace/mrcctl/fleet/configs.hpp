// SPDX-License-Identifier: GPL-2.0
// From an inventory to the configurations of its nodes and switches.
#pragma once

#include "inventory.hpp"

#include <filesystem>

namespace mrcctl::fleet {

/// Throws InvalidInput, with the inventory's line, if some node would refuse its configuration.
/// Returns what is valid, but is unlikely to be what was meant.
std::vector<std::string> check_configs(const Inventory& fleet);

mrc::DeviceConfig config_of(const Inventory& fleet, std::size_t index);

/// Writes hosts/NAME.conf, and for SRv6 switches/NAME.ip. Returns the number of switches.
std::size_t write_configs(const Inventory& fleet, const std::filesystem::path& folder);

} // namespace mrcctl::fleet
