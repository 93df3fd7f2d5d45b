// SPDX-License-Identifier: GPL-2.0
// Hosts on a fabric, and the streams between them. One seed gives one run.
#pragma once

#include "sink.hpp"
#include "source.hpp"

#include <map>

namespace model {

struct Stream {
    Stream(World& world, Peer& there, Peer& back, u32 qpn, u32 first_psn)
        : source(world, there, qpn, first_psn), sink(world, back, qpn, first_psn)
    {
    }

    Source source;
    Sink sink;
};

class Network : public World {
public:
    Network(const Setup& setup, u64 seed);

    Peer& peer(u32 local, u32 remote);
    const std::deque<Stream>& streams() const { return streams_; }
    Stream& connect(u32 from, u32 to, u32 first_psn = 0);

    // A stream that never runs out of 1 MiB messages.
    Stream& flood(u32 from, u32 to);

    // A drained plane still receives; one without a carrier does not.
    void set_drained(u32 host, unsigned plane, bool drained);
    void set_carrier(u32 host, unsigned plane, bool carrier);

    // Runs for a while. Returns each stream's in-order payload as a share of a host's line rate.
    std::vector<double> measure(Time duration);

private:
    void deliver(const Packet& packet);

    std::map<std::pair<u32, u32>, Peer> peers_;
    std::deque<Stream> streams_; // by QP number, which is the same at both ends
};

} // namespace model
