// SPDX-License-Identifier: GPL-2.0
// The listings for programs. Their keys are a public interface: see Documentation/mrcctl.md.
#pragma once

#include <mrc/probe.hpp>

namespace mrcctl {

std::string to_json(const std::vector<mrc::Device>& devices);
std::string to_json(const std::vector<mrc::Plane>& planes);
std::string to_json(const std::vector<mrc::Route>& routes);
std::string to_json(const std::vector<mrc::Path>& paths);
std::string to_json(const std::vector<mrc::QueuePair>& queue_pairs);
std::string to_json(const std::vector<mrc::Denial>& denials);
std::string to_json(const std::vector<mrc::Profile>& profiles);
std::string to_json(const std::vector<mrc::Ev>& evs);
std::string to_json(const std::vector<mrc::Event>& events);
std::string to_json(const std::vector<mrc::ProbedPath>& paths);

/// One line, for a stream of them.
std::string to_json(const mrc::Event& event);

} // namespace mrcctl
