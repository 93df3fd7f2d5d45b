// SPDX-License-Identifier: GPL-2.0
#pragma once

#include "arguments.hpp"

namespace mrcctl {

struct Format {
    bool json = false;
    bool counters = false; ///< in text; JSON always has them
};

struct Command {
    std::string_view name;
    /// Returns what to print. It reads all its arguments before it turns to the kernel.
    std::string (*run)(Arguments&, const Format&);
    std::string_view synopsis; ///< what follows the name
    std::string_view summary;
    std::string_view details{};
    std::string_view example; ///< what follows the name
};

struct Object {
    std::string_view name;
    std::vector<Command> commands;
};

const std::vector<Object>& objects();

} // namespace mrcctl
