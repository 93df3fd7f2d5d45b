// SPDX-License-Identifier: GPL-2.0
#include "new_file.hpp"

#include "descriptor.hpp"

#include <fmt/core.h>

#include <fstream>

namespace mrcctl {

NewFile::NewFile(const std::filesystem::path& path, const std::string& text)
    : path_(path),
      draft_(path.parent_path() / fmt::format(".{}.{}", path.filename().string(), getpid()))
{
    std::error_code ignored;
    create_directories(path.parent_path(), ignored);
    if (std::ofstream(draft_, std::ios::binary) << text << std::flush)
        return;
    const int code = errno;
    remove(draft_, ignored);
    throw mrc::Error(code, fmt::format("cannot write {}: {}", path.string(), std::strerror(code)));
}

NewFile::~NewFile()
{
    if (!draft_.empty())
        unlink(draft_.c_str());
}

void NewFile::commit()
{
    const std::string action = "write " + path_.string();
    require(std::rename(draft_.c_str(), path_.c_str()) == 0, action);
    draft_.clear();
}

} // namespace mrcctl
