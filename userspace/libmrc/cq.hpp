// SPDX-License-Identifier: GPL-2.0
// Completion queues of both kinds, and the channels that they notify.
#pragma once

#include "device.hpp"
#include "ev_events.hpp"

#include <condition_variable>

/// An epoll set, because the events of the two kinds come from different descriptors.
struct mrc_comp_channel {
    mrc_comp_channel() = default;
    mrc_comp_channel(const mrc_comp_channel&) = delete;
    mrc_comp_channel& operator=(const mrc_comp_channel&) = delete;
    ~mrc_comp_channel();

    ibv_comp_channel* verbs = nullptr;
    int epoll = -1;

    std::mutex mutex;
    std::map<mrc_cq*, unsigned> event_cqs; ///< each with its unacknowledged events
    std::condition_variable acknowledged;
};

struct mrc_cq {
    std::shared_ptr<mrc::ocp::Device> device;
    void* user_context = nullptr;
    mrc_comp_channel* channel = nullptr;
    ibv_cq* verbs = nullptr;                      ///< for work completions
    std::unique_ptr<mrc::ocp::EvEvents> events{}; ///< or else for EV events
};
