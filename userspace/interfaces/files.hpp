// SPDX-License-Identifier: GPL-2.0
// Reading the files of sysfs and procfs.
#pragma once

#include <filesystem>
#include <fstream>

namespace mrc {

/// Empty if the file does not exist.
inline std::string first_line(const std::filesystem::path& file)
{
    std::string line;
    std::getline(std::ifstream(file), line);
    return line;
}

/// Empty if the folder does not exist.
inline std::filesystem::directory_iterator entries_of(const std::filesystem::path& folder)
{
    std::error_code ignored;
    return {folder, ignored};
}

} // namespace mrc
