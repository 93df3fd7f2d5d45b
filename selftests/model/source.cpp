// SPDX-License-Identifier: GPL-2.0
#include "source.hpp"

#include <algorithm>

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
    : world_(world), peer_(peer), qpn_(qpn), slots_(first_capacity), pieces_(first_capacity),
      timer_(world.clock, [this] { time_out(); })
{
    const u32 full_size = mrc_packet_size(MRC_MAX_DATA_HEADER_SIZE, world.setup.mtu);
    mrc_sender_init(&sender_, &peer.paths(), &world.setup.timing, first_psn,
                    mrc_nominal_size(full_size), world.random.word(), slots_.data(), slots_.size());
    mrc_nscc_params params{};
    params.line_rate_mbps = world.setup.claimed_rate_mbps;
    params.in_software = MRC_IN_SOFTWARE;
    mrc_nscc_tune(&sender_.cwnd, &params);
}

void Source::post(u64 message_bytes, u64 messages)
{
    posted_.push_back({message_bytes, messages});
    pump();
}

void Source::grow_rings()
{
    std::vector<struct mrc_tx_slot> slots(2 * slots_.size());
    mrc_tx_window_move(&sender_.window, slots.data(), slots.size());
    slots_.swap(slots);
    // A serial number then finds its piece in whichever half it falls.
    pieces_.resize(slots_.size());
    std::copy_n(pieces_.begin(), slots.size(), pieces_.begin() + std::ssize(slots));
}

bool Source::has_new_packet()
{
    if (posted_.empty()) {
        return false;
    }
    if (sender_.window.next - sender_.window.oldest == slots_.size()) {
        grow_rings();
    }
    return !mrc_tx_window_full(&sender_.window);
}

u32 Source::next_payload_size() const
{
    return std::min<u64>(posted_.front().message_bytes - message_offset_, world_.setup.mtu);
}

// Whether the next packet is from the middle of a message, as the one before it was.
bool Source::repeats(const Piece& before) const
{
    return !before.starts_message && !before.ends_message &&
           posted_.front().message_bytes - message_offset_ > world_.setup.mtu;
}

u32 Source::cut_piece()
{
    Batch& batch = posted_.front();
    Piece& piece = pieces_[next_serial_ % pieces_.size()];
    piece.payload_size = next_payload_size();
    piece.starts_message = message_offset_ == 0;
    msn_ += piece.starts_message ? 1 : 0;
    piece.data.msn = msn_;
    piece.data.address = message_offset_;
    piece.data.length = std::min<u64>(batch.message_bytes, UINT32_MAX);
    message_offset_ += piece.payload_size;
    piece.ends_message = message_offset_ == batch.message_bytes;
    if (piece.ends_message) {
        message_offset_ = 0;
        ends_.push_back(sender_.window.next + 1);
        if (--batch.messages == 0) {
            posted_.pop_front();
        }
    }
    return next_serial_++;
}

Source::Piece Source::transmit(u32 psn, u32 serial, u16 path)
{
    const Piece& piece = pieces_[serial % pieces_.size()];
    mrc_header header{};
    if (piece.starts_message) {
        header.opcode = piece.ends_message ? MRC_OP_WRITE_ONLY : MRC_OP_WRITE_FIRST;
    } else {
        header.opcode = piece.ends_message ? MRC_OP_WRITE_LAST : MRC_OP_WRITE_MIDDLE;
    }
    header.data = piece.data;
    header.dest_qpn = qpn_;
    header.has_timestamp = world_.setup.timestamps;
    const mrc_transmission packet{.psn = psn,
                                  .cookie = serial,
                                  .path = path,
                                  .size = nominal_size(header, piece.payload_size),
                                  .last = piece.ends_message};
    mrc_sender_send(&sender_, &packet, &header, world_.clock.now());
    peer_.send(header, path, piece.payload_size, serial);
    counters_.packets++;
    counters_.resends += header.resent ? 1 : 0;
    counters_.by_plane[mrc_path_plane(path)]++;
    return piece;
}

