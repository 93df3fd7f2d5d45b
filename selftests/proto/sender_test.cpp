// SPDX-License-Identifier: GPL-2.0
#include "proto.hpp"

#include <algorithm>
#include <catch.hpp>
#include <deque>
#include <tuple>
#include <vector>

namespace {

constexpr u64 millisecond = 1'000'000;
constexpr u16 packet_size = 4180;

// A sender whose feedback is written by hand. Its first PSN is 0.
struct Stream {
    Stream()
    {
        const mrc_timing timing{.assumed_rtt_ns = 20 * millisecond, .jitter_ns = 1000};
        mrc_paths_shape(&paths, 0b11, 2, now);
        mrc_sender_init(&sender, &paths, &timing, 0, packet_size, 1, slots.data(), slots.size());
    }

    mrc_header send(u32 psn, unsigned plane, bool last = false)
    {
        mrc_transmission packet{};
        packet.psn = psn;
        packet.path = mrc_path_id(plane, 0);
        packet.size = packet_size;
        packet.last = last;
        mrc_header header{};
        header.has_timestamp = timestamps;
        mrc_sender_send(&sender, &packet, &header, now++);
        return header;
    }

    // The bitmap starts at the first missing PSN.
    static mrc_header sack(u32 first_missing, u32 trigger, u64 bitmap)
    {
        mrc_header header{};
        header.sack.cumulative_psn = (first_missing - 1) & MRC_PSN_MASK;
        header.sack.trigger_offset = static_cast<s16>(trigger - first_missing + 1);
        header.sack.bitmap = bitmap << 1 | 1;
        header.sack.out_of_order = __builtin_popcountll(bitmap);
        return header;
    }

    bool receive(u64 after, const mrc_header& header)
    {
        now += after;
        return mrc_sender_sack(&sender, &header, now, &findings);
    }

    mrc_nack_verdict nack(u32 psn, u8 reason)
    {
        mrc_header header{};
        header.nack.psn = psn;
        header.nack.reason = reason;
        return mrc_sender_nack(&sender, &header, now, &findings);
    }

    // Measures a round trip of 1 ms on plane 0 and 5 ms on plane 1, with PSNs 0 and 1.
    void measure()
    {
        send(0, 0);
        send(1, 1);
        receive(millisecond, sack(1, 0, 0));
        receive(4 * millisecond, sack(2, 1, 0));
    }

    int load(unsigned plane) const { return paths.load.plane[plane].bytes.counter; }

    bool has_lost(u32 expected) const
    {
        u32 psn = 0;
        return mrc_sender_next_lost(&sender, &psn) && psn == expected;
    }

    std::vector<struct mrc_tx_slot> slots = std::vector<struct mrc_tx_slot>(256);
    mrc_paths paths{};
    mrc_sender sender{};
    mrc_findings findings{};
    u64 now = millisecond;
    bool timestamps = false;
};

auto fields(const struct mrc_tx_slot& slot)
{
    return std::tuple(slot.sent_ns, slot.previous, slot.next, slot.path, slot.size, +slot.state);
}

} // namespace

TEST_CASE("repeating a packet does what sending each one would, until the window is full")
{
    const u32 range = GENERATE(128, 1024); // below the ring's size, and above
    Stream singly;
    Stream at_once;
    singly.sender.window.range = at_once.sender.window.range = range;
    const mrc_tx_window& window = singly.sender.window;
    while (!mrc_tx_window_full(&window)) {
        const unsigned plane = window.next % 2;
        at_once.send(window.next, plane);
        singly.send(window.next, plane);
        u32 count = 0;
        u16 expected = 0;
        for (; count < 6 && !mrc_tx_window_full(&window); count++) {
            singly.now--;
            expected |= singly.send(window.next, plane).ack_request ? BIT(count) : 0;
        }
        u16 requests = 0;
        REQUIRE(mrc_sender_repeat(&at_once.sender, 6, &requests) == count);
        REQUIRE(requests == expected);
        CHECK((count == 6 || requests >> (count - 1) == 1));
    }
    CHECK(at_once.sender.window.bytes_in_flight == std::min(range, 256U) * packet_size);
    for (const unsigned plane : {0, 1})
        CHECK(at_once.load(plane) == singly.load(plane));
    CHECK(std::ranges::equal(at_once.slots, singly.slots, {}, fields, fields));
}

