// SPDX-License-Identifier: GPL-2.0
// From one message of a dump to a value.
#pragma once

#include "message.hpp"

#include <mrc/control.hpp>

namespace mrc::netlink {

Device decode_device(const Attributes& message);
Plane decode_plane(const Attributes& message);
Route decode_route(const Attributes& message);
Path decode_path(const Attributes& message);
QueuePair decode_queue_pair(const Attributes& message);
Denial decode_denial(const Attributes& message);
Event decode_event(const Attributes& message);
std::vector<ProbeOutcome> decode_probes(const Attributes& message);

} // namespace mrc::netlink
