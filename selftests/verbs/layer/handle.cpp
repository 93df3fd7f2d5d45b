// SPDX-License-Identifier: GPL-2.0
#include "handle.hpp"

#include <poll.h>

namespace mrc::verbs {

bool wait_readable(int fd, Milliseconds timeout)
{
    pollfd watched{.fd = fd, .events = POLLIN, .revents = 0};
    int ready = 0;
    do {
        ready = poll(&watched, 1, static_cast<int>(timeout.count()));
    } while (ready < 0 && errno == EINTR);
    check(ready < 0 ? -1 : 0, "poll");
    return ready > 0;
}

} // namespace mrc::verbs
