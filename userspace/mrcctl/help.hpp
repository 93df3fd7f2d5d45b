// SPDX-License-Identifier: GPL-2.0
#pragma once

#include "commands.hpp"

namespace mrcctl {

/// The words that name a command.
std::string full_name(const Object& object, const Command& command);

std::string help(const std::vector<Object>& objects);
std::string help(const Object& object);
std::string help(const Object& object, const Command& command);

/// The details of the commands that take settings.
std::string_view settings_help();

} // namespace mrcctl
