// SPDX-License-Identifier: GPL-2.0
#pragma once

#include "command_line.hpp"
#include "text/arguments.hpp"

#include <set>

namespace mrcctl {

using mrc::text::Arguments;

/// What a command has beside its words.
struct Invocation {
    std::ostream& out; ///< for those that print as they go
    bool json = false;
    bool counters = false;         ///< in text; JSON always has them
    std::set<std::string> flags{}; ///< the command's own options
    Status status = success;
    std::function<void(const std::string&)> warn{};
};

struct Command {
    std::string_view name{}; ///< empty if it is its object's only one, and needs no word
    /// Returns what to print. It reads all its arguments before it turns to the kernel.
    std::string (*run)(Arguments&, Invocation&);
    std::string_view synopsis = "[DEV]"; ///< what follows the name
    std::string_view summary;
    std::string_view details{};
    std::string_view example = "mrc0"; ///< what follows the name
    std::vector<std::string_view> flags{};
};

struct Object {
    std::string_view name;
    std::vector<Command> commands;
};

const std::vector<Object>& objects();

// The groups that objects() is made of, one for each file in commands/.
std::vector<Object> module_objects();
std::vector<Object> watching_objects();
std::vector<Object> diagnosis_objects();
Object profile_object();
Object config_object();
Object fabric_object();
Object fleet_object();
Object cdi_object();
Object up_object();
Object test_object();

} // namespace mrcctl
