// SPDX-License-Identifier: GPL-2.0
#include "link.hpp"

#include <algorithm>

namespace model {

bool Link::admit(Packet& packet, u64 queued_bytes, Random& random) const
{
    if (packet.kind != Kind::data) {
        const bool first = queue_.control_first && packet.kind != Kind::probe;
        return first || queued_bytes <= queue_.limit_bytes;
    }
    if (queued_bytes > queue_.limit_bytes) {
        packet.kind = Kind::trimmed;
        packet.size = mrc_nominal_size(trimmed_header_size);
        return queue_.trims;
    }
    if (queued_bytes > queue_.mark_from_bytes) {
        packet.marked |= random.below(queue_.mark_all_bytes - queue_.mark_from_bytes) <
                         queued_bytes - queue_.mark_from_bytes;
    }
    return true;
}

std::optional<Time> Link::carry(Packet& packet, Time now, Random& random)
{
    if (packet.kind == Kind::data) {
        offered_data_at_ = now;
    }
    if (faults.silent || packet.size > faults.mtu || random.chance(faults.loss)) {
        return std::nullopt;
    }
    const auto present = static_cast<double>(now);
    const double ns_per_byte = ns_per_byte_ * faults.slowdown;
    free_at_ = std::max(free_at_, present);
    if (!admit(packet, static_cast<u64>((free_at_ - present) / ns_per_byte), random)) {
        return std::nullopt;
    }
    if (random.chance(faults.stall_chance)) {
        free_at_ += static_cast<double>(random.below(faults.stall));
    }
    const double sending_ns = (packet.size + framing_bytes_) * ns_per_byte;
    free_at_ += sending_ns;
    const bool first =
        queue_.control_first && (packet.kind == Kind::control || packet.kind == Kind::trimmed);
    const Time arrival = static_cast<Time>(first ? present + sending_ns : free_at_) + delay_ +
                         faults.detour + random.below(faults.disorder);
    if (faults.moderation != 0 && arrival > noticed_at_) {
        noticed_at_ = std::max(arrival, noticed_at_ + faults.moderation);
    }
    return std::max({arrival, noticed_at_, faults.held_until});
}

} // namespace model
