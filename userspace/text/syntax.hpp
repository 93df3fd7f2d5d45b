// SPDX-License-Identifier: GPL-2.0
// From the words of a command to the library's values. Each reads to the end of the arguments.
#pragma once

#include "arguments.hpp"

#include <mrc/control.hpp>

namespace mrc::text {

Settings read_settings(Arguments& arguments);
PlaneOptions read_plane_options(Arguments& arguments, const std::string& port);
Route read_route(Arguments& arguments);
Denial read_denial(Arguments& arguments);
DeviceFilter read_device_filter(Arguments& arguments);
/// An optional device, and then pairs.
DeviceFilter read_device_filter(Arguments& arguments, const std::vector<Keyword>& keywords);

/// ADDRESS/LENGTH, where the length may not be left out.
Prefix parse_node_address(const std::string& word);
/// The parts between commas, without the empty ones.
std::vector<std::string> split_list(const std::string& word);

std::vector<Keyword> selector_keywords(PathSelector& paths);
/// `via ADDRESS`, which may name the port as its zone.
Keyword via_keyword(std::optional<Address>& via, const std::string& port);
/// `cpus LIST`, or `cpus auto` for std::nullopt.
Keyword cpus_keyword(std::optional<CpuSet>& cpus);

/// What read_route() takes after `srv6`, and after the device.
std::string template_words(const Route& route);
std::string route_words(const Route& route);

/// What `mrcctl plane add` takes after the device.
std::string plane_words(const std::string& port, const PlaneOptions& options);

/// The command that gives a plane these CPUs, or the default.
std::string cpus_command(const std::string& dev, const std::string& port,
                         const std::optional<CpuSet>& cpus);

/// In quotes, if a shell would take it for more than text.
std::string shell_word(const std::string& word);

} // namespace mrc::text
