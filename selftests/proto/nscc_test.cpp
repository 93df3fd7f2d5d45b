// SPDX-License-Identifier: GPL-2.0
// The figures are the standard's, for its reference fabric: 100 Gb/s, 12 us, 4096-byte packets.
#include "proto.hpp"

#include <catch.hpp>
#include <random>

namespace {

constexpr u32 microsecond = 1000;
constexpr u32 packet_size = 4096;
constexpr u32 base_rtt = 12 * microsecond;

using Feedback = struct mrc_nscc_feedback;

struct Window {
    Window()
    {
        params.line_rate_mbps = 100'000;
        params.base_rtt_ns = base_rtt;
        params.target_delay_ns = 9 * microsecond;
        params.max_window = 225'000;
        mrc_nscc_init(&nscc, &base, packet_size, 0);
        mrc_nscc_tune(&nscc, &params);
        mrc_base_rtt_sample(&base, 0, base_rtt, packet_size);
    }

    // Of a sender that the window holds back.
    void sack(u32 delivered, u32 delay, Feedback feedback = {})
    {
        feedback.rtt_ns = base_rtt + delay;
        feedback.sent_ns = now - feedback.rtt_ns;
        feedback.delivered = delivered;
        feedback.size = packet_size;
        nscc.limiting = limited;
        mrc_nscc_feedback(&nscc, &feedback, now);
    }

    void marked_sack(u32 delivered, u32 delay)
    {
        Feedback feedback{};
        feedback.marked = true;
        sack(delivered, delay, feedback);
    }

    mrc_nscc_params params{};
    mrc_base_rtt base{};
    mrc_nscc nscc{};
    u64 now = 1000ULL * microsecond;
    bool limited = true;
};

} // namespace

