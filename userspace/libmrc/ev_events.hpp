// SPDX-License-Identifier: GPL-2.0
// A bounded queue of one device's EV events.
#pragma once

#include <mrc/events.hpp>
#include <mrc_ctl.h>

#include <deque>
#include <mutex>

namespace mrc::ocp {

class EvEvents {
public:
    /// `version` is the API's, which decides the size of an event.
    EvEvents(std::string dev, int capacity, std::uint32_t version);

    /// Readable when there may be new ones. The device's other events wake it too.
    [[nodiscard]] int descriptor() const { return stream_.descriptor(); }
    int take(void* events, int most);

private:
    void add(const EvEvent& event);

    std::string dev_;
    std::size_t capacity_;
    std::size_t event_size_;
    EventStream stream_;
    std::mutex mutex_;
    std::deque<mrc_ctl_ev_event> waiting_;
    std::uint64_t queued_ = 0; ///< the number of the last event that found room
};

} // namespace mrc::ocp
