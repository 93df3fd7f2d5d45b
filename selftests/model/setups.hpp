// SPDX-License-Identifier: GPL-2.0
#pragma once

#include "world.hpp"

namespace model {

// The lab's: eight planes of 50 Mb/s, 200 to 550 us one way, deep queues, the module's timing.
inline Setup lab_setup()
{
    Setup setup;
    setup.shape.port_rate = 50e6;
    setup.shape.trunk_rate = 10e9;
    setup.shape.framing_bytes = MRC_IPV6_SIZE + 14;
    setup.shape.delay = 200 * microsecond;
    setup.shape.skew = 50 * microsecond;
    setup.timing = {.assumed_rtt_ns = 20 * millisecond, .jitter_ns = 250 * microsecond};
    return setup;
}

} // namespace model
