// SPDX-License-Identifier: GPL-2.0
// Shared receive queues.
#include "fixture.hpp"

#include <deque>
#include <set>

namespace mrc::verbs {
namespace {

// Several clients, each with its own queue pair at one server. Receive N is the Nth piece of the
// server's memory.
struct Server : Hosts {
    static constexpr size_t slots = 64;

    explicit Server(uint32_t depth, size_t client_count = 1)
    {
        ibv_srq_init_attr wanted{nullptr, {depth, 2, 0}};
        srq = own(ibv_create_srq(second.pd(), &wanted), "ibv_create_srq");
        for (size_t i = 0; i < client_count; i++) {
            const End& client = clients.emplace_back(first, QpOptions{}, slots * piece);
            fill_anew(client.memory.bytes());
            connect(client.qp,
                    qps.emplace_back(second, cq.get(), cq.get(), QpOptions{.srq = srq.get()}));
        }
    }

    void post_receives(uint64_t first_id, uint64_t last_id) const
    {
        for (uint64_t id = first_id; id <= last_id; id++) {
            Sges into = {memory.sge(id * piece, 99), memory.sge(id * piece + 99, piece - 99)};
            ibv_recv_wr request{id, nullptr, into.data(), 2};
            ibv_recv_wr* refused = nullptr;
            check(ibv_post_srq_recv(srq.get(), &request, &refused), "ibv_post_srq_recv");
        }
    }

    // From the last client, which must land in receives of the same numbers.
    void deliver(uint64_t first_id, uint64_t last_id, Caller caller = {}) const
    {
        const End& client = clients.back();
        for (uint64_t id = first_id; id <= last_id; id++) {
            client.qp.post(Work::send(id, {client.memory.sge(id * piece, piece)}));
            expect_receive(cq, id, piece, caller);
            expect_completion(client.send_cq, id, IBV_WC_SUCCESS, caller);
            expect_same(memory.bytes(id * piece, piece), client.memory.bytes(id * piece, piece),
                        caller);
        }
    }

    int modify(ibv_srq_attr attributes, int mask) const
    {
        return ibv_modify_srq(srq.get(), &attributes, mask);
    }

    ibv_srq_attr query() const
    {
        ibv_srq_attr attributes{};
        check(ibv_query_srq(srq.get(), &attributes), "ibv_query_srq");
        return attributes;
    }

    Region memory = Region(second, slots* piece);
    CompletionQueue cq{second, slots};
    Handle<ibv_srq> srq;
    std::deque<QueuePair> qps;
    std::deque<End> clients;
};

TEST_CASE("Interleaved messages from several peers each get a receive of their own", "[srq]")
{
    constexpr size_t peers = 3;
    constexpr size_t each = 20;
    const Server server(Server::slots, peers);
    server.post_receives(0, peers * each - 1);
    for (uint32_t i = 0; i < each; i++) {
        for (uint32_t peer = 0; peer < peers; peer++) {
            const End& client = server.clients[peer];
            client.qp.post(
                Work::send(i, {client.memory.sge(i * piece, piece - i)}).with_immediate(peer));
        }
    }

    std::vector<size_t> seen(peers);
    std::set<uint64_t> used;
    while (used.size() < peers * each) {
        const auto received = server.cq.poll_for(patience);
        REQUIRE(received);
        REQUIRE(received->status == IBV_WC_SUCCESS);
        REQUIRE(used.insert(received->wr_id).second);
        const uint32_t peer = immediate_of(*received).value();
        REQUIRE(received->qp_num == server.qps.at(peer).number());
        const size_t i = seen[peer]++;
        expect_same(server.memory.bytes(received->wr_id * piece, received->byte_len),
                    server.clients[peer].memory.bytes(i * piece, piece - i));
    }
}

TEST_CASE("An empty SRQ makes senders wait", "[srq]")
{
    const Server server(4);
    const End& client = server.clients[0];
    client.qp.post(
        Work::write(1, {client.memory.sge(0, piece)}, server.memory.remote()).with_immediate(5));
    expect_no_completion(client.send_cq);
    server.post_receives(3, 3);
    CHECK(immediate_of(expect_success(server.cq, 3, IBV_WC_RECV_RDMA_WITH_IMM)) == 5);
    expect_completion(client.send_cq, 1);
    expect_same(server.memory.bytes(0, piece), client.memory.bytes(0, piece));
}

TEST_CASE("An SRQ that falls below its limit says so once", "[srq]")
{
    const Server server(16);
    server.post_receives(0, 7);
    REQUIRE(server.modify({0, 0, 5}, IBV_SRQ_LIMIT) == 0);
    CHECK(server.query().srq_limit == 5);

    server.deliver(0, 2);
    expect_no_event(server.second);
    server.deliver(3, 3);
    CHECK(expect_event(server.second, IBV_EVENT_SRQ_LIMIT_REACHED).element.srq == server.srq.get());
    CHECK(server.query().srq_limit == 0);
    server.deliver(4, 5);
    expect_no_event(server.second);

    CHECK(server.modify({0, 0, server.query().max_wr + 1}, IBV_SRQ_LIMIT) == EINVAL);
}

TEST_CASE("A queue pair on an SRQ reports its last receive once and takes no more", "[srq]")
{
    const Server server(16, 2);
    server.post_receives(0, 3);
    const QueuePair& failed = server.qps[0];
    failed.move_to(IBV_QPS_ERR);
    CHECK(expect_event(server.second, IBV_EVENT_QP_LAST_WQE_REACHED).element.qp == failed.get());
    failed.move_to(IBV_QPS_ERR);
    failed.post(Work::send(9, {}));
    expect_flushed(server.cq, 9, 9);
    expect_no_event(server.second);
    server.deliver(0, 3);
}

TEST_CASE("A resized SRQ keeps its receives", "[srq]")
{
    const Server server(7);
    // So that the waiting receives straddle the end of the ring.
    server.post_receives(0, 4);
    server.deliver(0, 4);
    server.post_receives(5, 11);

    CHECK(server.modify({2, 0, 0}, IBV_SRQ_MAX_WR) != 0);
    REQUIRE(server.modify({50, 0, 0}, IBV_SRQ_MAX_WR) == 0);
    CHECK(server.query().max_wr >= 50);
    server.post_receives(12, 54);
    server.deliver(5, 54);
}

TEST_CASE("An SRQ is resized with thousands of receives waiting, and being taken", "[srq]")
{
    constexpr uint32_t count = 3000;
    constexpr uint32_t batch = 60;
    const Server server(count);
    const End& client = server.clients.front();
    for (uint64_t id = 0; id < count; id++) {
        ibv_recv_wr request{id, nullptr, nullptr, 0};
        ibv_recv_wr* refused = nullptr;
        check(ibv_post_srq_recv(server.srq.get(), &request, &refused), "ibv_post_srq_recv");
    }
    for (uint32_t done = 0; done < count; done += batch) {
        std::vector<Work> chain(batch - 1, Work::send(0, {}).unsignalled());
        chain.push_back(Work::send(done, {}));
        client.qp.post(chain);
        REQUIRE(server.modify({count - done, 0, 0}, IBV_SRQ_MAX_WR) == 0);
        for (uint64_t id = done; id < done + batch; id++)
            expect_receive(server.cq, id, 0);
        expect_completion(client.send_cq, done);
    }
}

TEST_CASE("An SRQ in use cannot be destroyed", "[srq]")
{
    const Server server(4);
    REQUIRE(ibv_destroy_srq(server.srq.get()) == EBUSY);
    server.post_receives(0, 0);
    server.deliver(0, 0);
}

} // namespace
} // namespace mrc::verbs
