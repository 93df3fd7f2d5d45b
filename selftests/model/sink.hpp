// SPDX-License-Identifier: GPL-2.0
// The receiving end of a stream. It drives mrc_rx_window and mrc_message as the module's responder
// does.
#pragma once

#include "peer.hpp"

#include <unordered_map>

namespace model {

class Sink {
public:
    struct Counters {
        u64 packets = 0; // delivered in order, as are the bytes and messages
        u64 bytes = 0;
        u64 messages = 0;
        u64 duplicates = 0;
        u64 sacks = 0;
        u64 jobs = 0;
    };

    Sink(World& world, Peer& peer, u32 qpn, u32 first_psn);

    // Throws if it would deliver any packet but the next that the source made, or store any
    // byte in the wrong place or outside its message's turn.
    void receive(const Packet& packet, const mrc_header& header);

    const Counters& counters() const { return counters_; }

    // The longest wait for an in-order delivery since the previous call.
    Time take_longest_pause();

    std::function<void()> on_message;

private:
    enum class Payload : u8 { waiting, in_lane, stored };

    struct Held {
        Packet packet;
        mrc_header header;
        mrc_piece piece;
        Payload payload = Payload::waiting;
    };

    bool admit(u32 psn, const Packet& packet, const mrc_header& header);
    void accept(u32 psn, const Packet& packet, const mrc_header& header);
    void issue(u32 psn, Held& held);
    void finish_job(u32 psn);
    void store(Held& held);
    void deliver(Held& held);
    void deliver_due();
    void send_sacks(const Packet& packet, const mrc_header& trigger);
    void send_nack(const Packet& packet, const mrc_header& trigger, mrc_nack_reason reason);
    void send_ack(const Packet& trigger);
    void send_feedback(mrc_header& header, const Packet& trigger);

    World& world_;
    Peer& peer_;
    u32 qpn_;
    mrc_rx_window window_{};
    mrc_message message_{};
    u64 stored_bytes_ = 0; // of the message under way
    mrc_path_cursor cursor_{};
    u16 feedback_path_ = MRC_NO_PATH;
    std::unordered_map<u32, Held> held_;
    Counters counters_;
    Time reported_at_ = 0;
    Time delivered_at_;
    Time longest_pause_ = 0;
};

} // namespace model
