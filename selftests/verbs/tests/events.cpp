// SPDX-License-Identifier: GPL-2.0
// Events of both kinds, draining the send queue, and CQs that overflow or are resized.
#include "fixture.hpp"

namespace mrc::verbs {
namespace {

TEST_CASE("An armed CQ raises one event and an unarmed one none", "[rc]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const auto exchange = [&pair](uint64_t id) {
        pair.post_receive(id, id * KiB, KiB);
        pair.a.qp.post(pair.send(id, id * KiB, KiB));
        expect_completion(pair.a.send_cq, id);
        expect_receive(pair.b.receive_cq, id, KiB);
    };

    exchange(0);
    CHECK_FALSE(a.send_cq.wait_event(quiet_time));
    a.send_cq.arm();
    b.receive_cq.arm();
    exchange(1);
    exchange(2);
    for (const CompletionQueue* cq : {&a.send_cq, &b.receive_cq}) {
        CHECK(cq->wait_event(patience));
        CHECK_FALSE(cq->wait_event(quiet_time));
    }
    pair.expect_arrived(0, 3 * KiB);
}

TEST_CASE("A program that sleeps on events misses none", "[rc]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    for (uint64_t id = 0; id < 64; id++) {
        pair.post_receive(id, id * KiB, KiB);
        a.qp.post(pair.send(id, id * KiB, KiB));
        for (const CompletionQueue* cq : {&b.receive_cq, &a.send_cq}) {
            const auto completion = cq->sleep_for(patience);
            REQUIRE(completion);
            REQUIRE(completion->status == IBV_WC_SUCCESS);
            REQUIRE(completion->wr_id == id);
        }
    }
    pair.expect_arrived(0, 64 * KiB);
}

TEST_CASE("A CQ armed for solicited completions ignores the others", "[events]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    pair.post_receive(1, 0, piece);
    pair.post_receive(2, piece, piece);
    b.receive_cq.arm(true);
    a.qp.post(pair.send(1, 0, piece));
    expect_receive(b.receive_cq, 1, piece);
    REQUIRE_FALSE(b.receive_cq.wait_event(quiet_time));

    ibv_wc_status status = IBV_WC_SUCCESS;
    SECTION("a solicited SEND wakes it")
    {
        a.qp.post(pair.send(2, piece, piece).with_flags(IBV_SEND_SOLICITED));
    }
    SECTION("a solicited WRITE_WITH_IMM wakes it")
    {
        a.qp.post(pair.write(2, piece, piece).with_immediate(1).with_flags(IBV_SEND_SOLICITED));
    }
    SECTION("an error wakes it")
    {
        status = IBV_WC_WR_FLUSH_ERR;
        b.qp.move_to(IBV_QPS_ERR);
    }
    CHECK(b.receive_cq.wait_event(patience));
    expect_completion(b.receive_cq, 2, status);
    pair.expect_arrived(0, status == IBV_WC_SUCCESS ? 2 * piece : piece);
}

TEST_CASE("The first request to reach a queue pair in RTR raises COMM_EST", "[events]")
{
    const Hosts hosts;
    const End a(hosts.first);
    const End b(hosts.second);
    a.qp.connect(b.qp.address());
    b.qp.to_init();
    b.qp.to_rtr(a.qp.address());
    expect_no_event(hosts.second);
    expect_working(a, b);
    CHECK(expect_event(hosts.second, IBV_EVENT_COMM_EST).element.qp == b.qp.get());
    expect_no_event(hosts.second);
}

TEST_CASE("A responder learns by an event of a fault that no completion can tell", "[events]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    a.qp.post(Work::write(1, {a.memory.sge()}, Remote{}));
    CHECK(expect_event(b.device, IBV_EVENT_QP_ACCESS_ERR).element.qp == b.qp.get());
    expect_no_event(b.device);
}

TEST_CASE("Ordinary traffic and a requested ERR raise no event", "[events]")
{
    const Pair pair;
    expect_working(pair.a, pair.b);
    pair.a.qp.move_to(IBV_QPS_ERR);
    expect_no_event(pair.first);
    expect_no_event(pair.second);
}

