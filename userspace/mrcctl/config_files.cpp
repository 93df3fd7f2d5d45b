// SPDX-License-Identifier: GPL-2.0
#include "config_files.hpp"

#include "text/choose.hpp"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>

namespace mrcctl {
namespace {

namespace fs = std::filesystem;

using Warn = std::function<void(const std::string&)>;

/// Hidden files are left out, as a shell would: editors keep their locks under such names.
std::set<std::string> paths_in(const std::string& path, const Warn& warn)
{
    std::error_code error;
    if (path == "-" || !fs::is_directory(path, error))
        return {path};
    std::set<std::string> found;
    std::set<std::string> others;
    for (const auto& entry : fs::directory_iterator(path, error)) {
        const std::string name = entry.path().filename();
        if (!name.starts_with('.'))
            (name.ends_with(".conf") ? found : others).insert(entry.path());
    }
    // Beside files that count, backups and notes are no surprise.
    for (const fs::path other : others)
        for (const char* extension : {".cfg", ".config", ".conf", ".ini", ".txt"})
            if (found.empty() || mrc::text::same_word(other.extension().string(), extension)) {
                warn(other.string() + " is left out, because its name does not end in .conf");
                break;
            }
    if (error)
        throw mrc::InvalidInput(fmt::format("{}: cannot read it: {}", path, error.message()));
    return found;
}

/// Two files for one device or port would undo each other's work at every reload.
void check_apart(const std::vector<ConfigFile>& files)
{
    std::map<std::string, std::string> owners;
    for (const ConfigFile& file : files) {
        const auto claim = [&](const std::string& interface, std::size_t line) {
            const auto [owner, is_new] = owners.emplace(interface, file.name);
            if (!is_new)
                throw mrc::InvalidInput(fmt::format("{}: line {}: {} is also in {}", file.name,
                                                    line, interface, owner->second));
        };
        for (const mrc::DeviceConfig& device : file.config) {
            claim(device.dev.value, device.dev.line);
            for (const auto& plane : device.planes)
                claim(plane.value.port, plane.line);
        }
    }
}

} // namespace

std::unique_ptr<std::istream> open_input(const std::string& path)
{
    if (path == "-")
        return std::make_unique<std::istream>(std::cin.rdbuf());
    auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
    if (!*file || fs::is_directory(path))
        throw mrc::InvalidInput(
            fmt::format("cannot read it: {}", std::strerror(*file ? EISDIR : errno)));
    return file;
}

std::vector<ConfigFile> read_config_files(const std::string& path, const Warn& warn)
{
    std::vector<ConfigFile> files;
    for (const std::string& each : paths_in(path, warn)) {
        ConfigFile file{each == "-" ? "standard input" : each};
        std::vector<std::string> warnings;
        file.blame([&] { file.config = mrc::parse_config(*open_input(each), warnings); });
        for (const std::string& warning : warnings)
            warn(file.name + ": " + warning);
        files.push_back(std::move(file));
    }
    check_apart(files);
    return files;
}

} // namespace mrcctl
