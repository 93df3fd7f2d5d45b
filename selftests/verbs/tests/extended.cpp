// SPDX-License-Identifier: GPL-2.0
// The ibv_wr_* calls and the extended CQ, which fill and read the rings in their own way.
#include "window.hpp"

#include <arpa/inet.h>

namespace mrc::verbs {
namespace {

constexpr QpOptions extended{.inline_bytes = 256,
                             .extended_operations =
                                 IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM |
                                 IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM |
                                 IBV_QP_EX_WITH_RDMA_READ | IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP |
                                 IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD | IBV_QP_EX_WITH_LOCAL_INV |
                                 IBV_QP_EX_WITH_BIND_MW | IBV_QP_EX_WITH_SEND_WITH_INV |
                                 IBV_QP_EX_WITH_ATOMIC_WRITE};

// Posts the one signalled request that `build` describes, and waits for its completion.
void run(const End& end, ibv_wc_opcode opcode, const std::function<void(ibv_qp_ex*)>& build,
         Caller caller = {})
{
    ibv_qp_ex* qp = ibv_qp_to_qp_ex(end.qp.get());
    REQUIRE(qp != nullptr);
    ibv_wr_start(qp);
    qp->wr_id = 42;
    qp->wr_flags = IBV_SEND_SIGNALED;
    build(qp);
    check(ibv_wr_complete(qp), "ibv_wr_complete");
    expect_success(end.send_cq, 42, opcode, caller);
}

void set_sge(ibv_qp_ex* qp, const ibv_sge& sge)
{
    ibv_wr_set_sge(qp, sge.lkey, sge.addr, sge.length);
}

TEST_CASE("ibv_wr_* writes and sends", "[extended]")
{
    const Pair pair(extended);
    const Region& memory = pair.a.memory;
    const Remote target = pair.b.memory.remote();
    pair.post_receive(1, 0, piece);
    size_t size = piece;

    SECTION("one buffer")
    {
        run(pair.a, IBV_WC_RDMA_WRITE, [&](ibv_qp_ex* qp) {
            ibv_wr_rdma_write_imm(qp, target.key, target.address, htonl(7));
            set_sge(qp, memory.sge(0, size));
        });
    }
    SECTION("a list of unequal buffers, whose total the provider may get wrong")
    {
        const Sges sges = {memory.sge(0, 10), memory.sge(10, 5000), memory.sge(5010, size - 5010)};
        run(pair.a, IBV_WC_SEND, [&](ibv_qp_ex* qp) {
            ibv_wr_send_imm(qp, htonl(7));
            ibv_wr_set_sge_list(qp, sges.size(), sges.data());
        });
    }
    SECTION("inline data, which the provider posts without the flag")
    {
        size = 201;
        std::vector<uint8_t> unregistered(memory.data(), memory.data() + size);
        run(pair.a, IBV_WC_SEND, [&](ibv_qp_ex* qp) {
            ibv_wr_send_imm(qp, htonl(7));
            ibv_wr_set_inline_data(qp, unregistered.data(), size);
        });
    }
    const ibv_wc received = expect_completion(pair.b.receive_cq, 1);
    CHECK(received.byte_len == size);
    CHECK(immediate_of(received) == 7);
    pair.expect_arrived(0, size);
}

TEST_CASE("ibv_wr_* reads and atomics", "[extended]")
{
    const Pair pair(extended);
    const Region& memory = pair.a.memory;
    const Remote target = pair.b.memory.remote();
    fill_anew(pair.b.memory.bytes());
    run(pair.a, IBV_WC_RDMA_READ, [&](ibv_qp_ex* qp) {
        ibv_wr_rdma_read(qp, target.key, target.address);
        set_sge(qp, memory.sge(0, piece));
    });
    pair.expect_arrived(0, piece);

    pair.b.memory.store(0, 40);
    run(pair.a, IBV_WC_FETCH_ADD, [&](ibv_qp_ex* qp) {
        ibv_wr_atomic_fetch_add(qp, target.key, target.address, 2);
        set_sge(qp, memory.sge(0, 8));
    });
    run(pair.a, IBV_WC_COMP_SWAP, [&](ibv_qp_ex* qp) {
        ibv_wr_atomic_cmp_swp(qp, target.key, target.address, 42, 99);
        set_sge(qp, memory.sge(8, 8));
    });
    CHECK(memory.load(0) == 40);
    CHECK(memory.load(8) == 42);
    CHECK(pair.b.memory.load(0) == 99);
}

TEST_CASE("ibv_wr_* writes one word atomically", "[extended]")
{
    const Pair pair(extended);
    const Remote target = pair.b.memory.remote(8);
    run(pair.a, IBV_WC_ATOMIC_WRITE, [&](ibv_qp_ex* qp) {
        ibv_wr_atomic_write(qp, target.key, target.address, pair.a.memory.data() + 8);
    });
    pair.expect_arrived(8, 8);
    expect_untouched(pair.b.memory.bytes(0, 8));
    expect_untouched(pair.b.memory.bytes(16, 8));
}

// The provider itself refuses this through ibv_post_send.
TEST_CASE("An unaligned atomic is an invalid request at both ends", "[extended]")
{
    const Pair pair(extended);
    const auto& [a, b] = pair.ends();
    const Remote target = b.memory.remote(4);
    ibv_qp_ex* qp = ibv_qp_to_qp_ex(a.qp.get());
    ibv_wr_start(qp);
    qp->wr_id = 1;
    ibv_wr_atomic_fetch_add(qp, target.key, target.address, 1);
    set_sge(qp, a.memory.sge(0, 8));
    check(ibv_wr_complete(qp), "ibv_wr_complete");
    expect_completion(a.send_cq, 1, IBV_WC_REM_INV_REQ_ERR);
    CHECK(expect_event(b.device, IBV_EVENT_QP_REQ_ERR).element.qp == b.qp.get());
    expect_untouched(b.memory.bytes());
}

TEST_CASE("ibv_wr_* binds and invalidates", "[extended]")
{
    const Pair pair(extended);
    Window window(pair.b, IBV_MW_TYPE_2);
    const ibv_mw_bind_info range = window.range(0, piece);
    const auto bind = [&](ibv_qp_ex* qp) {
        window.key = ibv_inc_rkey(window.key);
        ibv_wr_bind_mw(qp, window.handle.get(), window.key, &range);
    };
    run(pair.b, IBV_WC_BIND_MW, bind);
    run(pair.b, IBV_WC_LOCAL_INV, [&](ibv_qp_ex* qp) { ibv_wr_local_inv(qp, window.key); });
    run(pair.b, IBV_WC_BIND_MW, bind);

    run(pair.a, IBV_WC_RDMA_WRITE, [&](ibv_qp_ex* qp) {
        ibv_wr_rdma_write(qp, window.key, range.addr);
        set_sge(qp, pair.a.memory.sge(0, piece));
    });
    expect_same(window.region.bytes(0, piece), pair.a.memory.bytes(0, piece));
    pair.post_receive(1, 0, 16);
    run(pair.a, IBV_WC_SEND, [&](ibv_qp_ex* qp) {
        ibv_wr_send_inv(qp, window.key);
        set_sge(qp, pair.a.memory.sge(0, 16));
    });
    CHECK(expect_receive(pair.b.receive_cq, 1, 16).invalidated_rkey == window.key);
}

TEST_CASE("An aborted batch sends nothing", "[extended]")
{
    const Pair pair(extended);
    const Remote target = pair.b.memory.remote(4 * piece);
    ibv_qp_ex* qp = ibv_qp_to_qp_ex(pair.a.qp.get());
    ibv_wr_start(qp);
    ibv_wr_rdma_write(qp, target.key, target.address);
    set_sge(qp, pair.a.memory.sge(0, piece));
    ibv_wr_abort(qp);
    expect_working(pair.a, pair.b);
    expect_untouched(pair.b.memory.bytes(4 * piece, piece));
}

TEST_CASE("An extended CQ gives every standard field", "[extended]")
{
    const Hosts hosts;
    ibv_cq_init_attr_ex wanted{};
    wanted.cqe = 4;
    wanted.wc_flags = IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_QP_NUM;
    ibv_cq_ex* cq = ibv_create_cq_ex(hosts.second.context(), &wanted);
    const auto owner = own(ibv_cq_ex_to_cq(cq), "ibv_create_cq_ex");
    const End a(hosts.first);
    const Region target(hosts.second, 64 * KiB);
    const QueuePair qp(hosts.second, owner.get(), owner.get(), {});
    connect(a.qp, qp);
    fill_anew(a.memory.bytes());

    for (uint32_t id = 1; id <= 20; id++) {
        qp.post_receive(id, {target.sge(id * KiB, KiB)});
        a.qp.post(Work::send(id, {a.memory.sge(id * KiB, id)}).with_immediate(id));
        ibv_poll_cq_attr attributes{};
        expect_eventually([&] { return ibv_start_poll(cq, &attributes) == 0; });
        CHECK(cq->wr_id == id);
        CHECK(cq->status == IBV_WC_SUCCESS);
        CHECK(ibv_wc_read_opcode(cq) == IBV_WC_RECV);
        CHECK(ibv_wc_read_byte_len(cq) == id);
        CHECK(ibv_wc_read_qp_num(cq) == qp.number());
        CHECK((ibv_wc_read_wc_flags(cq) & ~IBV_WC_GRH) == IBV_WC_WITH_IMM);
        CHECK(ntohl(ibv_wc_read_imm_data(cq)) == id);
        ibv_end_poll(cq);
        expect_same(target.bytes(id * KiB, id), a.memory.bytes(id * KiB, id));
    }
}

} // namespace
} // namespace mrc::verbs
