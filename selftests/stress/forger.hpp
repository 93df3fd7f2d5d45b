// SPDX-License-Identifier: GPL-2.0
// A node that is only a packet socket at h1's end of the first cable, and sends h2 whatever a test
// likes. scenarios/guard-packets.sh tells h2 where to find its addresses.
#pragma once

#include "layer/region.hpp"
#include "proto.hpp"

#include <vector>

namespace mrc::verbs {

using Frame = std::vector<uint8_t>; // from the IP header on

constexpr const char* forged_peer = "fd00:0:0:1::99";
constexpr const char* forged_stranger = "fd00:0:0:1::98";

// The headers and the padded payload. It sets the pad, and the P_Key if that is 0.
Frame transport_of(mrc_header header, Bytes payload = {});

// An envelope from that address to h2's.
mrc_envelope envelope_from(const std::string& source);

// Puts an envelope of the right lengths in front, and the right iCRC behind.
Frame seal(const Frame& transport, mrc_envelope envelope = envelope_from(forged_peer));

class Forger {
public:
    Forger();
    Forger(const Forger&) = delete;
    Forger& operator=(const Forger&) = delete;
    ~Forger();

    void send(const Frame& frame) const;

    struct Answer {
        mrc_header header;
        size_t size; // from the BTH to the iCRC
    };

    // The next packet from h2 with this opcode. Throws if none comes.
    Answer await(uint8_t opcode) const;

private:
    int socket_;
    int port_;
};

} // namespace mrc::verbs
