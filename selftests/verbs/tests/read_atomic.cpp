// SPDX-License-Identifier: GPL-2.0
// The operations that have a reply, and the fence that waits for one.
#include "lab.hpp"
#include "window.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <thread>

namespace mrc::verbs {
namespace {

constexpr size_t word = sizeof(uint64_t);

// The other way round from a Pair: the data is at b, and a's memory is zero.
struct ReadPair : Pair {
    explicit ReadPair(const QpOptions& options = {}, size_t memory_size = 64 * KiB)
        : Pair(options, memory_size)
    {
        std::memset(a.memory.data(), 0, memory_size);
        fill_anew(b.memory.bytes());
    }
};

TEST_CASE("READ of every size", "[read]")
{
    const ReadPair pair({}, 256 * KiB);
    const auto& [a, b] = pair.ends();
    constexpr size_t from = 3;
    constexpr size_t to = 4001;
    for (const size_t size : boundary_sizes(pair.mtu())) {
        CAPTURE(size);
        std::memset(a.memory.data(), 0, a.memory.size());
        a.qp.post(Work::read(1, {a.memory.sge(to, size)}, b.memory.remote(from)));
        CHECK(expect_success(a.send_cq, 1, IBV_WC_RDMA_READ).byte_len == size);
        expect_untouched(a.memory.bytes(0, to));
        expect_same(a.memory.bytes(to, size), b.memory.bytes(from, size));
        expect_untouched(a.memory.bytes(to + size, 64));
    }
}

TEST_CASE("A READ of more packets than any window, across the PSN wrap", "[read]")
{
    const ReadPair pair({.mtu = IBV_MTU_256, .first_psn = 0xfffff0}, 1280 * KiB);
    pair.a.qp.post(pair.read(1, 0, 1280 * KiB));
    expect_completion(pair.a.send_cq, 1);
    pair.expect_arrived(0, 1280 * KiB);
}

TEST_CASE("A READ scatters", "[read]")
{
    const ReadPair pair({.sges = 8});
    const auto& [a, b] = pair.ends();
    const size_t mtu = pair.mtu();
    const Sges into = scattered(a.memory, {1, mtu - 1, 0, mtu, 7, 3 * mtu + 5});
    a.qp.post(Work::read(1, into, b.memory.remote()));
    expect_completion(a.send_cq, 1);
    expect_same(gathered(a.memory, into), b.memory.bytes(0, 5 * mtu + 12));
}

TEST_CASE("More READs may be posted than may be in flight", "[read]")
{
    constexpr size_t count = 160;
    constexpr size_t size = 5000;
    const uint8_t reads = GENERATE(1, 3, 128);
    const ReadPair pair({.send_depth = count, .reads = reads}, count * size);
    for (uint64_t id = 0; id < count; id++)
        pair.a.qp.post(pair.read(id, id * size, size));
    for (uint64_t id = 0; id < count; id++) {
        expect_completion(pair.a.send_cq, id);
        pair.expect_arrived(id * size, size);
    }
}

TEST_CASE("READs beyond the responder's slots wait, even at a responder in RTR", "[read]")
{
    const Hosts hosts;
    const End a(hosts.first, {.reads = 32});
    const End b(hosts.second, {.reads = 2});
    fill_anew(b.memory.bytes());
    a.qp.connect(b.qp.address());
    b.qp.to_init();
    b.qp.to_rtr(a.qp.address());
    constexpr size_t size = 2 * KiB;
    for (uint64_t id = 0; id < 32; id++)
        a.qp.post(Work::read(id, {a.memory.sge(id * size, size)}, b.memory.remote(id * size)));
    for (uint64_t id = 0; id < 32; id++)
        expect_completion(a.send_cq, id);
    expect_same(a.memory.bytes(), b.memory.bytes());
}

TEST_CASE("Replies pass the responder's own blocked requests", "[read]")
{
    const ReadPair pair;
    const auto& [a, b] = pair.ends();
    b.qp.post(Work::send(1, {b.memory.sge()}));
    expect_no_completion(b.send_cq);
    a.qp.post(pair.read(2, 0, 64 * KiB));
    expect_completion(a.send_cq, 2);
    pair.expect_arrived(0, 64 * KiB);
}

TEST_CASE("A fenced WRITE forwards what the READ before it fetched", "[read]")
{
    const ReadPair pair;
    const auto& [a, b] = pair.ends();
    constexpr size_t half = 32 * KiB;
    for (int round = 0; round < 4; round++) {
        fill_anew(b.memory.bytes(0, half));
        a.qp.post({pair.read(1, 0, half).unsignalled(),
                   Work::write(2, {a.memory.sge(0, half)}, b.memory.remote(half))
                       .with_flags(IBV_SEND_FENCE)});
        expect_completion(a.send_cq, 2);
        expect_same(b.memory.bytes(half, half), b.memory.bytes(0, half));
    }
}

TEST_CASE("A fenced WRITE leaves alone what the READ before it is fetching", "[read]")
{
    constexpr size_t size = 512 * KiB;
    const ReadPair pair({}, size);
    const auto& [a, b] = pair.ends();
    const std::vector<uint8_t> before(b.memory.data(), b.memory.data() + size);
    const Region zeros(a.device, KiB);
    a.qp.post(
        {pair.read(1, 0, size),
         Work::write(2, {zeros.sge()}, b.memory.remote(size - KiB)).with_flags(IBV_SEND_FENCE)});
    expect_completion(a.send_cq, 1);
    expect_completion(a.send_cq, 2);
    expect_same(a.memory.bytes(), before);
    expect_untouched(b.memory.bytes(size - KiB, KiB));
}

TEST_CASE("A READ from a bad source is a remote access error", "[read]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const Region write_only(b.device, piece, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE);
    const Region into(a.device, piece);
    fill_anew(write_only.bytes());
    Remote source = b.memory.remote();
    SECTION("a wrong key")
    {
        source.key ^= 0x55;
    }
    SECTION("a region without remote read access")
    {
        source = write_only.remote();
    }
    SECTION("one byte beyond the region")
    {
        source = b.memory.remote(b.memory.size() - piece + 1);
    }
    expect_blamed(pair, Work::read(3, {into.sge()}, source), IBV_WC_REM_ACCESS_ERR);
    expect_untouched(into.bytes());
}

TEST_CASE("A READ into memory that may not be written is a local protection error", "[read]")
{
    const ReadPair pair;
    const auto& [a, b] = pair.ends();
    const Region read_only(a.device, piece, 0);
    a.qp.post({pair.read(1, 0, piece), Work::read(2, {read_only.sge()}, b.memory.remote()),
               pair.read(3, piece, piece)});
    expect_completion(a.send_cq, 1);
    expect_completion(a.send_cq, 2, IBV_WC_LOC_PROT_ERR);
    expect_flushed(a.send_cq, 3, 3);
    pair.expect_arrived(0, piece);
    expect_untouched(read_only.bytes());
}

TEST_CASE("A READ whose responder dies in mid-reply runs out of retries", "[read]")
{
    constexpr size_t size = 8 * MiB;
    const ReadPair pair({.mtu = IBV_MTU_256, .timeout = 15, .retries = 3}, size);
    const auto& [a, b] = pair.ends();
    for (uint64_t id = 0; id < 64; id++)
        a.qp.post(pair.read(id, 0, size).signalled(id == 63));
    expect_eventually([&pair] { return pair.a.memory.load(0) != 0; });
    b.qp.move_to(IBV_QPS_RESET);

    const auto completion = a.send_cq.poll_for(patience);
    REQUIRE(completion);
    CHECK(completion->status == IBV_WC_RETRY_EXC_ERR);
    expect_flushed(a.send_cq, completion->wr_id + 1, 63);
}

TEST_CASE("A READ whose key goes in mid-reply is an access error at both ends", "[revoked]")
{
    constexpr size_t size = 8 * MiB;
    const ReadPair pair({.mtu = IBV_MTU_256}, size);
    const auto& [a, b] = pair.ends();
    Region source(b.device, size);
    fill_anew(source.bytes());
    for (uint64_t id = 0; id < 64; id++)
        a.qp.post(Work::read(id, {a.memory.sge()}, source.remote()).signalled(id == 63));
    expect_eventually([&pair] { return pair.a.memory.load(0) != 0; });
    source.deregister();

    const auto completion = a.send_cq.poll_for(patience);
    REQUIRE(completion);
    CHECK(completion->status == IBV_WC_REM_ACCESS_ERR);
    expect_flushed(a.send_cq, completion->wr_id + 1, 63);
    CHECK(expect_event(b.device, IBV_EVENT_QP_ACCESS_ERR).element.qp == b.qp.get());
}

// Meant for a fabric that loses SACKs, so that replies are resent though they have arrived.
TEST_CASE("A key may go as soon as its READ is complete", "[needless]")
{
    constexpr size_t size = 8 * KiB;
    const Pair pair({.mtu = IBV_MTU_1024});
    const auto& [a, b] = pair.ends();
    for (uint64_t id = 0; id < 50; id++) {
        Region source(b.device, size);
        fill_anew(source.bytes());
        a.qp.post(Work::read(id, {a.memory.sge(0, size)}, source.remote()));
        expect_completion(a.send_cq, id);
        source.deregister();
        expect_same(a.memory.bytes(0, size), source.bytes());
        // The next READ's SACK would make up for this one's.
        std::this_thread::sleep_for(std::chrono::milliseconds(40));
    }
    expect_no_event(b.device);
    expect_working(a, b);
}

TEST_CASE("FETCH_ADD returns the old value and wraps at 64 bits", "[atomic]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    b.memory.store(word, 0x01020304fffffffe);
    a.qp.post({Work::fetch_add(1, a.memory.sge(0, word), b.memory.remote(word), 3),
               Work::fetch_add(2, a.memory.sge(word, word), b.memory.remote(word), UINT64_MAX)});
    CHECK(expect_success(a.send_cq, 1, IBV_WC_FETCH_ADD).byte_len == word);
    expect_success(a.send_cq, 2, IBV_WC_FETCH_ADD);
    CHECK(a.memory.load(0) == 0x01020304fffffffe);
    CHECK(a.memory.load(word) == 0x0102030500000001);
    CHECK(b.memory.load(word) == 0x0102030500000000);
    CHECK(b.memory.load(0) == 0);
    CHECK(b.memory.load(2 * word) == 0);
}

TEST_CASE("COMPARE_SWAP swaps only on a match of all 64 bits", "[atomic]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    constexpr uint64_t old_value = 0x1122334455667788;
    constexpr uint64_t new_value = 0x99aabbccddeeff00;
    b.memory.store(0, old_value);

    a.qp.post(Work::compare_swap(1, a.memory.sge(0, word), b.memory.remote(),
                                 old_value ^ (1ULL << 63), new_value));
    expect_success(a.send_cq, 1, IBV_WC_COMP_SWAP);
    CHECK(a.memory.load(0) == old_value);
    CHECK(b.memory.load(0) == old_value);

    a.qp.post(
        Work::compare_swap(2, a.memory.sge(word, word), b.memory.remote(), old_value, new_value));
    expect_success(a.send_cq, 2, IBV_WC_COMP_SWAP);
    CHECK(a.memory.load(word) == old_value);
    CHECK(b.memory.load(0) == new_value);
}

TEST_CASE("An atomic on a region without atomic access fails and changes nothing", "[atomic]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const ibv_sge result = a.memory.sge(4 * piece, word);
    const Region plain(b.device, word, full_access & ~IBV_ACCESS_REMOTE_ATOMIC);
    expect_blamed(pair, Work::fetch_add(3, result, plain.remote(), 1), IBV_WC_REM_ACCESS_ERR);
    expect_untouched(plain.bytes());
}

TEST_CASE("Atomics from several queue pairs each run exactly once", "[atomic]")
{
    constexpr size_t each = 500;
    const Hosts hosts;
    const Region counter(hosts.second, word);
    std::deque<Link> links;
    for (const uint8_t reads : {4, 16, 128})
        links.emplace_back(hosts.first, hosts.second,
                           QpOptions{.send_depth = each, .reads = reads});
    for (uint64_t id = 0; id < each; id++) {
        for (const Link& link : links)
            link.a.qp.post(
                Work::fetch_add(id, link.a.memory.sge(id * word, word), counter.remote(), 1)
                    .signalled(id == each - 1));
    }

    std::vector<uint64_t> tickets;
    for (const Link& link : links) {
        expect_completion(link.a.send_cq, each - 1);
        for (size_t i = 0; i < each; i++)
            tickets.push_back(link.a.memory.load(i * word));
        CHECK(std::is_sorted(tickets.end() - each, tickets.end()));
    }
    std::vector<uint64_t> each_once(tickets.size());
    std::iota(each_once.begin(), each_once.end(), 0);
    std::sort(tickets.begin(), tickets.end());
    CHECK(tickets == each_once);
    expect_no_completion(links.back().a.send_cq);
    CHECK(counter.load(0) == tickets.size());
}

TEST_CASE("A relaxed WRITE does not pass the atomic before it", "[relaxed]")
{
    constexpr size_t rounds = 60;
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const Region target(b.device, word, full_access | IBV_ACCESS_RELAXED_ORDERING);
    const Region results(a.device, rounds * word);
    for (uint64_t i = 0; i < rounds; i++)
        a.qp.post(
            {Work::fetch_add(i, results.sge(i * word, word), target.remote(), 1).unsignalled(),
             Work::write(i, {a.memory.sge(i * word, word)}, target.remote())});
    for (uint64_t i = 0; i < rounds; i++) {
        expect_completion(a.send_cq, i);
        REQUIRE(results.load(i * word) == (i == 0 ? 0 : a.memory.load((i - 1) * word)));
    }
}

TEST_CASE("A relaxed WRITE waits at the responder for an atomic or an invalidation", "[turn]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const Region target(b.device, word, full_access | IBV_ACCESS_RELAXED_ORDERING);
    const Region result(a.device, word);
    Window window(b, IBV_MW_TYPE_2);
    const bool atomic = GENERATE(true, false);
    const auto barrier = [&] {
        if (atomic)
            return Work::fetch_add(2, result.sge(), target.remote(), 1);
        window.bind(window.range(0, word));
        return Work::send(2, {}).with_invalidate(window.key);
    };
    // From the first answer, the requester learns that it need not wait.
    if (!atomic)
        b.qp.post_receive(0, {});
    a.qp.post(barrier());
    expect_completion(a.send_cq, 2);
    const uint64_t old = target.load(0);

    // The responder gets no further than the SEND, which has no receive.
    const uint64_t arrived = counter("h2", "data_received");
    a.qp.post(
        {Work::send(1, {}), barrier(), Work::write(3, {a.memory.sge(0, word)}, target.remote())});
    expect_eventually([&] { return counter("h2", "data_received") == arrived + 3; });
    CHECK(target.load(0) == old);

    b.qp.post_receive(1, {});
    b.qp.post_receive(2, {});
    for (uint64_t id = 1; id <= 3; id++)
        expect_completion(a.send_cq, id);
    CHECK(result.load(0) == old);
    CHECK(target.load(0) == a.memory.load(0));
}

TEST_CASE("A relaxed WRITE is complete before its immediate is seen", "[relaxed]")
{
    constexpr size_t size = 256 * KiB;
    const Pair pair({}, size);
    const auto& [a, b] = pair.ends();
    const Region target(b.device, size, full_access | IBV_ACCESS_RELAXED_ORDERING);
    for (uint32_t round = 0; round < 8; round++) {
        fill_anew(a.memory.bytes());
        b.qp.post_receive(round, {});
        a.qp.post(Work::write(round, {a.memory.sge()}, target.remote()).with_immediate(round));
        CHECK(expect_completion(b.receive_cq, round).byte_len == size);
        expect_same(target.bytes(), a.memory.bytes());
        expect_completion(a.send_cq, round);
    }
}

} // namespace
} // namespace mrc::verbs
