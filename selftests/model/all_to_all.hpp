// SPDX-License-Identifier: GPL-2.0
// Hosts with two ports, on two switches that neither mark nor trim, each write 32 KiB to every
// other on new queue pairs.
#pragma once

#include "clock.hpp"

namespace model {

struct AllToAll {
    // A queue pair with the usual timeout of 14, and seven retries, fails after this silence.
    static constexpr Time patience = 8 * (Time{4096} << 14);

    double time;          // as a multiple of what the links need
    double probes;        // of paths, for each data packet
    Time longest_silence; // without progress, while a stream had packets under way
};

AllToAll all_to_all(unsigned hosts, u32 port_mbps, u64 seed);

} // namespace model
