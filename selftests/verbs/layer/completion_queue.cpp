// SPDX-License-Identifier: GPL-2.0
#include "completion_queue.hpp"

#include <stdexcept>
#include <thread>

namespace mrc::verbs {

CompletionQueue::CompletionQueue(const Device& device, int entries)
    : channel_(own(ibv_create_comp_channel(device.context()), "ibv_create_comp_channel")),
      cq_(own(ibv_create_cq(device.context(), entries, nullptr, channel_.get(), 0),
              "ibv_create_cq"))
{
}

std::optional<ibv_wc> CompletionQueue::poll() const
{
    ibv_wc completion{};
    const int count = ibv_poll_cq(get(), 1, &completion);
    if (count < 0)
        throw std::runtime_error("ibv_poll_cq failed");
    return count > 0 ? std::optional(completion) : std::nullopt;
}

std::optional<ibv_wc> CompletionQueue::poll_for(Milliseconds timeout) const
{
    const auto deadline = Clock::now() + timeout;
    for (;;) {
        const bool late = Clock::now() >= deadline;
        if (auto completion = poll(); completion || late)
            return completion;
        std::this_thread::sleep_for(std::chrono::microseconds(300));
    }
}

std::optional<ibv_wc> CompletionQueue::sleep_for(Milliseconds timeout) const
{
    for (;;) {
        if (auto completion = poll())
            return completion;
        arm();
        // A completion that came before the queue was armed raises no event.
        if (auto completion = poll())
            return completion;
        if (!wait_event(timeout))
            return std::nullopt;
    }
}

void CompletionQueue::arm(bool solicited_only) const
{
    check(ibv_req_notify_cq(get(), solicited_only ? 1 : 0), "ibv_req_notify_cq");
}

bool CompletionQueue::wait_event(Milliseconds timeout) const
{
    if (!wait_readable(channel_->fd, timeout))
        return false;
    ibv_cq* cq = nullptr;
    void* context = nullptr;
    check(ibv_get_cq_event(channel_.get(), &cq, &context), "ibv_get_cq_event");
    ibv_ack_cq_events(cq, 1);
    return true;
}

} // namespace mrc::verbs
