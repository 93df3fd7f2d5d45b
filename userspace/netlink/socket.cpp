// SPDX-License-Identifier: GPL-2.0
#include "socket.hpp"

#include <mrc/error.hpp>
#include <mrc_netlink.h>

#include <fmt/core.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include <cstdlib>
#include <exception>

namespace mrc::netlink {
namespace {

/// The kernel fills each datagram of a dump up to the reader's buffer size, to at most this.
constexpr std::size_t datagram_bytes = 32768;

/// The kernel caps it at net.core.rmem_max.
constexpr int event_buffer_bytes = 4 << 20;

/// Call it straight after libnl, whose own codes are coarser than the errno it leaves behind.
int check(int result, const char* action)
{
    const int code = errno != 0 ? errno : EIO;
    if (result < 0)
        throw Error(code, fmt::format("cannot {}: {}", action, nl_geterror(result)));
    return result;
}

} // namespace

Socket::Socket() : socket_(nl_socket_alloc(), nl_socket_free)
{
    if (!socket_)
        throw std::bad_alloc();
    check(genl_connect(socket_.get()), "open a generic netlink socket");

    const int family = genl_ctrl_resolve(socket_.get(), MRC_GENL_NAME);
    if (family == -NLE_OBJ_NOTFOUND)
        throw Error(ENOENT, "the mrc module is not loaded: run 'modprobe mrc'");
    family_ = static_cast<std::uint16_t>(check(family, "look up the mrc netlink family"));

    enable(NETLINK_EXT_ACK);
    enable(NETLINK_CAP_ACK);
    nl_socket_disable_auto_ack(socket_.get());
    nl_socket_set_msg_buf_size(socket_.get(), datagram_bytes);
    nl_socket_enable_msg_peek(socket_.get());
}

void Socket::enable(int option)
{
    const int on = 1;
    if (setsockopt(nl_socket_get_fd(socket_.get()), SOL_NETLINK, option, &on, sizeof(on)) < 0)
        check(-nl_syserr2nlerr(errno), "ask for extended netlink acknowledgements");
}

void Socket::change(const Request& request)
{
    ask(request, [](const Attributes&) {});
}

void Socket::ask(const Request& request, const ObjectHandler& on_answer)
{
    send(request, NLM_F_ACK);
    Reply reply(request, on_answer);
    receive(reply);
}

void Socket::join_events()
{
    const int group = check(genl_ctrl_resolve_grp(socket_.get(), MRC_GENL_NAME, MRC_GENL_EVENTS),
                            "look up the module's events");
    check(nl_socket_set_buffer_size(socket_.get(), event_buffer_bytes, 0), "make room for events");
    check(nl_socket_add_membership(socket_.get(), group), "subscribe to the module's events");
    check(nl_socket_set_nonblocking(socket_.get()), "subscribe to the module's events");
}

bool Socket::receive_events(const ObjectHandler& on_event)
{
    sockaddr_nl sender{};
    unsigned char* data = nullptr;
    errno = 0;
    const int size = nl_recv(socket_.get(), &sender, &data, nullptr);
    if (size == 0 || size == -NLE_AGAIN)
        return false;
    // The events' numbers show what an overrun has cost.
    if (size < 0 && errno == ENOBUFS)
        return true;
    check(size, "read the module's events");
    const std::unique_ptr<unsigned char, void (*)(void*)> owner(data, std::free);
    // Like a request that was never sent, multicast has sequence number 0.
    const Request none(MRC_CMD_EVENT_GET);
    if (sender.nl_pid == 0)
        Reply(none, on_event).consume({data, static_cast<std::size_t>(size)});
    return true;
}

int Socket::descriptor() const
{
    return nl_socket_get_fd(socket_.get());
}

bool Socket::dump(const Request& request, const ObjectHandler& on_object)
{
    send(request, NLM_F_DUMP);

    // A socket runs one dump at a time, so read this one to its end even if the handler fails.
    std::exception_ptr failure;
    Reply reply(request, [&](const Attributes& object) {
        try {
            if (!failure)
                on_object(object);
        } catch (...) {
            failure = std::current_exception();
        }
    });
    receive(reply);
    if (failure)
        std::rethrow_exception(failure);
    return !reply.interrupted();
}

void Socket::send(const Request& request, std::uint16_t flags)
{
    nlmsghdr* header = nlmsg_hdr(request.get());
    header->nlmsg_type = family_;
    header->nlmsg_flags = flags;
    header->nlmsg_seq = NL_AUTO_SEQ;
    check(nl_send_auto(socket_.get(), request.get()), "send to the kernel");
}

void Socket::receive(Reply& reply)
{
    while (!reply.complete()) {
        sockaddr_nl sender{};
        unsigned char* data = nullptr;
        const int size =
            check(nl_recv(socket_.get(), &sender, &data, nullptr), "read the kernel's reply");
        const std::unique_ptr<unsigned char, void (*)(void*)> owner(data, std::free);
        if (sender.nl_pid == 0)
            reply.consume({data, static_cast<std::size_t>(size)});
    }
}

} // namespace mrc::netlink
