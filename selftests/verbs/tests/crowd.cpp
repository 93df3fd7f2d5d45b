// SPDX-License-Identifier: GPL-2.0
// More to send than the ports can take at once. scenarios/back-pressure.sh makes them slow.
#include "fixture.hpp"
#include "lab.hpp"

#include <netinet/in.h>

#include <chrono>
#include <deque>

namespace mrc::verbs {
namespace {

constexpr size_t size = 32 * KiB;

// Each queue pair has its own part of the memory at both ends.
struct Crowd : Hosts {
    explicit Crowd(size_t count)
        : source(first, count * size), sink(second, count * size),
          near_cq(first, static_cast<int>(2 * count)), far_cq(second, static_cast<int>(2 * count))
    {
        // A timeout of 14 gives up after 0.5 s, which is less than one round of the line.
        const QpOptions options{.send_depth = 2, .receive_depth = 1, .sges = 1, .timeout = 14};
        fill_anew(source.bytes());
        for (size_t made = 0; made < count; made++)
            connect(near.emplace_back(first, near_cq.get(), near_cq.get(), options),
                    far.emplace_back(second, far_cq.get(), far_cq.get(), options));
    }

    Region source;
    Region sink;
    CompletionQueue near_cq;
    CompletionQueue far_cq;
    std::deque<QueuePair> near;
    std::deque<QueuePair> far;
};

uint64_t next_success(const CompletionQueue& cq)
{
    const auto completion = cq.poll_for(patience);
    REQUIRE((completion && completion->status == IBV_WC_SUCCESS));
    return completion->wr_id;
}

TEST_CASE("Thousands of queue pairs take turns on the ports", "[crowd]")
{
    constexpr size_t count = 4096;
    const Crowd crowd(count);
    for (size_t id = 0; id < count; id++) {
        const Sges from{crowd.source.sge(id * size, size)};
        crowd.near[id].post({Work::write(id, from, crowd.sink.remote(id * size)),
                             Work::write(count + id, from, crowd.sink.remote(id * size))});
    }
    // Those that posted before the line formed may be ahead, and so may any that it was short for.
    size_t firsts = 0;
    size_t seconds = 0;
    while (firsts < count)
        (next_success(crowd.near_cq) < count ? firsts : seconds)++;
    CHECK(seconds < count / 2);
    for (; seconds < count; seconds++)
        next_success(crowd.near_cq);
    expect_same(crowd.sink.bytes(), crowd.source.bytes());
}

TEST_CASE("A READ whose reply waits for the peer's ports does not time out", "[crowd]")
{
    constexpr size_t count = 3000;
    const Crowd crowd(count);
    for (size_t id = 0; id < count; id++)
        crowd.far[id].post(
            Work::read(id, {crowd.sink.sge(id * size, size)}, crowd.source.remote(id * size)));
    for (size_t done = 0; done < count; done++)
        next_success(crowd.far_cq);
    expect_same(crowd.sink.bytes(), crowd.source.bytes());
}

TEST_CASE("Queue pairs that wait in line fail when no path is left", "[stranded]")
{
    constexpr size_t count = 1024;
    constexpr size_t depth = 2;
    const Crowd crowd(count);
    const Fault slow("set_rate 10mbit", "set_rate");
    for (size_t id = 0; id < count; id++) {
        const Work write =
            Work::write(id, {crowd.source.sge(id * size, size)}, crowd.sink.remote(id * size));
        crowd.near[id].post({write, write});
    }
    const std::string peer = "mrc1 peer $(address h2)";
    const Fault denied("on h1 mrcctl path deny " + peer, "on h1 mrcctl path allow " + peer);
    size_t timed_out = 0;
    for (size_t done = 0; done < depth * count; done++) {
        const auto completion = crowd.near_cq.poll_for(patience);
        REQUIRE(completion);
        timed_out += completion && completion->status == IBV_WC_RETRY_EXC_ERR ? 1 : 0;
    }
    CHECK(timed_out > count / 2);
}

TEST_CASE("Frames that wait for an unknown neighbour keep nobody else waiting", "[unresolved]")
{
    const Pair pair;
    expect_working(pair.a, pair.b);
    std::deque<End> stranded;
    for (uint8_t host = 0x80; host < 0x90; host++) {
        const End& end = stranded.emplace_back(pair.first, QpOptions{}, MiB);
        QpAddress nobody = pair.b.qp.address();
        nobody.gid.raw[sizeof(nobody.gid.raw) - 1] = host;
        end.qp.connect(nobody);
        end.qp.post(Work::write(1, {end.memory.sge()}, {}));
    }
    const uint64_t waits = counter("h1", "tx_waits");
    expect_working(pair.a, pair.b);
    CHECK(counter("h1", "tx_waits") == waits);
}

TEST_CASE("A request that every port refuses runs out of retries", "[refused]")
{
    const Pair pair({.timeout = 12});
    pair.a.qp.post(pair.write(1, 0, size));
    const auto completion = pair.a.send_cq.poll_for(patience);
    REQUIRE((completion && completion->status == IBV_WC_RETRY_EXC_ERR));
}

TEST_CASE("A datagram that its port refuses does not hold up those behind it", "[refused]")
{
    constexpr size_t fits = 64;
    constexpr QpOptions ud{.type = IBV_QPT_UD};
    const Pair pair(ud);
    const auto path = address_handle(pair.first.pd(), pair.first, pair.second);
    const Pair chatter;
    pair.post_receive(1, 0, sizeof(ibv_grh) + fits);
    pair.a.qp.post({pair.send(1, 0, 4 * KiB).to(path.get(), pair.b.qp.number(), ud.qkey),
                    pair.send(2, 0, fits).to(path.get(), pair.b.qp.number(), ud.qkey)});
    // The ports go on taking short frames, and so never count as stalled.
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!pair.b.receive_cq.poll()) {
        REQUIRE(std::chrono::steady_clock::now() < deadline);
        chatter.a.qp.post(chatter.write(1, 0, fits));
        next_success(chatter.a.send_cq);
    }
    expect_same(pair.b.memory.bytes(sizeof(ibv_grh), fits), pair.a.memory.bytes(0, fits));
}

TEST_CASE("Datagrams wait for room on their port", "[crowd]")
{
    constexpr size_t count = 3000;
    constexpr size_t grh_size = sizeof(ibv_grh);
    constexpr size_t length = 4 * KiB;
    constexpr QpOptions ud{.type = IBV_QPT_UD, .send_depth = count, .receive_depth = count};
    const Pair pair(ud, count * (grh_size + length));
    const auto path = address_handle(pair.first.pd(), pair.first, pair.second);
    std::vector<Work> chain;
    for (size_t id = 0; id < count; id++) {
        const size_t offset = id * (grh_size + length);
        pair.post_receive(id, offset, grh_size + length);
        chain.push_back(pair.send(id, id * length, length)
                            .with_immediate(id)
                            .to(path.get(), pair.b.qp.number(), ud.qkey));
    }
    pair.a.qp.post(chain);
    // A flow that changes its path overtakes itself.
    for (size_t id = 0; id < count; id++) {
        const ibv_wc received = expect_success(pair.b.receive_cq, id, IBV_WC_RECV);
        const size_t sent = ntohl(received.imm_data);
        expect_same(pair.b.memory.bytes(id * (grh_size + length) + grh_size, length),
                    pair.a.memory.bytes(sent * length, length));
    }
}

TEST_CASE("A port that outruns the processor does not count as stalled", "[outrun]")
{
    // Enough to keep the line from emptying for longer than a stall takes to be declared.
    constexpr size_t count = 30'000;
    constexpr QpOptions ud{.type = IBV_QPT_UD, .send_depth = count};
    const Pair pair(ud);
    const auto path = address_handle(pair.first.pd(), pair.first, pair.second);
    const uint64_t sent = counter("h1", "datagrams_sent");
    {
        const Fault slow("set_rate 10mbit", "set_rate 100gbit");
        for (size_t id = 0; id < count; id++)
            pair.a.qp.post(pair.send(id, 0, 4 * KiB).to(path.get(), pair.b.qp.number(), ud.qkey));
    }
    for (size_t done = 0; done < count; done++)
        next_success(pair.a.send_cq);
    CHECK(counter("h1", "datagrams_sent") - sent == count);
}

} // namespace
} // namespace mrc::verbs
