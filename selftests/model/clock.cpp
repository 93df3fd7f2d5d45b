// SPDX-License-Identifier: GPL-2.0
#include "clock.hpp"

namespace model {

void Clock::schedule(Time when, Event& event)
{
    queue_.push({when, scheduled_++, &event});
}

void Clock::after(Time delay, std::function<void()> action)
{
    actions_.emplace_back().act = std::move(action);
    schedule(now_ + delay, actions_.back());
}

bool Clock::step(Time end)
{
    if (queue_.empty() || queue_.top().when > end) {
        now_ = end;
        return false;
    }
    const Entry entry = queue_.top();
    queue_.pop();
    now_ = entry.when;
    entry.event->happen();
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
