// SPDX-License-Identifier: GPL-2.0
// The difference between two configurations, as steps that can be undone.
#pragma once

#include "interfaces/interfaces.hpp"

#include <mrc/config.hpp>

#include <functional>

namespace mrc::config {

struct Action {
    std::string command; ///< what an operator would type for it
    std::function<void(Control&, Interfaces&)> run;
};

struct Step {
    Action forward;
    Action back;
    std::size_t line = 0; ///< that asks for it
};

/// In an order that the module accepts, and that takes away as few paths at a time as it can.
std::vector<Step> steps_between(const Config& current, const Config& wanted,
                                const InterfaceMap& links = {});

} // namespace mrc::config
