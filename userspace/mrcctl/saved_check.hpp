// SPDX-License-Identifier: GPL-2.0
// The doctor's check that a restart would bring the devices back as they are.
#pragma once

#include <mrc/doctor.hpp>

namespace mrcctl {

/// Whose files mrc.service applies.
constexpr const char* boot_folder = "/etc/mrc";

/// Adds a finding for each device. `path` is a file or a folder, as for `config apply`.
void check_saved(mrc::Diagnosis& diagnosis, const std::string& path, const mrc::DeviceFilter& dev);

} // namespace mrcctl
