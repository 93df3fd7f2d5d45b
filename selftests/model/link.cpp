// SPDX-License-Identifier: GPL-2.0
#include "link.hpp"

namespace model {

std::optional<Time> Link::carry(Packet& packet, Time now, Random& random)
{
    if (faults.silent || random.chance(faults.loss)) {
        return std::nullopt;
    }
    const double start = std::max(free_at_, static_cast<double>(now));
    const auto queued_bytes = static_cast<u64>((start - static_cast<double>(now)) / ns_per_byte_);
    if (queued_bytes > queue_.limit_bytes) {
        return std::nullopt;
    }
    const double sending_ns = (packet.size + framing_bytes_) * ns_per_byte_;
    free_at_ = start + sending_ns;
    busy_ns_ += sending_ns;
    return static_cast<Time>(free_at_) + delay_ + random.below(faults.disorder);
}

} // namespace model
