// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc/objects.hpp>

namespace mrc {

/// Whether that device's longest route to the peer is one for plain RoCE.
inline bool speaks_roce(const std::vector<Route>& routes, const std::string& dev,
                        const Address& peer)
{
    const Route* longest = nullptr;
    for (const Route& route : routes)
        if (route.dev == dev && route.prefix.contains(peer) &&
            (!longest || route.prefix.length > longest->prefix.length))
            longest = &route;
    return longest && longest->roce;
}

} // namespace mrc