TEST_CASE("SQD finishes what was begun, starts nothing new, and still receives", "[events]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    a.qp.post(pair.send(1, 3 * piece, piece));
    expect_no_completion(a.send_cq);

    ibv_qp_attr draining{};
    draining.qp_state = IBV_QPS_SQD;
    draining.en_sqd_async_notify = 1;
    a.qp.modify(draining, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY);
    a.qp.post(pair.write(2, 4 * piece, piece));
    expect_no_event(a.device);
    CHECK(a.qp.query().sq_draining == 1);

    pair.post_receive(3, 3 * piece, piece);
    CHECK(expect_event(a.device, IBV_EVENT_SQ_DRAINED).element.qp == a.qp.get());
    expect_completion(a.send_cq, 1);
    expect_receive(b.receive_cq, 3, piece);
    CHECK(a.qp.state() == IBV_QPS_SQD);
    CHECK(a.qp.query().sq_draining == 0);
    expect_working(b, a);
    expect_no_completion(a.send_cq);
    expect_untouched(b.memory.bytes(4 * piece, piece));

    a.qp.move_to(IBV_QPS_RTS);
    expect_completion(a.send_cq, 2);
    pair.expect_arrived(3 * piece, 2 * piece);
}

TEST_CASE("A resized CQ keeps its completions", "[events]")
{
    const Hosts hosts;
    const CompletionQueue cq(hosts.first, 7);
    const QueuePair qp(hosts.first, cq.get(), cq.get(), {});
    const End b(hosts.second);
    connect(qp, b.qp);
    // Once the peer has seen a later message, the ones before it have had time to complete.
    const auto complete = [&](uint64_t first_id, uint64_t last_id) {
        for (uint64_t id = first_id; id <= last_id; id++)
            qp.post(Work::write(id, {}, Remote{}));
        b.qp.post_receive(0, {});
        qp.post(Work::send(0, {}).unsignalled());
        expect_receive(b.receive_cq, 0, 0);
        expect_no_completion(b.receive_cq);
    };
    const auto expect_completions = [&](uint64_t first_id, uint64_t last_id) {
        for (uint64_t id = first_id; id <= last_id; id++)
            expect_completion(cq, id);
    };

    // So that the waiting completions straddle the end of the ring.
    complete(1, 5);
    expect_completions(1, 5);
    complete(6, 12);
    REQUIRE(ibv_resize_cq(cq.get(), 100) == 0);
    CHECK(cq.get()->cqe >= 100);
    complete(13, 105);
    CHECK(ibv_resize_cq(cq.get(), 4) == EINVAL);
    expect_completions(6, 102);
    REQUIRE(ibv_resize_cq(cq.get(), 4) == 0);
    expect_completions(103, 105);
    expect_no_event(hosts.first);
}

TEST_CASE("A CQ is resized with thousands of completions waiting, and more arriving", "[events]")
{
    constexpr uint32_t count = 3000;
    const Hosts hosts;
    const CompletionQueue cq(hosts.first, 4095);
    const QueuePair qp(hosts.first, cq.get(), cq.get(), {.send_depth = count});
    const End b(hosts.second);
    connect(qp, b.qp);
    uint64_t posted = 0;
    uint64_t polled = 0;
    // The later rounds straddle the end of a ring.
    for (const int depth : {8191, 4095, 16383, 4095}) {
        std::vector<Work> chain;
        while (chain.size() < count)
            chain.push_back(Work::write(posted++, {}, Remote{}));
        qp.post(chain);
        for (int i = 0; i < 8; i++)
            REQUIRE(ibv_resize_cq(cq.get(), depth) == 0);
        while (polled < posted)
            expect_completion(cq, polled++);
    }
    expect_no_completion(cq);
    expect_no_event(hosts.first);
}

TEST_CASE("More signalled work than a shared CQ holds raises CQ_ERR", "[overflow]")
{
    const Hosts hosts;
    const CompletionQueue cq(hosts.first, 15);
    const QueuePair one(hosts.first, cq.get(), cq.get(), {});
    const QueuePair other(hosts.first, cq.get(), cq.get(), {});
    connect(one, other);
    for (int id = 0; id <= cq.get()->cqe; id++)
        (id % 2 == 0 ? one : other).post(Work::write(id, {}, Remote{}));

    CHECK(expect_event(hosts.first, IBV_EVENT_CQ_ERR).element.cq == cq.get());
    for (int i = 0; i < cq.get()->cqe; i++) {
        const auto kept = cq.poll();
        REQUIRE(kept);
        CHECK(kept->status == IBV_WC_SUCCESS);
    }
    const Link bystander(hosts.first, hosts.second);
    expect_working(bystander.a, bystander.b);
}

} // namespace
} // namespace mrc::verbs
