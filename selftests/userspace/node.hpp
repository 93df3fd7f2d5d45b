// SPDX-License-Identifier: GPL-2.0
// A healthy node with one peer, as the module would list it.
#pragma once

#include <mrc/activity.hpp>

inline mrc::Snapshot healthy_node(std::uint32_t planes, std::uint32_t uplinks)
{
    using namespace mrc;
    Snapshot node{{}, {{"mrc0", "mrc0", true, planes, planes, 8872, 4096, 0, {}, {}}}, {}};
    for (std::uint32_t plane = 0; plane < planes; ++plane) {
        node.planes.push_back({"mrc0",
                               plane,
                               "eth" + std::to_string(plane + 1),
                               Address::parse("fe80::2"),
                               PlaneState::up,
                               false,
                               9000,
                               100000,
                               {}});
        for (std::uint32_t uplink = 0; uplink < uplinks; ++uplink)
            node.paths.push_back({"mrc0",
                                  Address::parse("fd00::1"),
                                  Address::parse("fd00::2"),
                                  plane,
                                  uplink,
                                  0,
                                  Ipv6{},
                                  PathState::good,
                                  {},
                                  0,
                                  0,
                                  uplink});
    }
    return node;
}
