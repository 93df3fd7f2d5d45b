// SPDX-License-Identifier: GPL-2.0
// Measuring a link. The two ends find each other by TCP, on their mrc addresses.
#include "commands.hpp"

#include "descriptor.hpp"
#include "interfaces/interfaces.hpp"
#include "repetition.hpp"
#include "reports.hpp"
#include "test_qp.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <poll.h>

#include <algorithm>
#include <sstream>

namespace mrcctl {
namespace {

using namespace mrc::text;

constexpr const char* tcp_port = "4971";
constexpr std::string_view greeting = "mrc-test-1";
constexpr std::size_t longest_line = 100;
constexpr timeval patience{10, 0};

std::vector<mrc::Usage> own_addresses(mrc::Control& control)
{
    auto usages = mrc::diagnose_quietly(control, mrc::take_brief_snapshot(control)).usages;
    if (usages.empty())
        throw mrc::Error(ENODEV, "no mrc device is up with an address: run 'mrcctl doctor'");
    return usages;
}

/// Makes a socket, and has `attach` bind or connect it.
Descriptor open_socket(const mrc::Address& address, const auto& attach)
{
    addrinfo wish{};
    wish.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
    wish.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int code = getaddrinfo(to_string(address).c_str(), tcp_port, &wish, &found))
        throw mrc::Error(EIO, gai_strerror(code));
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
    Descriptor tcp(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int on = 1;
    setsockopt(tcp.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    setsockopt(tcp.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on));
    setsockopt(tcp.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
    attach(tcp.get(), *found);
    return tcp;
}

Descriptor listen_on(const mrc::Address& address)
{
    const std::string action = fmt::format("listen on port {} of {}", tcp_port, to_string(address));
    return open_socket(address, [&](int tcp, const addrinfo& own) {
        require(bind(tcp, own.ai_addr, own.ai_addrlen) == 0 && listen(tcp, 1) == 0, action);
    });
}

Descriptor connect_to(const mrc::Address& peer)
{
    return open_socket(peer, [&](int tcp, const addrinfo& theirs) {
        if (connect(tcp, theirs.ai_addr, theirs.ai_addrlen) == 0)
            return;
        if (errno == ECONNREFUSED)
            throw mrc::Error(ECONNREFUSED,
                             to_string(peer) + " is not waiting: run 'mrcctl test' there first");
        throw mrc::Error(EHOSTUNREACH,
                         fmt::format("{} does not answer: run 'mrcctl doctor', and see that no "
                                     "firewall blocks TCP port {}",
                                     to_string(peer), tcp_port));
    });
}

mrc::Address peer_of(const Descriptor& tcp)
{
    sockaddr_storage storage{};
    auto* peer = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof(storage);
    std::array<char, NI_MAXHOST> text{};
    require(getpeername(tcp.get(), peer, &size) == 0 &&
                getnameinfo(peer, size, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0,
            "tell who has connected");
    return mrc::Address::parse(text.data());
}

void say(const Descriptor& tcp, const std::string& line)
{
    require(send(tcp.get(), line.data(), line.size(), MSG_NOSIGNAL) == std::ssize(line),
            "write to the other end");
}

/// It is cut short if the other end leaves, or says nothing for that long. Zero is for ever.
std::string hear(const Descriptor& tcp, const timeval& wait)
{
    setsockopt(tcp.get(), SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof(wait));
    std::string line;
    for (char next = 0;
         line.size() < longest_line && recv(tcp.get(), &next, 1, 0) == 1 && next != '\n';)
        line += next;
    return line;
}

/// Returns once both queue pairs are ready.
void meet(const Descriptor& tcp, TestQp& qp, const mrc::Address& peer)
{
    const TestCard ours = qp.card();
    say(tcp,
        fmt::format("{} {} {} {} {}\n", greeting, ours.number, ours.mtu, ours.key, ours.buffer));
    std::string word;
    TestCard theirs;
    std::istringstream line(hear(tcp, patience));
    if (line >> word >> theirs.number >> theirs.mtu >> theirs.key >> theirs.buffer &&
        word == greeting) {
        qp.connect(peer, theirs);
        say(tcp, "ready\n");
        if (hear(tcp, patience) == "ready")
            return;
    }
    throw mrc::Error(EPROTO, to_string(peer) + " has failed, or does not run 'mrcctl test'");
}

std::string serve(Invocation& call)
{
    mrc::Control control;
    const std::vector<mrc::Usage> usages = own_addresses(control);
    std::vector<Descriptor> listeners;
    std::vector<pollfd> polled;
    polled.reserve(usages.size());
    for (const mrc::Usage& usage : usages)
        polled.push_back({listeners.emplace_back(listen_on(usage.address)).get(), POLLIN, 0});
    if (!call.json)
        call.out << "On the other node, run: mrcctl test " << to_string(usages[0].address)
                 << std::endl;
    require(poll(polled.data(), polled.size(), -1) > 0, "wait for the other end");
    const auto called = std::ranges::find_if(polled, &pollfd::revents);
    const Descriptor tcp(accept4(called->fd, nullptr, nullptr, SOCK_CLOEXEC));
    const mrc::Address peer = peer_of(tcp);

    TestQp qp(usages[static_cast<std::size_t>(called - polled.begin())]);
    meet(tcp, qp, peer);
    if (hear(tcp, {}) != "passed")
        throw mrc::Error(EIO, "the test failed or was stopped on " + to_string(peer));
    return call.json ? "" : "The test passed, and " + to_string(peer) + " has the figures.\n";
}

LinkTest measure(const mrc::Address& peer, std::chrono::microseconds time)
{
    mrc::Control control;
    const std::vector<mrc::Usage> usages = own_addresses(control);
    const auto usage = std::ranges::find(usages, mrc::source_towards(peer), &mrc::Usage::address);
    if (usage == usages.end())
        throw mrc::Error(ENETUNREACH, fmt::format("no mrc device leads to {}: give the other "
                                                  "node's address on its own mrc device",
                                                  to_string(peer)));
    TestQp qp(*usage);
    const Descriptor tcp = connect_to(peer);
    meet(tcp, qp, peer);

    const std::vector<std::uint64_t> times_ns = qp.time_writes_ns();
    const mrc::Snapshot before = mrc::take_brief_snapshot(control, usage->dev);
    const double rate = qp.stream(time);
    const mrc::Snapshot after = mrc::take_brief_snapshot(control, usage->dev);
    say(tcp, "passed\n");
    return {peer, rate, times_ns[times_ns.size() / 2], times_ns[times_ns.size() * 99 / 100],
            mrc::plane_activity(before, after, usage->dev)};
}

std::string test(Arguments& arguments, Invocation& call)
{
    const auto word = arguments.next_if_any();
    if (!word)
        return serve(call);
    const auto peer = mrc::Address::parse(*word);
    std::chrono::microseconds time = std::chrono::seconds(3);
    arguments.read_keywords({keyword("time", time, parse_duration)});
    const LinkTest result = measure(peer, time);
    return call.json ? to_json(result) : to_text(result);
}

constexpr std::string_view details = R"(Keywords:
  time TIME  for which to measure the rate (default 3s)

Run it without a peer on one node, and then with that node's address on the
other. It needs no privilege. One queue pair writes, and reads the data back to
check it. The planes' shares include any other traffic of the device.
)";

} // namespace

Object test_object()
{
    return {"test",
            {{.run = test,
              .synopsis = "[PEER] [time TIME]",
              .summary = "Measure the rate, the latency and each plane's share",
              .details = details,
              .example = "10.0.0.2"}}};
}

} // namespace mrcctl
