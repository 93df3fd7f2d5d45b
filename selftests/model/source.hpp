// SPDX-License-Identifier: GPL-2.0
// The sending end of a stream of writes. It drives mrc_sender as the module's requester does for
// signalled writes, in bursts that share a path.
#pragma once

#include "peer.hpp"

namespace model {

class Source {
public:
    struct Counters {
        u64 packets = 0;
        u64 resends = 0;
        u64 nacks = 0;
        u64 timeouts = 0;
        Time longest_silence = 0; // from progress to a timeout
        std::array<u64, MRC_MAX_PLANES> by_plane{};
    };

    Source(World& world, Peer& peer, u32 qpn, u32 first_psn);

    void post(u64 message_bytes, u64 messages = 1);
    void receive(const mrc_header& header);

    bool idle() const { return posted_.empty() && mrc_tx_window_empty(&sender_.window); }
    const mrc_sender& sender() const { return sender_; }
    const Counters& counters() const { return counters_; }

    std::function<void()> on_completion;

private:
    struct Batch {
        u64 message_bytes;
        u64 messages;
    };

    // What the owner must remember to build a packet again. A slot's cookie leads to it.
    struct Piece {
        u32 payload_size;
        bool starts_message;
        bool ends_message;
        mrc_data data; // its address is its offset in the message
    };

    void grow_rings();
    bool has_new_packet();
    u32 next_payload_size() const;
    bool repeats(const Piece& before) const;
    u32 cut_piece();
    Piece transmit(u32 psn, u32 serial, u16 path);
    u32 send_burst(u16 path, u32 limit);
    u32 waiting_packets() const;
    bool send_new();
    bool resend(u32 psn);
    void pump();
    void arm();
    void time_out();

    World& world_;
    Peer& peer_;
    u32 qpn_;
    std::vector<struct mrc_tx_slot> slots_;
    std::vector<Piece> pieces_; // a ring, by serial number
    mrc_sender sender_{};
    Timer timer_;
    std::deque<Batch> posted_;
    u64 message_offset_ = 0;
    std::deque<u32> ends_; // of the messages that are sent and not complete: the PSN after each
    u16 msn_ = 0;
    u32 next_serial_ = 0;
    Counters counters_;
};

} // namespace model
