// SPDX-License-Identifier: GPL-2.0
#include "ev_events.hpp"

#include "controller.hpp"

#include <cstring>

namespace mrc::ocp {

EvEvents::EvEvents(std::string dev, int capacity, std::uint32_t version)
    : dev_(std::move(dev)), capacity_(static_cast<std::size_t>(capacity)),
      event_size_(version == MRC_API_VER(1, 0, 0) ? offsetof(mrc_ctl_ev_event, state)
                                                  : sizeof(mrc_ctl_ev_event))
{
}

/// A gap in the numbers counts what this queue, the socket or the module had no room for.
void EvEvents::add(const EvEvent& event)
{
    if (waiting_.size() == capacity_)
        return;
    const std::uint64_t lost =
        queued_ != 0 && event.number > queued_ ? event.number - queued_ - 1 : 0;
    waiting_.push_back({
        .profile_id = event.profile,
        .ev = to_api(event.ev),
        .drop_count = static_cast<std::uint32_t>(std::min<std::uint64_t>(lost, UINT32_MAX)),
        .state = to_api(event.ev.state),
    });
    queued_ = event.number;
}

int EvEvents::take(void* events, int most)
{
    const std::lock_guard lock(mutex_);
    for (const Event& event : stream_.take())
        if (const auto* found = std::get_if<EvEvent>(&event.subject); found && event.dev == dev_)
            add(*found);

    int count = 0;
    for (auto* next = static_cast<char*>(events); count < most && !waiting_.empty(); ++count) {
        std::memcpy(next, &waiting_.front(), event_size_);
        next += event_size_;
        waiting_.pop_front();
    }
    return count;
}

} // namespace mrc::ocp
