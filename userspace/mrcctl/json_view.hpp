// SPDX-License-Identifier: GPL-2.0
// The listings for programs. Their keys are a public interface: see Documentation/json.md.
#pragma once

#include "namespaces.hpp"

#include <mrc/probe.hpp>

namespace mrcctl {

/// An array of any object that the module lists, or of probed paths.
template <typename Object>
std::string to_json(const std::vector<Object>& objects);

/// One array of devices, each with its namespace.
std::string to_json(const std::vector<PlacedDevices>& all);

/// One line, for a stream of them.
std::string to_json(const mrc::Event& event);

} // namespace mrcctl
