// SPDX-License-Identifier: GPL-2.0
// Checking that this node is fit for a job.
#pragma once

#include <mrc/activity.hpp>

namespace mrc {

/// A warning is about something that is not this node's fault, or need not stop a job.
enum class Severity : std::uint8_t { ok, warning, fault };

struct Finding {
    Severity severity = Severity::ok;
    std::string dev;   ///< empty if it concerns the whole node
    std::string check; ///< such as "planes"
    std::string text;
    std::string fix{}; ///< empty if all is well
};

/// What a program needs to know to use a device.
struct Usage {
    std::string dev;
    std::string rdma_name;
    Address address;
    std::uint32_t gid_index = 0;
    std::uint8_t prefix_length = 0; ///< of a range in which a program may take any GID
};

struct Diagnosis {
    std::vector<Finding> findings;
    std::vector<Usage> usages; ///< each device's best comes first

    [[nodiscard]] bool healthy() const;
};

/// All the checks. It needs no privilege, and a missing module is a finding. It takes up to a
/// second if a next hop does not answer.
Diagnosis diagnose(const DeviceFilter& dev = {});

/// The checks that a snapshot allows without sending or loading anything: all but next hops, the
/// provider, memlock, and the advice on queues and CPUs.
Diagnosis diagnose_quietly(Control& control, const Snapshot& snapshot);

std::string to_string(Severity severity);

} // namespace mrc