TEST_CASE_METHOD(Stream, "a gap is a loss only after its own plane's round trip")
{
    const unsigned plane = GENERATE(0, 1);
    measure();
    send(2, plane);
    send(3, 0);
    receive(millisecond, sack(2, 3, 0b10));
    CHECK_FALSE(has_lost(2));
    send(4, 0);
    receive(millisecond, sack(2, 4, 0b110));
    CHECK(has_lost(2) == (plane == 0));
    CHECK(findings.blamed_count == (plane == 0 ? 1 : 0));
}

TEST_CASE_METHOD(Stream, "a SACK that came by a far longer plane is old news of a queue")
{
    const u64 head_start = GENERATE(4, 7) * millisecond;
    measure();
    for (u32 psn = 2; psn < 6; psn++)
        send(psn, 0);
    now += head_start;
    send(6, 1);
    // PSN 5 is expected to take 4 ms, and the news of it has 3 ms more than the margin allows for.
    receive(5 * millisecond, sack(5, 6, 0b10));
    CHECK(has_lost(5) == (head_start == 7 * millisecond));
}

TEST_CASE_METHOD(Stream, "a packet's time in a lane does not count towards its loss")
{
    measure();
    send(2, 0);
    sender.has_unsent = true;
    sender.first_unsent = 2;
    now += 50 * millisecond;
    send(3, 0);
    receive(millisecond, sack(2, 3, 0b10));
    CHECK_FALSE(has_lost(2));

    sender.has_unsent = false;
    mrc_sender_delayed(&sender, 2, 1, now);
    CHECK(mrc_sender_deadline(&sender, 1000 * millisecond) > now);
    send(4, 0);
    receive(millisecond, sack(2, 4, 0b110));
    CHECK_FALSE(has_lost(2));
    send(5, 0);
    receive(millisecond, sack(2, 5, 0b1110));
    CHECK(has_lost(2));
}

TEST_CASE_METHOD(Stream, "an excused wait is taken off the peer's silence once")
{
    mrc_sender_progress(&sender, 100);
    mrc_sender_excuse(&sender, 150, 180);
    CHECK(sender.progress_ns == 130);
    mrc_sender_excuse(&sender, 180, 170);
    CHECK(sender.progress_ns == 130);
    mrc_sender_progress(&sender, 200);
    mrc_sender_excuse(&sender, 180, 250);
    CHECK(sender.progress_ns == 250);
}

TEST_CASE_METHOD(Stream, "a lost tail is found by a probe, and not by the timeout")
{
    measure();
    CHECK(send(2, 0, true).ack_request);
    now = mrc_sender_deadline(&sender, 1000 * millisecond);
    mrc_header answer = sack(2, 0, 0);
    answer.sack.answers_probe = true;
    answer.sack.trigger_offset = static_cast<s16>(mrc_sender_probe(&sender, now));
    CHECK_FALSE(has_lost(2));
    receive(millisecond, answer);
    CHECK(has_lost(2));
    CHECK(send(2, 1).resent);

    receive(millisecond, sack(3, 2, 0));
    CHECK(findings.needless_resends == 1);
    CHECK(paths.data_rtt.plane_ns[0] > 10 * millisecond);
}

TEST_CASE_METHOD(Stream, "after a loss, a last packet is given up without asking, until that errs")
{
    const auto gives_up = [&](u32 psn) {
        send(psn, 0, true);
        now = mrc_sender_deadline(&sender, 1000 * millisecond);
        return mrc_sender_give_up_tail(&sender, now, &findings);
    };
    measure();
    CHECK_FALSE(gives_up(2));
    receive(0, sack(3, 2, 0));
    mrc_loss_found(&sender.loss);
    REQUIRE(gives_up(3));
    CHECK(has_lost(3));
    send(3, 1);
    receive(millisecond, sack(4, 3, 0));
    CHECK(findings.needless_resends == 1);
    CHECK_FALSE(gives_up(4));
}

