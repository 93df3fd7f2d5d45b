// SPDX-License-Identifier: GPL-2.0
// Writing a file so that no reader ever sees half of it.
#pragma once

#include <filesystem>

namespace mrcctl {

/// Writes a hidden file beside `path`, and makes the folder if need be. Failures throw Error.
class NewFile {
public:
    NewFile(const std::filesystem::path& path, const std::string& text);
    NewFile(const NewFile&) = delete;
    NewFile& operator=(const NewFile&) = delete;
    /// Unless it was committed, it leaves no file behind.
    ~NewFile();

    /// Gives it its name, in place of any file that had it.
    void commit();

private:
    std::filesystem::path path_;
    std::filesystem::path draft_;
};

} // namespace mrcctl