// Sends the new packets that share one frame. As in the module, the middle
// of a message may overstep the congestion window, and only a frame's last packet may be shorter.
u32 Source::send_burst(u16 path, u32 limit)
{
    const u32 segment_size = next_payload_size();
    const auto may_follow = [&](const Piece& before) {
        if (repeats(before) && !mrc_tx_window_full(&sender_.window)) {
            return true;
        }
        return has_new_packet() && mrc_sender_may_send(&sender_) &&
               before.payload_size == segment_size && next_payload_size() <= segment_size;
    };
    for (u32 packets = 1;; packets++) {
        const Piece piece = transmit(sender_.window.next, cut_piece(), path);
        if (packets == limit || !may_follow(piece)) {
            return packets;
        }
    }
}

// As far as a window could reach.
u32 Source::waiting_packets() const
{
    constexpr u64 enough = MRC_WINDOW_PACKETS;
    const u64 mtu = world_.setup.mtu;
    const u64 sent = message_offset_ / mtu;
    u64 count = 0;
    for (auto batch = posted_.begin(); batch != posted_.end() && count < sent + enough; ++batch) {
        count += std::min(batch->messages, enough) *
                 std::max<u64>((batch->message_bytes + mtu - 1) / mtu, 1);
    }
    return std::min(count - sent, enough);
}

bool Source::send_new()
{
    mrc_header header{};
    header.opcode = MRC_OP_WRITE_MIDDLE;
    const u32 size = nominal_size(header, next_payload_size());
    mrc_plane_choice choice{};
    const u16 planes = mrc_sender_plan(&sender_, size, world_.setup.burst, waiting_packets(),
                                       peer_.usable_planes(), &choice);
    const u16 path = mrc_sender_choose_path(&sender_, sender_.window.next, planes);
    if (path != MRC_NO_PATH) {
        const u32 packets = send_burst(path, mrc_sender_take(&sender_, &choice, path));
        mrc_sender_end_frame(&sender_, &choice, path, packets);
    }
    return path != MRC_NO_PATH;
}

bool Source::resend(u32 psn)
{
    const u16 path = mrc_sender_choose_path(&sender_, psn, peer_.usable_planes());
    if (path != MRC_NO_PATH) {
        transmit(psn, mrc_tx_slot(&sender_.window, psn)->cookie, path);
    }
    return path != MRC_NO_PATH;
}

void Source::pump()
{
    for (;;) {
        u32 psn = 0;
        const bool lost = mrc_sender_next_lost(&sender_, &psn);
        if ((!lost && !has_new_packet()) || !mrc_sender_may_send(&sender_)) {
            break;
        }
        if (!(lost ? resend(psn) : send_new())) {
            break;
        }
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
    if (mrc_findings findings{}; mrc_sender_give_up_tail(&sender_, world_.clock.now(), &findings)) {
        peer_.report(findings, sender_.loss.rtt_ns);
        pump();
        return;
    }
    mrc_header header{};
    header.opcode = MRC_OP_PROBE;
    header.dest_qpn = qpn_;
    header.probe_id = mrc_sender_probe(&sender_, world_.clock.now());
    counters_.timeouts++;
    counters_.longest_silence =
        std::max(counters_.longest_silence, world_.clock.now() - sender_.progress_ns);

    const auto probe_on = [&](u16 planes) {
        peer_.send(header, mrc_paths_spray(&peer_.paths(), &sender_.cursor, planes));
    };
    if (sender_.timeouts == 1) {
        probe_on(peer_.usable_planes());
    } else {
        for (unsigned plane = 0; plane < MRC_MAX_PLANES; plane++) {
            probe_on(peer_.usable_planes() & BIT(plane));
        }
        peer_.check_silence(sender_.progress_ns);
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
    while (!ends_.empty() && !mrc_psn_before(sender_.window.oldest, ends_.front())) {
        ends_.pop_front();
        if (on_completion) {
            on_completion();
        }
    }
    pump();
}

} // namespace model
