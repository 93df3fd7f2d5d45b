// SPDX-License-Identifier: GPL-2.0
// What has happened to paths, planes and queue pairs.
#pragma once

#include <mrc/objects.hpp>
#include <mrc/profile.hpp>

#include <map>
#include <memory>
#include <variant>

namespace mrc {

namespace netlink {
class Socket;
}

/// A path became bad, or good after that. Passing suspicion is not an event.
struct PathEvent {
    Address peer;
    std::uint32_t plane = 0;
    std::uint32_t slot = 0;
    std::optional<std::uint32_t> uplink;
    std::optional<Ipv6> srv6;
    PathState state = PathState::bad;
};

struct PlaneEvent {
    std::uint32_t plane = 0;
    std::string port;
    PlaneState state = PlaneState::down;
};

/// A queue pair failed.
struct QpEvent {
    std::uint32_t number = 0;
    std::optional<Address> peer;
    std::optional<std::uint32_t> peer_number;
    std::optional<std::uint32_t> pid;
    std::optional<std::string> process;
    QpError error;
};

/// An EV entered a state that its profile reports.
struct EvEvent {
    std::uint64_t profile = 0;
    Ev ev;
    std::uint64_t number = 0; ///< counts the device's EV events from 1
};

/// Of a kind that a newer module has added.
struct UnknownEvent {};

struct Event {
    using Subject = std::variant<UnknownEvent, PathEvent, PlaneEvent, QpEvent, EvEvent>;

    std::string dev;
    std::uint64_t number = 0;  ///< counts from 1 on each device
    std::uint64_t time_ns = 0; ///< since 1970
    Subject subject;
    std::uint64_t missed = 0; ///< from an EventStream: the events lost just before this one
};

/// One line, without the time and the device.
std::string describe(const Event& event);

/// The events of the caller's network namespace, from now on. It needs no privilege.
class EventStream {
public:
    EventStream();
    EventStream(EventStream&&) noexcept;
    EventStream& operator=(EventStream&&) noexcept;
    ~EventStream();

    /// Becomes readable when take() has something, for poll() and its like.
    [[nodiscard]] int descriptor() const;
    /// Those that have arrived. It never blocks.
    std::vector<Event> take();

private:
    std::unique_ptr<netlink::Socket> socket_;
    std::map<std::string, std::uint64_t> latest_; ///< each device's number
};

} // namespace mrc
