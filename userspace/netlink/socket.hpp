// SPDX-License-Identifier: GPL-2.0
#pragma once

#include "reply.hpp"

struct nl_sock;

namespace mrc::netlink {

/// A generic netlink socket that talks to the module's family.
class Socket {
public:
    Socket();

    /// Sends a change and waits for its acknowledgement.
    void change(const Request& request);
    /// The same for a request that is answered before it is acknowledged.
    void ask(const Request& request, const ObjectHandler& on_answer);
    /// Passes on each object of a dump. False means that the dump is inconsistent: ask again.
    [[nodiscard]] bool dump(const Request& request, const ObjectHandler& on_object);

    /// From now on the socket is for receive_events() alone, and does not block.
    void join_events();
    /// Passes on the events of one datagram. Returns false if none is waiting.
    bool receive_events(const ObjectHandler& on_event);
    [[nodiscard]] int descriptor() const;

private:
    void enable(int option);
    void send(const Request& request, std::uint16_t flags);
    void receive(Reply& reply);

    std::unique_ptr<nl_sock, void (*)(nl_sock*)> socket_;
    std::uint16_t family_ = 0;
};

} // namespace mrc::netlink
