// SPDX-License-Identifier: GPL-2.0
#include "proto.hpp"

#include <catch.hpp>

namespace {

constexpr u32 frame_bytes = 32768;

// Sends as fast as the pacer and a line of 1 Gb/s allow, into a link that marks above `link_kbps`.
// Returns the mean rate of the later half, in kb/s.
u64 settle(mrc_pacer& pacer, u64& now_ns, u32 link_kbps)
{
    constexpr int frames = 8000;
    u64 drained_ns = now_ns;
    u64 half_ns = 0;
    for (int frame = 0; frame < frames; frame++) {
        if (frame == frames / 2)
            half_ns = now_ns;
        mrc_pacer_sent(&pacer, frame_bytes, now_ns);
        const u64 service_ns = u64{frame_bytes} * 8'000'000 / link_kbps;
        drained_ns = std::max(drained_ns, now_ns) + service_ns;
        if (drained_ns - now_ns > 8 * service_ns)
            mrc_pacer_notify(&pacer, 1000, now_ns);
        now_ns = std::max<u64>(pacer.ready_ns, now_ns + u64{frame_bytes} * 8);
    }
    return u64{frames / 2} * frame_bytes * 8'000'000 / (now_ns - half_ns);
}

} // namespace

TEST_CASE("a paced sender settles near its bottleneck, and is let go when that ends")
{
    const u32 link_kbps = GENERATE(50'000, 400'000);
    mrc_pacer pacer{};
    u64 now_ns = 1'000'000;
    const u64 rate_kbps = settle(pacer, now_ns, link_kbps);
    CHECK(rate_kbps > link_kbps * 0.7);
    CHECK(rate_kbps < link_kbps * 1.02);
    settle(pacer, now_ns, 2'000'000);
    CHECK(pacer.rate_kbps == 0);
}

TEST_CASE("a volley of notifications cuts the rate once")
{
    mrc_pacer pacer{};
    for (u64 now_ns = 1'000'000; now_ns < 1'040'000; now_ns += 1000)
        mrc_pacer_notify(&pacer, 1000, now_ns);
    CHECK(pacer.rate_kbps == 500'000);
}
