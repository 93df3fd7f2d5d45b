// SPDX-License-Identifier: GPL-2.0
#pragma once

#include "terminal.hpp"

#include <mrc/activity.hpp>

namespace mrcctl {

/// One picture of `mrcctl top`, which fits the screen. The last of `events` fill what is left.
std::string top_frame(const mrc::Snapshot& before, const mrc::Snapshot& now,
                      const std::vector<mrc::Event>& events, const Screen& screen);

} // namespace mrcctl
