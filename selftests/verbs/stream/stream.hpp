// SPDX-License-Identifier: GPL-2.0
// A pipelined stream of RDMA writes between two devices, each write compared with its source.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace mrc::stream {

using Seconds = std::chrono::duration<double>;

struct Settings {
    std::string from; // a device, or the folder where a side on another machine is met
    std::string to;
    uint32_t size = 65536; // bytes in a write
    uint32_t depth = 32;   // writes in flight on each QP
    uint32_t qps = 1;
    unsigned ack_timeout = 14;
    bool relaxed_ordering = false;
    bool after_atomic = false;
    Seconds duration{2};
    Seconds interval{0.1};
    Seconds settling{}; // pauses that begin within it are not counted
};

struct Result {
    Seconds start_unix{};
    std::vector<uint64_t> interval_bytes; // what completed in each interval of the duration
    uint64_t writes = 0;                  // with those that completed after the duration
    Seconds longest_pause{};              // between two successful completions
    Seconds longest_pause_start{};        // from the start of the stream
    uint64_t failed_completions = 0;
    uint64_t refused_verbs = 0;
    uint64_t wrong_writes = 0;
    std::string first_error; // empty if all went well
};

// Calls `started` once connected, just before the first write.
Result run(const Settings& settings, const std::function<void()>& started);

// Whether the writer is on another machine. Then serve() is the target, until the folder is
// removed.
bool only_serves(const Settings& settings);
void serve(const Settings& settings);

} // namespace mrc::stream
