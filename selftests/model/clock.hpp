// SPDX-License-Identifier: GPL-2.0
// Virtual time: a queue of events, and timers on it.
#pragma once

#include "proto.hpp"

#include <array>
#include <deque>
#include <functional>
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
        Event* event;
    };

    struct Action final : Event {
        std::function<void()> act;
        void happen() override { act(); }
    };

    bool advance(Time end);
    bool step(Time end);

    Time now_ = second; // the protocol takes 0 for "never"

    // A radix heap, which unlike a binary one stays fast with a million packets under way. An
    // entry's bucket is the highest bit in which its time differs from `base_`, that of bucket 0.
    std::array<std::vector<Entry>, 65> buckets_;
    Time base_ = now_;
    size_t done_ = 0; // of bucket 0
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
