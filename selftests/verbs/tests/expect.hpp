// SPDX-License-Identifier: GPL-2.0
// Assertions on completions, events and memory. Each ends the test when it fails.
#pragma once

#include "layer/queue_pair.hpp"

#include <catch.hpp>

#include <functional>

namespace mrc::verbs {

// Only a failing test waits this long, so it can allow for an emulated guest on a busy host.
constexpr Milliseconds patience{20'000};

// How long to watch for something that must not happen: several round trips of the slowest fabric.
constexpr Milliseconds quiet_time{60};

// As a default argument, it makes a failure name the line in the test.
struct Caller {
    Caller(const char* file = __builtin_FILE(), size_t line = __builtin_LINE()) : where(file, line)
    {
    }
    Catch::SourceLineInfo where;
};

ibv_wc expect_completion(const CompletionQueue& cq, uint64_t id,
                         ibv_wc_status status = IBV_WC_SUCCESS, Caller caller = {});
ibv_wc expect_success(const CompletionQueue& cq, uint64_t id, ibv_wc_opcode opcode,
                      Caller caller = {});
ibv_wc expect_receive(const CompletionQueue& cq, uint64_t id, size_t length, Caller caller = {});
void expect_flushed(const CompletionQueue& cq, uint64_t first_id, uint64_t last_id,
                    Caller caller = {});
void expect_no_completion(const CompletionQueue& cq, Caller caller = {});

ibv_async_event expect_event(const Device& device, ibv_event_type type, Caller caller = {});
void expect_no_event(const Device& device, Caller caller = {});

void expect_same(Bytes actual, Bytes wanted, Caller caller = {});
void expect_untouched(Bytes actual, Caller caller = {});

// Tries again and again, with short sleeps between.
void expect_eventually(const std::function<bool()>& condition, Caller caller = {});

// In host order; nothing if the completion has none.
std::optional<uint32_t> immediate_of(const ibv_wc& completion);

// The error number of the std::system_error that the action throws, or 0.
int error_of(const std::function<void()>& action);

} // namespace mrc::verbs
