// SPDX-License-Identifier: GPL-2.0
// What the commands that do more than list have found out, for people and for programs.
#pragma once

#include <mrc/doctor.hpp>
#include <mrc/fabric.hpp>
#include <mrc/map.hpp>

namespace mrcctl {

struct Overview {
    mrc::Snapshot before;
    mrc::Snapshot now;
    mrc::Diagnosis diagnosis;
    std::vector<mrc::Event> failures{}; ///< of queue pairs, lately
};

struct MapRound {
    mrc::FabricMap map;
    mrc::Fence::Changes changes{};
};

struct LinkTest {
    mrc::Address peer;
    double bits_per_second = 0;
    std::uint64_t median_rtt_ns = 0;
    std::uint64_t p99_rtt_ns = 0;
    std::vector<mrc::PlaneActivity> planes;
};

/// The text is in text_reports.cpp.
std::string to_text(const Overview& overview);
std::string stats_text(const mrc::Snapshot& snapshot);
std::string to_text(const mrc::Diagnosis& diagnosis);
std::string to_text(const std::vector<mrc::ProbedPath>& paths);
std::string to_text(const MapRound& round, bool with_loops);
std::string to_text(const mrc::FabricPlan& plan);
std::string to_text(const LinkTest& test);

/// The JSON is in json_reports.cpp. Each is one line; the keys are a public interface.
std::string to_json(const Overview& overview);
std::string stats_json(const mrc::Snapshot& snapshot);
std::string to_json(const mrc::Diagnosis& diagnosis);
std::string to_json(const MapRound& round);
std::string to_json(const mrc::FabricPlan& plan);
std::string to_json(const LinkTest& test);
std::string to_json(const mrc::SwitchConfig& config); ///< without the line's end
std::string to_json(const mrc::Config& config);
std::string to_json(const std::vector<std::string>& commands);

} // namespace mrcctl
