// SPDX-License-Identifier: GPL-2.0
// The parts of the manual that come from mrcctl's commands and from the libraries' tables.
#pragma once

#include "markup.hpp"

#include <map>

namespace reference {

/// Each part's text, by the name that a page asks for it by.
std::map<std::string, std::string> parts(const Markup& markup);

} // namespace reference