TEST_CASE_METHOD(Window, "the automatic parameters are the standard's on its reference fabric")
{
    CHECK(nscc.bytes == 225'000);
    CHECK(nscc.scale.fair_increase == 5 * packet_size);
    CHECK(nscc.scale.eta == 614);
    CHECK(nscc.scale.fast_scale == MRC_NSCC_ONE / 4);

    params.max_window = params.target_delay_ns = 0;
    mrc_nscc_tune(&nscc, &params);
    CHECK(nscc.scale.max_window == 225'000);
    CHECK(nscc.scale.target_ns == base_rtt);
    nscc.fabric.trims = true;
    mrc_nscc_tune(&nscc, &params);
    CHECK(nscc.scale.target_ns == 9 * microsecond);
}

TEST_CASE_METHOD(Window, "a long round trip does not raise the gain for the same BDP")
{
    params.target_delay_ns = 0;
    mrc_nscc_tune(&nscc, &params);
    const u32 gain = nscc.scale.proportional;
    params.line_rate_mbps /= 100;
    params.base_rtt_ns *= 100;
    mrc_nscc_tune(&nscc, &params);
    CHECK(nscc.scale.target_ns == 100 * base_rtt);
    CHECK(nscc.scale.proportional == gain);
}

TEST_CASE_METHOD(Window, "unmarked SACKs grow the window by the proportional or the fair increase")
{
    const auto [delay_us, expected] = GENERATE(table<u32, u32>({{3, 103'019}, {10, 107'549}}));
    limited = GENERATE(true, false);
    nscc.bytes = 100'000;
    for (int i = 0; i < 3; i++) {
        CHECK(nscc.bytes == 100'000);
        sack(3 * packet_size, delay_us * microsecond);
    }
    CHECK(nscc.bytes == (limited ? expected : 100'000));
}

TEST_CASE_METHOD(Window, "an unused window regains the size that it began with, and no more")
{
    limited = false;
    nscc.bytes = MRC_NSCC_FIRST_PACKETS * packet_size;
    mrc_nscc_lost(&nscc, packet_size);
    for (int i = 0; i < 100; i++)
        sack(packet_size, 3 * microsecond);
    CHECK(nscc.bytes / packet_size == MRC_NSCC_FIRST_PACKETS);
}

TEST_CASE_METHOD(Window, "a window's worth of SACKs with no delay starts the fast increase")
{
    nscc.bytes = 5 * packet_size;
    sack(5 * packet_size, 0);
    CHECK(nscc.bytes == 5 * packet_size);
    sack(packet_size, 0);
    CHECK(nscc.bytes == 5 * packet_size + packet_size / 4);
    sack(packet_size, 2 * microsecond);
    CHECK(nscc.bytes == 5 * packet_size + packet_size / 4);
}

TEST_CASE_METHOD(Window, "a mark cuts by the average delay over the target, once a round trip")
{
    const auto [delay_us, expected] =
        GENERATE(table<u32, double>({{8, 200'000}, {12, 160'000}, {18, 120'000}, {36, 100'000}}));
    nscc.bytes = 200'000;
    nscc.delay_ns = delay_us * microsecond;
    marked_sack(packet_size, delay_us * microsecond);
    CHECK(nscc.bytes == Approx(expected).margin(4));
    now += 15ULL * microsecond;
    marked_sack(packet_size, delay_us * microsecond);
    // The period has ended, and the share of marks in it takes a little too.
    CHECK(nscc.bytes <= expected + nscc.scale.eta);
    CHECK(nscc.bytes > 0.96 * expected);
}

TEST_CASE_METHOD(Window, "quick adapt takes what an interval delivered, and ignores older trims")
{
    params.no_quick_adapt = GENERATE(false, true);
    mrc_nscc_tune(&nscc, &params);
    mrc_nscc_trimmed(&nscc, packet_size, 100'000, now);
    CHECK(nscc.bytes == 225'000 - packet_size);
    sack(4 * packet_size, 5 * microsecond);
    now += 22ULL * microsecond;
    for (u32 trims = 2; trims < 10; trims++) {
        mrc_nscc_trimmed(&nscc, packet_size, 81'920, now);
        CHECK(nscc.bytes ==
              (params.no_quick_adapt ? 225'000 - trims * packet_size : 4 * packet_size));
    }
}

TEST_CASE_METHOD(Window, "a sender that was idle is not taken for the victim of an incast")
{
    sack(packet_size, 0);
    now += 100ULL * microsecond;
    mrc_nscc_trimmed(&nscc, packet_size, 200'000, now);
    CHECK(nscc.bytes == 225'000 - packet_size);
}

TEST_CASE_METHOD(Window, "a penalty of 64 halves the window in a round trip, until it is restored")
{
    nscc.bytes = 24 * packet_size;
    Feedback feedback{};
    feedback.penalty = 64;
    for (int i = 0; i < 6; i++) {
        feedback.in_flight = nscc.bytes - 4 * packet_size;
        sack(4 * packet_size, 0, feedback);
    }
    CHECK(nscc.bytes == 12 * packet_size);
    feedback.penalty = 0;
    feedback.restore = true;
    sack(0, 0, feedback);
    CHECK(nscc.bytes == 24 * packet_size);
}

TEST_CASE_METHOD(Window, "delay without marks cuts the window only once it has stood")
{
    nscc.delay_ns = 18 * microsecond;
    sack(packet_size, 18 * microsecond);
    CHECK(nscc.bytes == 225'000);
    now += 31ULL * microsecond;
    sack(packet_size, 18 * microsecond);
    CHECK(nscc.bytes < 180'000);
}

// The library traps on a bad shift, a division by zero or a signed overflow.
TEST_CASE_METHOD(Window, "no parameters and no feedback take the window out of its bounds")
{
    std::mt19937 random(GENERATE(range(0, 200)));
    const auto any = [&] { return static_cast<u32>(u64{random()} >> random() % 40); };
    for (u32* field : {&params.line_rate_mbps, &params.base_rtt_ns, &params.target_delay_ns,
                       &params.max_window, &params.fair_increase, &params.fast_scale, &params.eta,
                       &params.gamma, &params.min_decrease_factor, &params.adapt_gate,
                       &params.adapt_delay_ns, &params.adjust_bytes, &params.adjust_period_ns}) {
        *field = any();
    }
    mrc_nscc_tune(&nscc, &params);
    bool bounded = true;
    for (int event = 0; event < 500; event++) {
        Feedback feedback{};
        feedback.marked = random() % 4 == 0;
        feedback.penalty = random() % 8 == 0 ? random() % 128 : 0;
        feedback.restore = random() % 2 == 0;
        feedback.plane = random() % MRC_MAX_PLANES;
        now += any();
        sack(any() % nscc.scale.max_window, any() % (MRC_MAX_RTT_NS - base_rtt), feedback);
        if (random() % 8 == 0) {
            mrc_nscc_trimmed(&nscc, packet_size, any(), now);
        }
        bounded &= nscc.bytes >= packet_size && nscc.bytes <= MRC_WINDOW_PACKETS * packet_size;
    }
    CHECK(bounded);
}
