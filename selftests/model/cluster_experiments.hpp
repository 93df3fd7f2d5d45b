// SPDX-License-Identifier: GPL-2.0
// Experiments on eight planes of 100 Gb/s with an 8 us round trip.
#pragma once

#include "setups.hpp"

namespace model::cluster {

// One stream's payload, as a share of the line rate.
double lone_stream(u64 seed);

// Ports interrupt every 50 us, and every 10 ms one port or one whole host stalls for 1 ms.
struct LateHosts {
    double rate;
    double resent; // share of the packets; none is lost
    unsigned condemned;
};
LateHosts late_hosts(u64 seed);

// From a path's silent death until the last data packet is sent into it. With 32 spines, no
// two paths share one.
Time time_to_avoid_dead_path(const Setup& setup, u64 seed);

// From the first packet that the path swallows until the sender no longer takes it for good.
Time time_to_doubt_dead_path(const Setup& setup, u64 seed);

// The longest pause in in-order delivery when a plane dies silently.
Time pause_for_dead_plane(const Setup& setup, u64 seed);

// Every host writes to one other. Returns the slowest's time over that of a stream on its own.
double permutation_slowdown(const Setup& setup, u64 bytes, u64 seed);

// The same capacity as one plane, with one path for each stream.
Setup with_single_path(Setup setup);

// Hosts in a random ring each pass on every 1 MiB slice that they receive, 16 slices at a time.
// Returns the time for `slices` of them. With faults, a trunk for every 32 hosts flaps every 100 us
// for as long as the bytes take at line rate, and a spine is away for the middle half of that.
Time ring_time(const Setup& setup, unsigned slices, bool faults, u64 seed);

} // namespace model::cluster
