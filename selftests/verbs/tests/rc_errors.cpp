// SPDX-License-Identifier: GPL-2.0
// How RC queue pairs wait for a receive, fail, flush, and start again.
#include "fixture.hpp"

namespace mrc::verbs {
namespace {

void reconnect(Link& link, uint32_t first_psn)
{
    for (End* end : {&link.a, &link.b}) {
        end->qp.move_to(IBV_QPS_RESET);
        end->qp.options().first_psn = first_psn;
    }
    connect(link.a.qp, link.b.qp);
}

TEST_CASE("A bad source is a local protection error", "[rc]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const auto pd = another_pd(a.device);
    const Region foreign(pd.get(), KiB);
    Region dead(a.device, KiB);
    dead.deregister();

    ibv_sge source = a.memory.sge(0, KiB);
    SECTION("a wrong key")
    {
        source.lkey ^= 0x55;
    }
    SECTION("a deregistered key")
    {
        source = dead.sge();
    }
    SECTION("another protection domain")
    {
        source = foreign.sge();
    }
    SECTION("one byte beyond the region")
    {
        source = a.memory.sge(a.memory.size() - KiB + 1, KiB);
    }
    SECTION("one byte before the region")
    {
        source.addr--;
    }
    expect_blamed(pair, Work::write(3, {source}, b.memory.remote(4 * piece)), IBV_WC_LOC_PROT_ERR);
    expect_untouched(b.memory.bytes(4 * piece, KiB));
}

TEST_CASE("A bad target is a remote access error", "[rc]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const auto pd = another_pd(b.device);
    const Region foreign(pd.get(), piece);
    const Region read_only(b.device, piece, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ);
    Region dead(b.device, piece);
    dead.deregister();
    pair.post_receive(9, 0, 0);

    Remote target = b.memory.remote(4 * piece);
    SECTION("a wrong key")
    {
        target.key ^= 0x55;
    }
    SECTION("a deregistered key")
    {
        target = dead.remote();
    }
    SECTION("another protection domain")
    {
        target = foreign.remote();
    }
    SECTION("a region without remote write access")
    {
        target = read_only.remote();
    }
    SECTION("one byte before the region")
    {
        target.address = b.memory.remote().address - 1;
    }
    SECTION("a range that wraps around the address space")
    {
        target.address = UINT64_MAX - 100;
    }
    expect_blamed(pair, Work::write(3, {a.memory.sge(0, piece)}, target), IBV_WC_REM_ACCESS_ERR);
    for (const Bytes bytes :
         {b.memory.bytes(4 * piece, piece), foreign.bytes(), read_only.bytes(), dead.bytes()})
        expect_untouched(bytes);
    expect_flushed(b.receive_cq, 9, 9);
    CHECK(b.qp.state() == IBV_QPS_ERR);
}

TEST_CASE("A WRITE that overruns its region stops at the edge", "[rc]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const auto small =
        own(ibv_reg_mr(b.device.pd(), b.memory.data() + 4 * piece, piece - 1, full_access),
            "ibv_reg_mr");
    const Remote target{b.memory.remote(4 * piece).address, small->rkey};
    expect_blamed(pair, Work::write(3, {a.memory.sge(0, piece)}, target), IBV_WC_REM_ACCESS_ERR);
    expect_untouched(b.memory.bytes(5 * piece - 1, KiB));
}

TEST_CASE("A queue pair without remote write access refuses WRITEs", "[rc]")
{
    const Pair pair({.access = IBV_ACCESS_REMOTE_READ});
    pair.a.qp.post(pair.write(1, 0, piece));
    const auto completion = pair.a.send_cq.poll_for(patience);
    REQUIRE(completion);
    // Devices differ in which of the two they report.
    CAPTURE(completion->status);
    CHECK((completion->status == IBV_WC_REM_INV_REQ_ERR ||
           completion->status == IBV_WC_REM_ACCESS_ERR));
    expect_untouched(pair.b.memory.bytes());
}

TEST_CASE("A SEND longer than its receive fails at both ends", "[rc]")
{
    const size_t room = GENERATE(size_t{0}, size_t{100}, piece - 1);
    const Pair pair;
    pair.post_receive(7, 4 * piece, room);
    pair.post_receive(8, 5 * piece, piece);
    expect_blamed(pair, pair.send(3, 0, piece), IBV_WC_REM_INV_REQ_ERR);
    expect_completion(pair.b.receive_cq, 7, IBV_WC_LOC_LEN_ERR);
    expect_flushed(pair.b.receive_cq, 8, 8);
    expect_untouched(pair.b.memory.bytes(4 * piece + room, 2 * piece - room));
}

TEST_CASE("A SEND into a bad receive fails at both ends", "[rc]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const Region read_only(b.device, piece, 0);
    ibv_sge buffer = b.memory.sge(4 * piece, piece);
    SECTION("a wrong key")
    {
        buffer.lkey ^= 0x55;
    }
    SECTION("a region without local write access")
    {
        buffer = read_only.sge();
    }
    b.qp.post_receive(7, {buffer});
    pair.post_receive(8, 5 * piece, piece);
    expect_blamed(pair, pair.send(3, 0, piece), IBV_WC_REM_OP_ERR);
    expect_completion(b.receive_cq, 7, IBV_WC_LOC_PROT_ERR);
    expect_flushed(b.receive_cq, 8, 8);
    expect_untouched(read_only.bytes());
    expect_untouched(b.memory.bytes(4 * piece, 2 * piece));
}

TEST_CASE("A message above the port's limit is a local length error", "[rc]")
{
    constexpr uint32_t pieces = 32;
    const Pair pair({.sges = pieces});
    const Region source(pair.a.device, pair.a.device.port().max_msg_sz / pieces + 1, 0);
    expect_blamed(pair, Work::write(3, Sges(pieces, source.sge()), pair.b.memory.remote(4 * piece)),
                  IBV_WC_LOC_LEN_ERR);
}

TEST_CASE("An opcode that is not offered is a local operation error", "[rc]")
{
    // 13 is a masked atomic. The last is IB_WR_REG_MR, which only the kernel's own clients may
    // post.
    const int opcode = GENERATE(int{IBV_WR_TSO}, 13, 0x20);
    CAPTURE(opcode);
    const Pair pair;
    expect_blamed(pair, pair.write(3, 4 * piece, 8).with_opcode(opcode), IBV_WC_LOC_QP_OP_ERR);
    expect_untouched(pair.b.memory.bytes(4 * piece, 8));
}

TEST_CASE("A SEND waits for its receive and holds back what follows", "[rc]")
{
    // The wait outlasts the retry budget of 0.27 s, which it must not draw on.
    const Pair pair({.timeout = 16, .retries = 0});
    const auto& [a, b] = pair.ends();
    a.qp.post({pair.write(1, 0, piece), pair.send(2, piece, piece), pair.write(3, 2 * piece, piece),
               pair.send(4, 3 * piece, 1)});
    expect_completion(a.send_cq, 1);
    REQUIRE_FALSE(a.send_cq.poll_for(Milliseconds(600)));
    expect_untouched(b.memory.bytes(piece, 3 * piece));

    pair.post_receive(5, piece, piece);
    expect_receive(b.receive_cq, 5, piece);
    expect_completion(a.send_cq, 2);
    expect_completion(a.send_cq, 3);
    expect_no_completion(a.send_cq);

    pair.post_receive(6, 3 * piece, 1);
    expect_receive(b.receive_cq, 6, 1);
    expect_completion(a.send_cq, 4);
    pair.expect_arrived(0, 3 * piece + 1);
}

TEST_CASE("A WRITE_WITH_IMM waits for its receive", "[rc]")
{
    const size_t size = GENERATE(size_t{0}, size_t{8}, piece);
    const Pair pair;
    pair.a.qp.post(pair.write(1, 0, size).with_immediate(77));
    expect_no_completion(pair.a.send_cq);
    pair.b.qp.post_receive(2, {});
    const ibv_wc received = expect_success(pair.b.receive_cq, 2, IBV_WC_RECV_RDMA_WITH_IMM);
    CHECK(immediate_of(received) == 77);
    CHECK(received.byte_len == size);
    expect_completion(pair.a.send_cq, 1);
    pair.expect_arrived(0, size);
}

TEST_CASE("RNR retries run out after the responder's delays", "[rc]")
{
    const uint8_t retries = GENERATE(0, 3);
    const Pair pair({.rnr_retries = retries, .rnr_timer = 24}); // 40.96 ms
    const auto start = Clock::now();
    expect_blamed(pair, pair.send(3, 0, piece), IBV_WC_RNR_RETRY_EXC_ERR);
    CHECK(Clock::now() - start >= retries * Milliseconds(40) + quiet_time);
    CHECK(pair.b.qp.state() == IBV_QPS_RTS);
}

TEST_CASE("Each message has its own RNR retries", "[rc]")
{
    const Pair pair({.rnr_retries = 2, .rnr_timer = 27}); // 122.88 ms
    for (uint64_t id = 0; id < 4; id++) {
        pair.a.qp.post(pair.send(id, id * KiB, KiB));
        expect_no_completion(pair.a.send_cq);
        pair.post_receive(id, id * KiB, KiB);
        expect_completion(pair.a.send_cq, id);
        expect_receive(pair.b.receive_cq, id, KiB);
    }
    pair.expect_arrived(0, 4 * KiB);
}

TEST_CASE("Retries run out when the peer is gone", "[rc]")
{
    Pair pair({.timeout = 15, .retries = 3});
    constexpr Milliseconds budget{536}; // 4 x 4.096 us x 2^15
    const auto& [a, b] = pair.ends();
    expect_working(a, b);
    b.qp.move_to(GENERATE(IBV_QPS_ERR, IBV_QPS_RESET));

    a.qp.post_receive(9, {});
    const auto start = Clock::now();
    a.qp.post({pair.write(1, 3 * piece, piece).unsignalled(), pair.write(2, 4 * piece, piece)});
    expect_completion(a.send_cq, 1, IBV_WC_RETRY_EXC_ERR);
    CHECK(Clock::now() - start >= budget);
    expect_flushed(a.send_cq, 2, 2);
    expect_flushed(a.receive_cq, 9, 9);
    CHECK(a.qp.state() == IBV_QPS_ERR);
    expect_untouched(b.memory.bytes(3 * piece, 2 * piece));
}

TEST_CASE("An idle queue pair keeps its retry budget", "[rc]")
{
    const Pair pair({.timeout = 16, .retries = 0}); // 0.27 s
    expect_working(pair.a, pair.b);
    REQUIRE_FALSE(pair.a.send_cq.poll_for(Milliseconds(400)));
    expect_working(pair.a, pair.b);
}

TEST_CASE("Moving to ERR flushes both queues in order", "[rc]")
{
    const Pair pair;
    const QueuePair& qp = pair.a.qp;
    for (uint64_t id = 1; id <= 20; id++) {
        qp.post(pair.send(id, 0, piece).signalled(id % 2 == 0));
        qp.post_receive(100 + id, {});
    }
    pair.a.send_cq.arm();
    qp.move_to(IBV_QPS_ERR);
    CHECK(pair.a.send_cq.wait_event(patience));
    expect_flushed(pair.a.send_cq, 1, 20);
    expect_flushed(pair.a.receive_cq, 101, 120);
    expect_no_completion(pair.a.send_cq);
}

TEST_CASE("Requests posted in ERR are flushed", "[rc]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    a.qp.move_to(IBV_QPS_ERR);
    for (uint64_t id = 1; id <= 2; id++) {
        a.qp.post_receive(id, {});
        expect_flushed(a.receive_cq, id, id);
        a.qp.post(pair.write(id, 0, piece).unsignalled());
        expect_flushed(a.send_cq, id, id);
    }
    expect_untouched(b.memory.bytes());
}

TEST_CASE("A failed queue pair works again after RESET", "[rc]")
{
    Pair pair;
    for (const uint32_t first_psn : {0x400000, 0x800000, 0xc00000}) {
        pair.a.qp.post(Work::write(1, {pair.a.memory.sge()}, Remote{}));
        expect_completion(pair.a.send_cq, 1, IBV_WC_REM_ACCESS_ERR);
        reconnect(pair, first_psn);
        expect_working(pair.a, pair.b);
        expect_working(pair.b, pair.a);
    }
}

TEST_CASE("RESET discards queued work without completions", "[rc]")
{
    Pair pair;
    const auto& [a, b] = pair.ends();
    a.qp.post_receive(1, {a.memory.sge()});
    a.qp.post({pair.send(2, 0, piece), pair.write(3, 4 * piece, piece)});
    expect_no_completion(a.send_cq);

    reconnect(pair, 0x654321);
    expect_no_completion(a.send_cq);
    expect_working(a, b);
    expect_working(b, a);
    expect_untouched(b.memory.bytes(4 * piece, piece));
}

TEST_CASE("Queue pairs and regions can be destroyed in mid-transfer", "[rc]")
{
    const Hosts hosts;
    const Link bystander(hosts.first, hosts.second);
    for (int round = 0; round < 4; round++) {
        Link doomed(hosts.first, hosts.second, {}, 256 * KiB);
        for (uint64_t id = 0; id < 16; id++)
            doomed.a.qp.post(doomed.write(id, 0, 256 * KiB));
        if (round % 2 == 0)
            doomed.a.memory.deregister();
        if (round / 2 == 0)
            doomed.b.memory.deregister();
    }
    expect_working(bystander.a, bystander.b);
}

TEST_CASE("A move that skips a state is refused and changes nothing", "[rc]")
{
    const Hosts hosts;
    const End a(hosts.first);
    const End b(hosts.second);
    CHECK(error_of([&] { a.qp.to_rtr(b.qp.address()); }) == EINVAL);
    CHECK(a.qp.state() == IBV_QPS_RESET);
    a.qp.to_init();
    CHECK(error_of([&] { a.qp.to_rts(); }) == EINVAL);
    CHECK(a.qp.state() == IBV_QPS_INIT);
    connect(a.qp, b.qp);
    expect_working(a, b);
}

} // namespace
} // namespace mrc::verbs
