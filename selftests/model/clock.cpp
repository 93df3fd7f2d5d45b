// SPDX-License-Identifier: GPL-2.0
#include "clock.hpp"

#include <algorithm>
#include <bit>

namespace model {

void Clock::schedule(Time when, Event& event)
{
    buckets_[std::bit_width(when ^ base_)].push_back({when, &event});
}

void Clock::after(Time delay, std::function<void()> action)
{
    actions_.emplace_back().act = std::move(action);
    schedule(now_ + delay, actions_.back());
}

// Refills bucket 0 with the earliest events, if those are due by `end`.
bool Clock::advance(Time end)
{
    buckets_[0].clear();
    done_ = 0;
    auto* bucket = std::ranges::find_if_not(buckets_, &std::vector<Entry>::empty);
    if (bucket == buckets_.end()) {
        return false;
    }
    const Time earliest = std::ranges::min(*bucket, {}, &Entry::when).when;
    if (earliest > end) {
        return false;
    }
    now_ = base_ = earliest;
    for (const Entry& entry : *bucket) {
        schedule(entry.when, *entry.event);
    }
    bucket->clear();
    return true;
}

bool Clock::step(Time end)
{
    constexpr size_t lookahead = 4;
    const std::vector<Entry>& due = buckets_[0];
    if (done_ == due.size() && !advance(end)) {
        now_ = end;
        return false;
    }
    if (done_ + lookahead < due.size()) {
        __builtin_prefetch(due[done_ + lookahead].event);
    }
    due[done_++].event->happen();
    return true;
}

void Clock::run_for(Time duration)
{
    const Time end = now_ + duration;
    while (step(end)) {
    }
}

bool Clock::run_until(const std::function<bool()>& done, Time limit)
{
    const Time end = now_ + limit;
    while (!done() && step(end)) {
    }
    return done();
}

void Timer::set(Time when)
{
    due_ = when == 0 ? 0 : std::max(when, clock_.now());
    if (due_ != 0 && (queued_ == 0 || due_ < queued_)) {
        queued_ = due_;
        clock_.schedule(due_, *this);
    }
}

void Timer::happen()
{
    if (queued_ != clock_.now()) {
        return;
    }
    queued_ = 0;
    if (due_ == clock_.now()) {
        due_ = 0;
        expire_();
    } else {
        set(due_);
    }
}

} // namespace model
