// SPDX-License-Identifier: GPL-2.0
#include "commands.hpp"

namespace mrcctl {

const std::vector<Object>& objects()
{
    static const std::vector<Object> all = [] {
        std::vector<Object> joined;
        for (const auto& group :
             {watching_objects(),
              {up_object(), test_object()},
              diagnosis_objects(),
              module_objects(),
              {profile_object(), config_object(), fabric_object(), fleet_object(), cdi_object()}})
            joined.insert(joined.end(), group.begin(), group.end());
        return joined;
    }();
    return all;
}

} // namespace mrcctl
