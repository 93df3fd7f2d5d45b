// SPDX-License-Identifier: GPL-2.0
#include "source.hpp"

namespace model {

namespace {

constexpr u32 first_capacity = 16;
constexpr Time max_probe_interval = 100 * millisecond;

u16 nominal_size(const mrc_header& header, u32 payload_size)
{
    return mrc_nominal_size(mrc_packet_size(mrc_header_size(&header), payload_size));
}

} // namespace

Source::Source(World& world, Peer& peer, u32 qpn, u32 first_psn)
    : world_(world), peer_(peer), qpn_(qpn), slots_(first_capacity), pieces_(MRC_TX_MAX_SLOTS),
      timer_(world.clock, [this] { time_out(); })
{
    mrc_header full{};
    full.opcode = MRC_OP_WRITE_MIDDLE;
    full.has_timestamp = world.setup.timestamps;
    mrc_sender_init(&sender_, &peer.paths(), &world.setup.timing, first_psn,
                    nominal_size(full, world.setup.mtu), world.random.word(), slots_.data(),
                    slots_.size());
    mrc_nscc_tune(&sender_.cwnd, &world.setup.nscc);
}

void Source::post(u64 message_bytes, u64 messages)
{
    posted_.push_back({message_bytes, messages});
    pump();
}

bool Source::has_new_packet()
{
    if (posted_.empty()) {
        return false;
    }
    if (sender_.window.next - sender_.window.oldest == slots_.size()) {
        std::vector<struct mrc_tx_slot> larger(2 * slots_.size());
        mrc_tx_window_move(&sender_.window, larger.data(), larger.size());
        slots_.swap(larger);
    }
    return !mrc_tx_window_full(&sender_.window);
}

u32 Source::cut_piece()
{
    Batch& batch = posted_.front();
    Piece& piece = pieces_[next_serial_ % pieces_.size()];
    piece.payload_size = std::min<u64>(batch.message_bytes - message_offset_, world_.setup.mtu);
    message_offset_ += piece.payload_size;
    piece.ends_message = message_offset_ == batch.message_bytes;
    if (piece.ends_message) {
        message_offset_ = 0;
        if (--batch.messages == 0) {
            posted_.pop_front();
        }
    }
    return next_serial_++;
}

void Source::transmit(u32 psn, u32 serial, u16 path)
{
    const Piece& piece = pieces_[serial % pieces_.size()];
    mrc_header header{};
    header.opcode = piece.ends_message ? MRC_OP_WRITE_LAST : MRC_OP_WRITE_MIDDLE;
    header.dest_qpn = qpn_;
    header.has_timestamp = world_.setup.timestamps;
    const mrc_transmission packet{.psn = psn,
                                  .cookie = serial,
                                  .path = path,
                                  .size = nominal_size(header, piece.payload_size),
                                  .last = posted_.empty()};
    mrc_sender_send(&sender_, &packet, &header, world_.clock.now());
    peer_.send(header, path, piece.payload_size, serial);
    counters_.packets++;
    counters_.resends += header.resent ? 1 : 0;
    counters_.by_plane[mrc_path_plane(path)]++;
}

void Source::pump()
{
    for (;;) {
        u32 psn = 0;
        const bool lost = mrc_sender_next_lost(&sender_, &psn);
        if ((!lost && !has_new_packet()) || !mrc_sender_may_send(&sender_)) {
            break;
        }
        psn = lost ? psn : sender_.window.next;
        const u16 path = mrc_sender_choose_path(&sender_, psn, peer_.usable_planes());
        if (path == MRC_NO_PATH) {
            break;
        }
        transmit(psn, lost ? mrc_tx_slot(&sender_.window, psn)->cookie : cut_piece(), path);
    }
    arm();
}

void Source::arm()
{
    timer_.set(idle() ? 0 : mrc_sender_deadline(&sender_, max_probe_interval));
}

void Source::time_out()
{
    // Other streams may have moved the deadline.
    if (world_.clock.now() < mrc_sender_deadline(&sender_, max_probe_interval)) {
        arm();
        return;
    }
    mrc_header header{};
    header.opcode = MRC_OP_PROBE;
    header.dest_qpn = qpn_;
    header.probe_id = mrc_sender_probe(&sender_, world_.clock.now());
    counters_.timeouts++;

    const auto probe_on = [&](u16 planes) {
        peer_.send(header, mrc_paths_spray(&peer_.paths(), &sender_.cursor, planes));
    };
    if (sender_.timeouts == 1) {
        probe_on(peer_.usable_planes());
    } else {
        for (unsigned plane = 0; plane < MRC_MAX_PLANES; plane++) {
            probe_on(peer_.usable_planes() & BIT(plane));
        }
    }
    pump();
}

void Source::receive(const mrc_header& header)
{
    const Time now = world_.clock.now();
    mrc_findings findings{};
    if (header.opcode == MRC_OP_SACK) {
        mrc_sender_sack(&sender_, &header, now, &findings);
    } else if (header.opcode == MRC_OP_NACK) {
        mrc_sender_nack(&sender_, &header, now, &findings);
        counters_.nacks++;
    } else {
        const u32 psn = mrc_psn_expand(sender_.window.oldest, header.psn);
        mrc_sender_ack(&sender_, psn + 1, now, &findings);
    }
    peer_.report(findings, sender_.loss.rtt_ns);
    pump();
}

} // namespace model
