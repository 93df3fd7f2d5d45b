// SPDX-License-Identifier: GPL-2.0
// Whole devices as values and as files, and making the system match them.
#pragma once

#include <mrc/control.hpp>

#include <iosfwd>

namespace mrc {

/// One statement of a configuration.
template <typename T>
struct Stated {
    T value;
    std::size_t line = 0; ///< of the file, for errors; 0 if there is none

    bool operator==(const Stated& other) const { return value == other.value; }
};

struct PlaneConfig {
    std::string port;
    std::uint32_t index = 0;
    std::optional<Address> via{};
    bool drained = false;
    std::optional<CpuSet> cpus{}; ///< empty for the default

    bool operator==(const PlaneConfig&) const = default;
};

/// A plane's port that is to be brought up. Nothing is ever taken from it.
struct PortConfig {
    std::string name;
    std::optional<std::uint32_t> mtu{};
    std::optional<Prefix> address{};

    bool operator==(const PortConfig&) const = default;
};

struct DeviceConfig {
    Stated<std::string> dev;
    Settings settings{}; ///< those left empty keep their present or default value
    std::vector<Stated<PlaneConfig>> planes{};
    std::vector<Stated<Prefix>> addresses{}; ///< in the order of their GIDs
    std::vector<Stated<Route>> routes{};
    std::vector<Stated<PathSelector>> denials{};
    std::vector<Stated<Profile>> profiles{}; ///< those that are not named here are left alone
    bool up = true;
    std::optional<Stated<std::string>> mac{}; ///< as sysfs writes it; empty to leave it alone
    bool keeps_other_addresses = false;       ///< those that are not named here
    std::vector<Stated<PortConfig>> ports{};  ///< current_config() has none

    bool operator==(const DeviceConfig&) const = default;
};

using Config = std::vector<DeviceConfig>;

constexpr std::size_t max_config_bytes = 16 << 20;

/// Throws InvalidInput, which names the line and the cause.
Config parse_config(std::istream& file);
/// The same. Adds to `warnings` what is valid, but is unlikely to be what was meant.
Config parse_config(std::istream& file, std::vector<std::string>& warnings);
std::string format_config(const Config& config);

/// The devices as they are. A pod has none.
Config current_config(Control& control, const DeviceFilter& dev = {});

/// Waits until every port that it names exists. Returns false if the deadline came first.
bool await_ports(const Config& config, std::chrono::steady_clock::time_point deadline);

/// Checks the configuration against the system, and returns the commands that would apply it.
std::vector<std::string> preview_config(Control& control, const Config& config);

/// Makes the named devices match, changing only what differs. Other devices are left alone. If a
/// step fails, those before it are undone, and then it throws.
void apply_config(Control& control, const Config& config);

} // namespace mrc
