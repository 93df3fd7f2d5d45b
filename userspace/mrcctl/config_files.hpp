// SPDX-License-Identifier: GPL-2.0
// The configuration that a command names: a file, standard input, or a folder of files.
#pragma once

#include <mrc/config.hpp>

#include <functional>
#include <memory>

namespace mrcctl {

struct ConfigFile {
    std::string name; ///< as errors show it
    mrc::Config config{};

    /// Runs `action`, and puts the file's name in front of any failure.
    template <typename Action>
    void blame(Action action) const
    {
        try {
            action();
        } catch (const mrc::InvalidInput& error) {
            throw mrc::InvalidInput(name + ": " + error.what());
        } catch (const mrc::Error& error) {
            throw mrc::Error(error.code(), name + ": " + error.what());
        }
    }
};

/// The file, or standard input for "-". Throws InvalidInput if it cannot be read.
std::unique_ptr<std::istream> open_input(const std::string& path);

/// "-" is standard input. A folder gives its *.conf by name, and no two may claim one interface.
std::vector<ConfigFile> read_config_files(
    const std::string& path,
    const std::function<void(const std::string&)>& warn = [](const std::string&) {});

} // namespace mrcctl
