// SPDX-License-Identifier: GPL-2.0
// Probing every path to a peer.
#pragma once

#include <mrc/control.hpp>

namespace mrc {

/// What became of some probes.
struct Tally {
    std::uint32_t sent = 0;
    std::uint32_t answered = 0;
    std::uint64_t min_rtt_ns = 0; ///< these three are 0 until one is answered
    std::uint64_t max_rtt_ns = 0;
    std::uint64_t sum_rtt_ns = 0;

    void add(const ProbeOutcome& outcome);
    [[nodiscard]] std::uint32_t lost() const { return sent - answered; }
    [[nodiscard]] std::optional<std::uint64_t> mean_rtt_ns() const;
};

/// The device and the address that this node uses towards a peer.
struct Origin {
    std::string dev;
    Address local;
};

/// Asks the kernel's routes. Throws Error if they lead through no mrc device.
Origin origin_for(Control& control, const Address& peer);

struct ProbeOptions {
    std::uint32_t count = 5; ///< for each path
    bool full_size = false;
    std::chrono::microseconds wait = std::chrono::milliseconds(200);
    PathSelector paths{};
};

struct ProbedPath {
    Path path;
    Tally tally;
};

/// Probes the peer's paths whatever their health. Its module answers.
std::vector<ProbedPath> probe_peer(Control& control, const Address& peer,
                                   const ProbeOptions& options = {});

} // namespace mrc
