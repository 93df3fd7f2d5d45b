// SPDX-License-Identifier: GPL-2.0
// One direction of a cable, with the queue in front of it.
#pragma once

#include "clock.hpp"
#include "packet.hpp"
#include "random.hpp"

#include <limits>
#include <optional>

namespace model {

struct Queue {
    u64 limit_bytes = std::numeric_limits<u64>::max();
};

struct Faults {
    bool silent = false;
    double loss = 0;
    double duplication = 0;
    Time disorder = 0; // each packet is held back by up to this long
};

class Link {
public:
    Link(double bits_per_second, u32 framing_bytes, Time delay, const Queue& queue)
        : ns_per_byte_(8e9 / bits_per_second), framing_bytes_(framing_bytes), delay_(delay),
          queue_(queue)
    {
    }

    // When the packet reaches the far end, if it does.
    std::optional<Time> carry(Packet& packet, Time now, Random& random);

    // How long it has spent sending.
    double busy_ns() const { return busy_ns_; }

    Faults faults;

private:
    double ns_per_byte_;
    u32 framing_bytes_;
    Time delay_;
    Queue queue_;
    double free_at_ = 0;
    double busy_ns_ = 0;
};

} // namespace model
