// SPDX-License-Identifier: GPL-2.0
// The listings for people.
#pragma once

#include "table.hpp"

#include <mrc/events.hpp>

namespace mrcctl {

Table to_table(const std::vector<mrc::Device>& devices);
Table to_table(const std::vector<mrc::Plane>& planes);
Table to_table(const std::vector<mrc::Route>& routes);
Table to_table(const std::vector<mrc::Path>& paths);
Table to_table(const std::vector<mrc::QueuePair>& queue_pairs);
Table to_table(const std::vector<mrc::Denial>& denials);
Table to_table(const std::vector<mrc::Profile>& profiles);
Table to_table(const std::vector<mrc::Ev>& evs);

/// For paths that have no history.
Table preview_table(const std::vector<mrc::Path>& paths);

/// The local date and time, to the millisecond.
std::string time_cell(std::uint64_t time_ns);
std::string to_lines(const std::vector<mrc::Event>& events);

} // namespace mrcctl
