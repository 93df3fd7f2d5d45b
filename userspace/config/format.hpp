// SPDX-License-Identifier: GPL-2.0
// Formatting in two steps, for many devices that have the same routes.
#pragma once

#include <mrc/config.hpp>

namespace mrc::config {

std::string route_lines(const std::vector<Stated<Route>>& routes);

/// A whole file, which has these lines in place of the device's own routes.
std::string format_with_routes(const DeviceConfig& device, const std::string& lines);

} // namespace mrc::config
