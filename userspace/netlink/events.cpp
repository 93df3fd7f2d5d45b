// SPDX-License-Identifier: GPL-2.0
#include "decode.hpp"
#include "socket.hpp"

#include <mrc/events.hpp>

#include <fmt/core.h>

namespace mrc {
namespace {

/// So that take() returns even in a storm.
constexpr std::size_t max_events_taken = 4096;

std::string words_for(const UnknownEvent&)
{
    return "an event that only a newer mrcctl knows";
}

std::string words_for(const PathEvent& path)
{
    const PathSelector place{.plane = path.plane, .uplink = path.uplink, .slot = path.slot};
    return fmt::format("path {}: {} {}{}", to_string(path.state), to_string(path.peer),
                       to_string(place), path.srv6 ? " srv6 " + to_string(*path.srv6) : "");
}

std::string words_for(const PlaneEvent& plane)
{
    return fmt::format("plane {}: {} ({})", to_string(plane.state), plane.plane, plane.port);
}

std::string words_for(const QpEvent& qp)
{
    std::string who = std::to_string(qp.number);
    if (qp.process)
        who += " of " + *qp.process + (qp.pid ? fmt::format("[{}]", *qp.pid) : "");
    if (qp.peer && qp.peer_number)
        who += fmt::format(" to {} qp {}", to_string(*qp.peer), *qp.peer_number);
    return fmt::format("qp failed: {}: {}", who, explain(qp.error));
}

std::string words_for(const EvEvent& event)
{
    return fmt::format("ev {}: profile {} port {} {}", to_string(event.ev.state), event.profile,
                       event.ev.port, to_string(event.ev.value));
}

} // namespace

std::string describe(const Event& event)
{
    return std::visit([](const auto& subject) { return words_for(subject); }, event.subject);
}

EventStream::EventStream() : socket_(std::make_unique<netlink::Socket>())
{
    socket_->join_events();
}

EventStream::EventStream(EventStream&&) noexcept = default;
EventStream& EventStream::operator=(EventStream&&) noexcept = default;
EventStream::~EventStream() = default;

int EventStream::descriptor() const
{
    return socket_->descriptor();
}

std::vector<Event> EventStream::take()
{
    std::vector<Event> events;
    const auto keep = [&](const netlink::Attributes& message) {
        Event event = netlink::decode<Event>(message);
        std::uint64_t& latest = latest_[event.dev];
        if (latest != 0 && event.number > latest)
            event.missed = event.number - latest - 1;
        latest = event.number;
        events.push_back(std::move(event));
    };
    while (events.size() < max_events_taken && socket_->receive_events(keep)) {
    }
    return events;
}

} // namespace mrc
