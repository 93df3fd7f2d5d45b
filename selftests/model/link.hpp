// SPDX-License-Identifier: GPL-2.0
// One direction of a cable, with the queue in front of it.
#pragma once

#include "clock.hpp"
#include "packet.hpp"
#include "random.hpp"

#include <limits>
#include <optional>

namespace model {

constexpr u64 unlimited = std::numeric_limits<u64>::max();

struct Queue {
    u64 limit_bytes = unlimited;
    u64 mark_from_bytes = unlimited; // the chance of an ECN mark rises from 0 here
    u64 mark_all_bytes = unlimited;  // to 1 here
    bool trims = false;              // data beyond the limit, which is otherwise dropped
    bool control_first = false;      // control and trimmed packets do not wait
};

struct Faults {
    bool silent = false;
    double loss = 0;
    double duplication = 0;
    Time disorder = 0;   // each packet is held back by up to this long
    Time detour = 0;     // and by this long
    u64 mtu = unlimited; // nominal bytes
    double slowdown = 1;
    double stall_chance = 0; // for each packet
    Time stall = 0;          // the longest
    Time moderation = 0;     // arrivals are noticed only this often
    Time held_until = 0;     // and not before this
};

class Link {
public:
    Link(double bits_per_second, u32 framing_bytes, Time delay, const Queue& queue)
        : ns_per_byte_(8e9 / bits_per_second), framing_bytes_(framing_bytes), delay_(delay),
          queue_(queue)
    {
    }

    // When the packet reaches the far end, if it does. It may be marked or trimmed.
    std::optional<Time> carry(Packet& packet, Time now, Random& random);

    // When it was last offered a data packet.
    Time offered_data_at() const { return offered_data_at_; }

    // When its queue will be empty.
    Time free_at() const { return static_cast<Time>(free_at_); }

    Faults faults;

private:
    bool admit(Packet& packet, u64 queued_bytes, Random& random) const;

    double ns_per_byte_;
    u32 framing_bytes_;
    Time delay_;
    Queue queue_;
    double free_at_ = 0;
    Time offered_data_at_ = 0;
    Time noticed_at_ = 0; // the latest interrupt, under moderation
};

} // namespace model
