// SPDX-License-Identifier: GPL-2.0
// A completion queue with its own event channel.
#pragma once

#include "device.hpp"

namespace mrc::verbs {

class CompletionQueue {
public:
    CompletionQueue(const Device& device, int entries);

    ibv_cq* get() const { return cq_.get(); }

    std::optional<ibv_wc> poll() const;

    // Polls with short sleeps, which leave a lone CPU to the kernel. It never arms the queue.
    std::optional<ibv_wc> poll_for(Milliseconds timeout) const;

    // Sleeps on the channel instead. A lost event shows as a timeout.
    std::optional<ibv_wc> sleep_for(Milliseconds timeout) const;

    void arm(bool solicited_only = false) const;

    // Takes and acknowledges one event. False if none came.
    bool wait_event(Milliseconds timeout) const;

private:
    Handle<ibv_comp_channel> channel_;
    Handle<ibv_cq> cq_;
};

} // namespace mrc::verbs
