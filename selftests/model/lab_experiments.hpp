// SPDX-License-Identifier: GPL-2.0
// Experiments on a model of the lab's fabric. Rates are payload, as shares of a host's line rate.
#pragma once

#include "setups.hpp"

namespace model::lab {

double random_loss(double loss, u64 seed);

struct SilentSpines {
    double worst_rate;  // over any 100 ms
    unsigned bad_after; // paths, a second after the spines' return
};
SilentSpines silent_spines(unsigned burst, u64 seed);

struct LossyPath {
    double rate;
    double use; // of the lossy trunk, as a share of what it carried when healthy
};
LossyPath lossy_trunk(u64 seed);

struct CarrierLoss {
    double rate;
    double pause_round_trips; // the worst stream's, in its round trips under load
};
CarrierLoss carrier_loss(unsigned streams, u64 seed);

// The receiver's port goes down or up every 100 ms, with or without its knowing.
double flapping_port(bool silently, u64 seed);

enum class Switches { trim, mark, drop_late, drop_early };

struct Incast {
    double rate;      // of the seven together
    double fairness;  // Jain's index
    double bystander; // as a share of its rate without the incast
    double resent;    // share of the seven's packets
};
Incast incast(Switches switches, u64 seed);

struct DeadReturn {
    double rate;
    double plane_share;  // of the data, on the plane whose way back is dead
    unsigned bad_return; // paths that the receiver has condemned
};
DeadReturn dead_return(u64 seed);

// Fast ports, and hosts that take in 5 Gb/s and stall for up to 3 ms, a tenth of the time in all.
// Returns the rate as a share of the hosts' limit.
double noisy_hosts(u64 seed);

// The round trip grows by 20 ms in mid-stream. Returns the rate from a second later on.
double longer_paths(unsigned burst, u64 seed);

// The round trip goes from 1 ms to 20 ms between two streams. Returns the second's rate, from its
// twentieth round trip to its fortieth.
double longer_after_idle(u64 seed);

// The same, but only the round trip of plane N grows, by 2 N ms.
double skewed_after_idle(u64 seed);

// One write at a time over 20 ms, of which each tenth loses its last packet. Returns how many round
// trips those take on average.
double tail_loss(u64 seed);

// One plane runs at half speed.
double slow_plane(Switches switches, u64 seed);

// The same with deep plain queues, and 256 streams that each have two packets under way.
struct SmallStreams {
    double rate;
    double resent;
};
SmallStreams small_streams(u64 seed);

} // namespace model::lab
