// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace mrcctl {

/// The exit statuses, the first three as iproute2 has them.
enum Status { success = 0, bad_usage = 1, failure = 2, degraded = 3 };

/// Runs the command that `words`, the arguments after the program's name, spell out.
Status run(const std::vector<std::string>& words, std::ostream& out, std::ostream& errors);

} // namespace mrcctl
