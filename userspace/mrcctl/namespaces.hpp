// SPDX-License-Identifier: GPL-2.0
// Listing beyond this process's own network namespace.
#pragma once

#include <mrc/objects.hpp>

namespace mrcctl {

struct PlacedDevices {
    std::string netns; ///< its name for `ip netns`, or "pid:N" for a process in it
    std::vector<mrc::Device> devices;
};

/// Of each namespace that has a name or a process, and a device. This needs CAP_SYS_ADMIN.
std::vector<PlacedDevices> devices_of_all_namespaces();

} // namespace mrcctl