TEST_CASE_METHOD(Stream, "a plane's load is what is in flight on it, and ends with the sender")
{
    for (u32 psn = 0; psn < 4; psn++)
        send(psn, psn % 2);
    receive(millisecond, sack(1, 0, 0));
    nack(1, MRC_NACK_TRIMMED);
    CHECK((load(0) == packet_size && load(1) == packet_size));
    mrc_sender_stop(&sender);
    CHECK((load(0) == 0 && load(1) == 0));
}

TEST_CASE_METHOD(Stream, "timeouts back off to a limit, which a long wait raises to a second")
{
    measure();
    send(2, 0);
    const u64 began = now;
    std::vector<u64> waits;
    for (int i = 0; i < 60; i++) {
        waits.push_back(mrc_sender_deadline(&sender, 100 * millisecond) - now);
        CHECK(waits.back() <= std::max(100 * millisecond, (now - began) / 7));
        now += waits.back();
        mrc_sender_probe(&sender, now);
    }
    CHECK(waits.front() < 15 * millisecond);
    CHECK(std::ranges::is_sorted(waits));
    CHECK(std::ranges::count(waits, 100 * millisecond) >= 4);
    CHECK(waits.back() == 1000 * millisecond);
}

TEST_CASE_METHOD(Stream,
                 "a loss is found although the round trip has leapt past the probes' interval")
{
    constexpr u64 round_trip = 500 * millisecond;
    measure();
    send(2, 0, true);
    const u64 began = now;
    std::deque<std::pair<u64, u16>> answers;
    while (!has_lost(2) && now < began + 3 * round_trip) {
        if (now >= mrc_sender_deadline(&sender, 20 * millisecond))
            answers.emplace_back(now + round_trip, mrc_sender_probe(&sender, now));
        now += millisecond;
        for (; !answers.empty() && answers.front().first <= now; answers.pop_front()) {
            mrc_header answer = sack(2, 0, 0);
            answer.sack.answers_probe = true;
            answer.sack.trigger_offset = static_cast<s16>(answers.front().second);
            receive(0, answer);
        }
    }
    CHECK(has_lost(2));
}

TEST_CASE_METHOD(Stream, "feedback about packets never sent is refused")
{
    send(0, 0);
    CHECK_FALSE(receive(1000, sack(2, 1, 0)));
    CHECK_FALSE(mrc_sender_ack(&sender, 2, now, &findings));
    CHECK(sender.window.bytes_in_flight == packet_size);
}

TEST_CASE_METHOD(Stream, "a refused packet is resent and blames no path")
{
    send(0, 0);
    mrc_sender_refused(&sender, 0);
    CHECK(has_lost(0));
    CHECK(sender.window.bytes_in_flight == 0);
    receive(1000, sack(1, 0, 0));
    CHECK_FALSE(has_lost(0));
    CHECK(findings.blamed_count == 0);
}

TEST_CASE_METHOD(Stream, "six NACK reasons resend the packet once, and blame no path")
{
    const u8 reason = GENERATE(MRC_NACK_TRIMMED, MRC_NACK_TRIMMED_LAST_HOP, MRC_NACK_NO_BITMAP,
                               MRC_NACK_NO_BUFFER, MRC_NACK_NO_RESOURCE, MRC_NACK_OUTSIDE_WINDOW);
    const u32 window = sender.cwnd.bytes;
    send(0, 0);
    CHECK(nack(0, reason) == MRC_NACK_RESEND);
    CHECK(has_lost(0));
    CHECK(sender.cwnd.bytes == window - packet_size);
    CHECK(findings.blamed_count == 0);
    CHECK((paths.skips[0] != 0) == (reason == MRC_NACK_TRIMMED));

    const u16 path = mrc_sender_choose_path(&sender, 0, 0b11);
    CHECK(mrc_path_plane(path) == 1);
    send(0, 1);
    CHECK(nack(0, reason) == MRC_NACK_IGNORED);
}

