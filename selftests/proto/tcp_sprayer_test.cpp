// SPDX-License-Identifier: GPL-2.0
#include "path_table.hpp"

#include <catch.hpp>

namespace {

constexpr u32 buffer_bytes = 60'000;

// A sender that keeps so many buffers in flight on two planes, each of which is a queue.
struct Flow : Table {
    struct Receipt {
        u32 psn;
        unsigned plane;
    };

    void send()
    {
        mrc_tcp_ticket ticket{
            .size = buffer_bytes, .segment_size = 1500, .path = 0, .psn = 0, .congested = false};
        mrc_tcp_spray(&sprayer, &paths, 0b11, &timing, now, &ticket, &findings);
        const unsigned plane = mrc_path_plane(ticket.path);
        sent.at(plane)++;
        told_to_slow |= ticket.congested;
        free_at.at(plane) = std::max(free_at.at(plane), now) + buffer_time.at(plane);
        if (plane != dead_plane) {
            receipts.emplace(free_at.at(plane) + millisecond, Receipt{ticket.psn, plane});
        }
    }

    void run_with(size_t in_flight, int buffers)
    {
        while (buffers > 0) {
            if (receipts.size() < in_flight) {
                send();
                buffers--;
                continue;
            }
            const auto first = receipts.extract(receipts.begin());
            now = first.key();
            mrc_tcp_receipt(&sprayer, first.mapped().psn, now, &findings);
        }
    }

    mrc_tcp_sprayer sprayer{};
    mrc_findings findings{};
    std::array<u64, 2> buffer_time{5 * millisecond, 5 * millisecond};
    std::array<u64, 2> free_at{};
    std::array<int, 2> sent{};
    std::multimap<u64, Receipt> receipts;
    unsigned dead_plane = MRC_MAX_PLANES;
    bool told_to_slow = false;
};

} // namespace

TEST_CASE_METHOD(Flow, "TCP's buffers follow the planes' speeds, past the wrap of their ids")
{
    buffer_time[1] = 4 * buffer_time[0];
    // Until the slow plane has been measured, its buffers seem overdue.
    run_with(12, 100);
    findings = {};
    run_with(12, 70'000);
    CHECK(sent[0] > 3 * sent[1]);
    CHECK(sent[0] < 6 * sent[1]);
    CHECK(findings.blamed_count == 0);
}

TEST_CASE_METHOD(Flow, "TCP is slowed only by a queue of its own")
{
    run_with(3, 200);
    CHECK_FALSE(told_to_slow);
    run_with(16, 200);
    CHECK(told_to_slow);
}

TEST_CASE_METHOD(Flow, "a buffer without a receipt speaks against its path")
{
    run_with(4, 200);
    dead_plane = 1;
    run_with(4, 20);
    REQUIRE(findings.blamed_count > 0);
    for (const u16 path : std::span(findings.blamed).first(findings.blamed_count)) {
        CHECK(mrc_path_plane(path) == 1);
    }
}

TEST_CASE_METHOD(Flow, "a plane that has lost a buffer does not get the resend")
{
    run_with(4, 200);
    dead_plane = 1;
    while (findings.blamed_count == 0) {
        run_with(4, 1);
    }
    const int before = sent[1];
    run_with(4, 8);
    CHECK(sent[1] == before);
}

TEST_CASE_METHOD(Flow, "a receipt counts once, and only for a buffer in flight")
{
    send();
    const auto [psn, plane] = receipts.begin()->second;
    const auto in_flight = [&, index = plane] { return sprayer.load.plane[index].bytes.counter; };
    mrc_tcp_receipt(&sprayer, psn + MRC_TCP_BUFFERS, now, &findings);
    CHECK(in_flight() == buffer_bytes);
    mrc_tcp_receipt(&sprayer, psn, now, &findings);
    mrc_tcp_receipt(&sprayer, psn, now, &findings);
    CHECK(in_flight() == 0);
}
