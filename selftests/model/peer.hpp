// SPDX-License-Identifier: GPL-2.0
// One host's dealings with another, as the module's peers and endpoint requests have them.
#pragma once

#include "world.hpp"

namespace model {

class Peer {
public:
    Peer(World& world, u32 local, u32 remote);

    mrc_paths& paths() { return paths_; }
    u16 usable_planes() const { return world_.up_planes[local_]; }
    unsigned count(mrc_path_health health) const;
    u64 probes_sent() const { return probes_sent_; }

    void send(const mrc_header& header, u16 path, u32 payload_size = 0, u32 serial = 0);
    void receive(const Packet& packet, const mrc_header& header);

    void report(const mrc_findings& findings, u32 rtt_ns);
    void check(u16 path);
    void check_silence(Time since);

    // The timer does this, and the host when one of its planes comes or goes.
    void poll();

    bool has_sent_data = false;

private:
    void answer(const Packet& packet, const mrc_header& request);

    World& world_;
    u32 local_;
    u32 remote_;
    std::vector<u64> memory_; // holds paths_, less the entries that its layout leaves unused
    mrc_paths& paths_;
    Timer timer_;
    u64 probes_sent_ = 0;
};

} // namespace model
