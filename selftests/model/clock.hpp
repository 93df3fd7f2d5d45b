// SPDX-License-Identifier: GPL-2.0
// Virtual time: a queue of events, and timers on it.
#pragma once

#include "proto.hpp"

#include <deque>
#include <functional>
#include <queue>
#include <vector>

namespace model {

using Time = u64; // nanoseconds

constexpr Time microsecond = 1000;
constexpr Time millisecond = 1000 * microsecond;
constexpr Time second = 1000 * millisecond;

class Event {
public:
    virtual ~Event() = default;
    virtual void happen() = 0;
};

class Clock {
public:
    Time now() const { return now_; }

    // The event must outlive the wait. Those due at the same time happen in the order given.
    void schedule(Time when, Event& event);
    void after(Time delay, std::function<void()> action);

    void run_for(Time duration);

    // Returns whether `done` came true within the limit.
    bool run_until(const std::function<bool()>& done, Time limit);

private:
    struct Entry {
        Time when;
        u64 order;
        Event* event;

        bool operator<(const Entry& other) const
        {
            return when != other.when ? when > other.when : order > other.order;
        }
    };

    struct Action final : Event {
        std::function<void()> act;
        void happen() override { act(); }
    };

    bool step(Time end);

    Time now_ = second; // the protocol takes 0 for "never"
    u64 scheduled_ = 0;
    std::priority_queue<Entry> queue_;
    std::deque<Action> actions_;
};

// Cheap to push back, as a timeout is on every packet.
class Timer final : Event {
public:
    Timer(Clock& clock, std::function<void()> expire) : clock_(clock), expire_(std::move(expire)) {}
    Timer(const Timer&) = delete;

    // A time of 0 stops it.
    void set(Time when);

private:
    void happen() override;

    Clock& clock_;
    std::function<void()> expire_;
    Time due_ = 0;
    Time queued_ = 0;
};

} // namespace model