TEST_CASE_METHOD(Stream, "the seventh NACK reason is fatal, and an unknown one is ignored")
{
    send(0, 0);
    CHECK(nack(0, 0x55) == MRC_NACK_IGNORED);
    CHECK(nack(1, MRC_NACK_UNEXPECTED) == MRC_NACK_IGNORED);
    CHECK(nack(0, MRC_NACK_UNEXPECTED) == MRC_NACK_FATAL);
    CHECK_FALSE(has_lost(0));
}

TEST_CASE_METHOD(Stream, "an echoed mark skips the path, and the stronger one blames it")
{
    const u8 mark = GENERATE(MRC_MARK_NONE, MRC_MARK_SKIP_ONCE, MRC_MARK_ALWAYS_SKIP);
    send(0, 0);
    mrc_header header = sack(1, 0, 0);
    header.sack.mark = mark;
    receive(millisecond, header);
    CHECK(paths.skips[0] == (mark == MRC_MARK_SKIP_ONCE ? 1 : 0));
    CHECK(findings.blamed_count == (mark == MRC_MARK_ALWAYS_SKIP ? 1 : 0));
}

TEST_CASE_METHOD(Stream, "a dynamic MPR is adopted only from a SACK that moves the window")
{
    const bool dynamic = GENERATE(true, false);
    mrc_sender_agree(&sender, 8, dynamic, true);
    const auto range_after = [&](u32 first_missing, u8 mpr) {
        mrc_header header = sack(first_missing, first_missing - 1, 0);
        header.sack.mpr = mpr;
        receive(1000, header);
        return sender.window.range / MRC_MPR_UNIT;
    };
    send(0, 0);
    send(1, 0);
    CHECK(range_after(1, 2) == (dynamic ? 2 : 8));
    CHECK(range_after(1, 5) == (dynamic ? 2 : 8));
    CHECK(range_after(2, 20) == 8);
}

TEST_CASE_METHOD(Stream,
                 "bytes that the peer has counted are not in flight, if packets go with them")
{
    const u16 unnamed = GENERATE(0, 2);
    sender.heeds_total = true;
    for (u32 psn = 0; psn < 8; psn++)
        send(psn, 0);
    mrc_header header = sack(0, 7, 0);
    header.sack.out_of_order = 1 + unnamed;
    header.sack.received_units = (3 * packet_size + 255) / 256;
    receive(1000, header);
    sender.cwnd.bytes = 6 * packet_size;
    CHECK(mrc_sender_may_send(&sender) == (unnamed != 0));
    sender.cwnd.bytes = 5 * packet_size;
    CHECK(!mrc_sender_may_send(&sender));
}

TEST_CASE_METHOD(Stream, "the peer's service time is taken off the round trip")
{
    constexpr u32 service_ns = 2000 * MRC_TIMESTAMP_UNIT_NS;
    const bool agreed = GENERATE(true, false);
    timestamps = GENERATE(true, false);
    mrc_sender_agree(&sender, MRC_MAX_MPR, true, agreed);
    const mrc_header sent = send(0, 0);
    mrc_header header = sack(1, 0, 0);
    header.timestamp = mrc_timestamp_echo(sent.timestamp, false, service_ns);
    receive(millisecond - 1, header);
    CHECK(findings.rtt_ns == millisecond - (agreed ? service_ns : 0));
}

TEST_CASE_METHOD(Stream, "a queue that another stream has met is not taken for loss")
{
    measure();
    paths.data_rtt.plane_ns[0] = 10 * millisecond;
    send(2, 0);
    now += 4 * millisecond;
    send(3, 1);
    receive(millisecond, sack(2, 3, 0b10));
    CHECK_FALSE(has_lost(2));
}

TEST_CASE_METHOD(Stream, "a new stream waits for the peer's round trip before it probes")
{
    send(0, 0);
    CHECK(mrc_sender_deadline(&sender, 0) < now + 21 * millisecond);
    paths.data_rtt.any_ns = 80 * millisecond;
    CHECK(mrc_sender_deadline(&sender, 0) > now + 160 * millisecond);
}

TEST_CASE_METHOD(Stream, "the oldest packet is resent first")
{
    send(0, 0);
    send(1, 0);
    nack(1, MRC_NACK_NO_BUFFER);
    nack(0, MRC_NACK_TRIMMED);
    CHECK(has_lost(0));
}
