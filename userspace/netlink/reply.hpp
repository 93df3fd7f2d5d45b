// SPDX-License-Identifier: GPL-2.0
// Following the kernel's reply to one request. libnl's own receive loop would turn errno values
// into codes of its own, and lose both the extended ACK and the error that ends a dump.
#pragma once

#include "message.hpp"

#include <functional>

struct nlmsghdr;

namespace mrc::netlink {

using ObjectHandler = std::function<void(const Attributes&)>;

class Reply {
public:
    /// `request`, as it was sent, must outlive the reply.
    Reply(const Request& request, ObjectHandler on_object);

    /// Takes the next datagram. Throws Error if it holds a refusal.
    void consume(Bytes datagram);

    [[nodiscard]] bool complete() const { return complete_; }
    /// The objects changed during the dump, so it may have missed or repeated some.
    [[nodiscard]] bool interrupted() const { return interrupted_; }

private:
    void handle(const nlmsghdr& header);
    void finish(const nlmsghdr& header, std::size_t fixed_size);

    const Request& request_;
    ObjectHandler on_object_;
    bool complete_ = false;
    bool interrupted_ = false;
};

} // namespace mrc::netlink
