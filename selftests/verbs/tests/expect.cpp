// SPDX-License-Identifier: GPL-2.0
#include "expect.hpp"
#include "fixture.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <cstring>
#include <thread>

namespace mrc::verbs {
namespace {

// One request may be thousands of packets, which take the debug kernel some 20 s on a lossy fabric.
Milliseconds completion_patience()
{
    return environment("LAB_KERNEL") == "debug" ? 4 * patience : patience;
}

std::string describe(uint64_t id, ibv_wc_status status)
{
    return "request " + std::to_string(id) + ": " + ibv_wc_status_str(status);
}

std::string describe(const std::optional<ibv_wc>& completion)
{
    return completion ? describe(completion->wr_id, completion->status) : "no completion";
}

std::string describe(const std::optional<ibv_async_event>& event)
{
    return event ? ibv_event_type_str(event->event_type) : "no event";
}

} // namespace

ibv_wc expect_completion(const CompletionQueue& cq, uint64_t id, ibv_wc_status status,
                         Caller caller)
{
    const auto completion = cq.poll_for(completion_patience());
    INFO("called from " << caller.where);
    REQUIRE(describe(completion) == describe(id, status));
    return *completion;
}

ibv_wc expect_success(const CompletionQueue& cq, uint64_t id, ibv_wc_opcode opcode, Caller caller)
{
    const ibv_wc completion = expect_completion(cq, id, IBV_WC_SUCCESS, caller);
    INFO("called from " << caller.where);
    REQUIRE(completion.opcode == opcode);
    return completion;
}

ibv_wc expect_receive(const CompletionQueue& cq, uint64_t id, size_t length, Caller caller)
{
    const ibv_wc completion = expect_success(cq, id, IBV_WC_RECV, caller);
    INFO("called from " << caller.where);
    REQUIRE(completion.byte_len == length);
    return completion;
}

void expect_flushed(const CompletionQueue& cq, uint64_t first_id, uint64_t last_id, Caller caller)
{
    for (uint64_t id = first_id; id <= last_id; id++)
        expect_completion(cq, id, IBV_WC_WR_FLUSH_ERR, caller);
}

void expect_no_completion(const CompletionQueue& cq, Caller caller)
{
    INFO("called from " << caller.where);
    REQUIRE(describe(cq.poll_for(quiet_time)) == "no completion");
}

ibv_async_event expect_event(const Device& device, ibv_event_type type, Caller caller)
{
    const auto event = device.next_event(patience);
    INFO("called from " << caller.where);
    REQUIRE(describe(event) == ibv_event_type_str(type));
    return *event;
}

void expect_no_event(const Device& device, Caller caller)
{
    INFO("called from " << caller.where);
    REQUIRE(describe(device.next_event(quiet_time)) == "no event");
}

void expect_same(Bytes actual, Bytes wanted, Caller caller)
{
    if (actual.size() != wanted.size())
        FAIL(caller.where << ": " << actual.size() << " bytes, not " << wanted.size());
    if (actual.empty() || std::memcmp(actual.data(), wanted.data(), actual.size()) == 0) {
        SUCCEED();
        return;
    }
    const auto [got, want] = std::mismatch(actual.begin(), actual.end(), wanted.begin());
    if (got == actual.end())
        FAIL(caller.where << ": the bytes were wrong, and became right a moment later");
    FAIL(caller.where << ": byte " << got - actual.begin() << " of " << actual.size() << " is "
                      << int{*got} << ", not " << int{*want});
}

void expect_untouched(Bytes actual, Caller caller)
{
    const Pages zeros = map_pages(actual.size() + 1);
    expect_same(actual, {zeros.get(), actual.size()}, caller);
}

void expect_eventually(const std::function<bool()>& condition, Caller caller)
{
    const auto deadline = Clock::now() + patience;
    while (!condition()) {
        if (Clock::now() > deadline)
            FAIL(caller.where << ": still not so after " << patience.count() << " ms");
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    SUCCEED();
}

std::optional<uint32_t> immediate_of(const ibv_wc& completion)
{
    if ((completion.wc_flags & IBV_WC_WITH_IMM) == 0)
        return std::nullopt;
    return ntohl(completion.imm_data);
}

int error_of(const std::function<void()>& action)
{
    try {
        action();
        return 0;
    } catch (const std::system_error& error) {
        return error.code().value();
    }
}

} // namespace mrc::verbs
