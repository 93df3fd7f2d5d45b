// SPDX-License-Identifier: GPL-2.0
#include "sink.hpp"

#include <bit>
#include <stdexcept>
#include <string>
#include <utility>

namespace model {

Sink::Sink(World& world, Peer& peer, u32 qpn, u32 first_psn)
    : world_(world), peer_(peer), qpn_(qpn), delivered_at_(world.clock.now())
{
    mrc_rx_window_init(&window_, first_psn);
}

Time Sink::take_longest_pause()
{
    return std::max(std::exchange(longest_pause_, 0), world_.clock.now() - delivered_at_);
}

void Sink::store(Held& held)
{
    if (held.header.data.msn != static_cast<u16>(counters_.messages + 1)) {
        throw std::logic_error("a message was stored outside its turn");
    }
    if ((held.piece.traits & MRC_IS_LAST) != 0 && stored_bytes_ != held.header.data.address) {
        throw std::logic_error("the end of a message was stored before the rest");
    }
    stored_bytes_ += held.piece.payload_size;
    held.payload = Payload::stored;
}

void Sink::issue(u32 psn, Held& held)
{
    u32 offset = 0;
    if (world_.setup.longest_job == 0 ||
        !mrc_message_issue(&message_, &held.piece, psn - window_.next,
                           std::countr_zero(world_.setup.mtu), &offset)) {
        return;
    }
    if (offset != held.header.data.address) {
        throw std::logic_error("a packet was issued to the wrong place");
    }
    held.payload = Payload::in_lane;
    counters_.jobs++;
    world_.clock.after(world_.random.below(world_.setup.longest_job),
                       [this, psn] { finish_job(psn); });
}

void Sink::finish_job(u32 psn)
{
    const u64 messages_before = counters_.messages;
    store(held_.at(psn));
    const Held trigger = held_.at(psn);
    deliver_due();
    if (mrc_rx_window_report_due(&window_)) {
        send_sacks(trigger.packet, trigger.header);
    }
    if (counters_.messages != messages_before) {
        send_ack(trigger.packet);
    }
}

void Sink::deliver(Held& held)
{
    if (held.packet.serial != static_cast<u32>(counters_.packets)) {
        throw std::logic_error("packet " + std::to_string(held.packet.serial) +
                               " delivered in place of " + std::to_string(counters_.packets));
    }
    if (held.payload == Payload::waiting) {
        store(held);
    }
    mrc_rx_window_advance(&window_);
    message_.room = held.header.data.length;
    if (mrc_message_retire(&message_, &held.piece) && world_.setup.longest_job != 0) {
        for (auto& [psn, later] : held_) {
            issue(psn, later);
        }
    }
    counters_.packets++;
    counters_.bytes += held.piece.payload_size;
    longest_pause_ = std::max(longest_pause_, world_.clock.now() - delivered_at_);
    delivered_at_ = world_.clock.now();
    if ((held.piece.traits & MRC_IS_LAST) != 0) {
        stored_bytes_ = 0;
        counters_.messages++;
        if (on_message) {
            on_message();
        }
    }
}

void Sink::deliver_due()
{
    for (auto next = held_.find(window_.next);
         next != held_.end() && next->second.payload != Payload::in_lane;
         next = held_.find(window_.next)) {
        deliver(held_.extract(next).mapped());
    }
}

void Sink::accept(u32 psn, const Packet& packet, const mrc_header& header)
{
    mrc_rx_window_accept(&window_, psn, packet.size, header.ack_request);
    const u32 overhead = mrc_nominal_size(mrc_packet_size(mrc_header_size(&header), 0));
    const mrc_piece piece{mrc_opcode_traits(header.opcode), packet.size - overhead, 1,
                          header.data.msn};
    if (!mrc_message_is_plausible(&message_, &piece, psn - window_.next)) {
        throw std::logic_error("a sound packet was taken for a stale one");
    }
    issue(psn, held_.emplace(psn, Held{packet, header, piece}).first->second);
    deliver_due();
}

void Sink::send_feedback(mrc_header& header, const Packet& trigger)
{
    header.dest_qpn = qpn_;
    header.psn = header.opcode == MRC_OP_NACK ? header.nack.psn : (window_.next - 1) & MRC_PSN_MASK;
    feedback_path_ =
        mrc_paths_mirror(&peer_.paths(), &cursor_, trigger.path, peer_.usable_planes());
    peer_.send(header, feedback_path_);
}

void Sink::send_sacks(const Packet& packet, const mrc_header& trigger)
{
    mrc_header header{};
    header.opcode = MRC_OP_SACK;
    header.resent = trigger.resent;
    header.timestamp = trigger.has_timestamp ? trigger.timestamp : 0;
    mrc_sack& sack = header.sack;
    sack.mark = packet.marked ? MRC_MARK_SKIP_ONCE : MRC_MARK_NONE;
    sack.answers_probe = trigger.opcode == MRC_OP_PROBE;
    sack.trigger_offset =
        sack.answers_probe
            ? static_cast<s16>(trigger.probe_id)
            : mrc_rx_window_offset(&window_, mrc_rx_window_expand(&window_, trigger.psn));
    if (!sack.answers_probe) {
        const Time now = world_.clock.now();
        header.in_turn = mrc_newcomers_note(&world_.newcomers[packet.dest], &peer_.has_sent_data,
                                            std::exchange(reported_at_, now), now);
    }
    mrc_rx_window_pressure(&window_, held_.size(), world_.setup.held_budget);
    for (bool more = true; more; counters_.sacks++) {
        more = mrc_rx_window_report(&window_, &sack);
        send_feedback(header, packet);
    }
    if (mrc_rx_window_check_due(&window_)) {
        peer_.check(feedback_path_);
    }
}

void Sink::send_nack(const Packet& packet, const mrc_header& trigger, mrc_nack_reason reason)
{
    mrc_header header{};
    header.opcode = MRC_OP_NACK;
    header.resent = trigger.resent;
    header.timestamp = trigger.has_timestamp ? trigger.timestamp : 0;
    header.nack.psn = trigger.psn;
    header.nack.reason = reason;
    send_feedback(header, packet);
}

bool Sink::admit(u32 psn, const Packet& packet, const mrc_header& header)
{
    if (packet.kind == Kind::trimmed) {
        send_nack(packet, header,
                  packet.trimmed_at_last_hop ? MRC_NACK_TRIMMED_LAST_HOP : MRC_NACK_TRIMMED);
        return false;
    }
    if (psn != window_.next && held_.size() >= world_.setup.held_budget) {
        send_nack(packet, header, MRC_NACK_NO_BUFFER);
        return false;
    }
    return true;
}

void Sink::send_ack(const Packet& trigger)
{
    mrc_header header{};
    header.opcode = MRC_OP_ACK;
    header.ack.syndrome = MRC_SYNDROME_ACK;
    send_feedback(header, trigger);
}

void Sink::receive(const Packet& packet, const mrc_header& header)
{
    const u64 messages_before = counters_.messages;
    bool repeat = header.opcode == MRC_OP_PROBE;
    if (!repeat) {
        const u32 psn = mrc_rx_window_expand(&window_, header.psn);
        switch (mrc_rx_window_classify(&window_, psn)) {
        case MRC_ARRIVAL_OUTSIDE:
            throw std::logic_error("the source overran the receive window");
        case MRC_ARRIVAL_DUPLICATE:
            if (packet.kind == Kind::trimmed) {
                return;
            }
            counters_.duplicates++;
            repeat = true;
            break;
        case MRC_ARRIVAL_NEW:
            if (!admit(psn, packet, header)) {
                return;
            }
            accept(psn, packet, header);
        }
    }
    if (repeat) {
        mrc_rx_window_repeat(&window_);
        peer_.check(feedback_path_);
    }
    if (repeat || header.ack_request || header.resent || packet.marked ||
        mrc_rx_window_report_due(&window_)) {
        send_sacks(packet, header);
    }
    if (counters_.messages != messages_before) {
        send_ack(packet);
    }
}

} // namespace model
