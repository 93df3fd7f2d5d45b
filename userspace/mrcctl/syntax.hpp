// SPDX-License-Identifier: GPL-2.0
// From the words of a command to the library's values. Each reads to the end of the arguments.
#pragma once

#include "arguments.hpp"

#include <mrc/control.hpp>

namespace mrcctl {

mrc::Settings read_settings(Arguments& arguments);
mrc::PlaneOptions read_plane_options(Arguments& arguments);
mrc::Route read_route(Arguments& arguments);
mrc::DeviceFilter read_device_filter(Arguments& arguments);

} // namespace mrcctl
