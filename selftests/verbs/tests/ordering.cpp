// SPDX-License-Identifier: GPL-2.0
// The order that RC programs rely on. These tests bite on planes of unequal delay, and under loss.
#include "window.hpp"

#include <cstring>

namespace mrc::verbs {
namespace {

constexpr size_t word = sizeof(uint64_t);
constexpr uint64_t rounds = 12;

TEST_CASE("The last byte of a WRITE appears after all the others", "[order]")
{
    constexpr size_t size = 64 * KiB;
    const Pair pair({}, size);
    for (uint64_t round = 0; round < rounds; round++) {
        std::memset(pair.b.memory.data(), 0, size);
        pair.a.qp.post(pair.write(round, 0, size));
        expect_eventually([&pair] { return pair.b.memory.load(size - word) >> 56 != 0; });
        pair.expect_arrived(0, size);
        expect_completion(pair.a.send_cq, round);
    }
}

TEST_CASE("A flag appears after the data that was written before it", "[order]")
{
    const Pair pair({}, MiB);
    const auto& [a, b] = pair.ends();
    const Region flag(b.device, word);
    // Relaxing the data's region must not let the flag, in a strict one, pass it.
    const Region data(b.device, MiB, full_access | GENERATE(0, int{IBV_ACCESS_RELAXED_ORDERING}));
    for (uint64_t round = 0; round < 3; round++) {
        fill_anew(a.memory.bytes());
        a.qp.post({Work::write(round, {a.memory.sge()}, data.remote()).unsignalled(),
                   Work::write(round, {a.memory.sge(0, word)}, flag.remote())});
        expect_eventually([&] { return flag.load(0) == pair.a.memory.load(0); });
        expect_same(data.bytes(), a.memory.bytes());
        expect_completion(a.send_cq, round);
    }
}

TEST_CASE("An empty message completes after the WRITEs before it", "[order]")
{
    const Pair pair({}, 8 * piece);
    const auto& [a, b] = pair.ends();
    const Region data(b.device, 8 * piece,
                      full_access | GENERATE(0, int{IBV_ACCESS_RELAXED_ORDERING}));
    for (uint64_t round = 0; round < rounds; round++) {
        fill_anew(a.memory.bytes());
        std::vector<Work> chain;
        for (size_t offset = 0; offset < data.size(); offset += piece)
            chain.push_back(
                Work::write(0, {a.memory.sge(offset, piece)}, data.remote(offset)).unsignalled());
        chain.push_back(round % 2 == 0 ? Work::write(round, {}, Remote{}).with_immediate(1)
                                       : Work::send(round, {}));
        b.qp.post_receive(round, {});
        a.qp.post(chain);
        expect_completion(b.receive_cq, round);
        expect_same(data.bytes(), a.memory.bytes());
        expect_completion(a.send_cq, round);
    }
}

TEST_CASE("A READ or an atomic sees the WRITE before it", "[order]")
{
    constexpr size_t size = 64 * KiB;
    const Pair pair({}, size);
    const auto& [a, b] = pair.ends();
    const Region seen(a.device, 2 * word);
    for (uint64_t round = 0; round < rounds; round++) {
        fill_anew(a.memory.bytes());
        const size_t offset = round * 4 * KiB;
        a.qp.post({pair.write(0, 0, size).unsignalled(),
                   Work::read(0, {seen.sge(0, word)}, b.memory.remote(size - word)).unsignalled(),
                   Work::fetch_add(round, seen.sge(word, word), b.memory.remote(offset), 1)});
        expect_completion(a.send_cq, round);
        REQUIRE(seen.load(0) == a.memory.load(size - word));
        REQUIRE(seen.load(word) == a.memory.load(offset));
        REQUIRE(b.memory.load(offset) == a.memory.load(offset) + 1);
    }
}

TEST_CASE("A counter that is written again and again never goes back", "[order]")
{
    constexpr uint32_t last = 500;
    const Pair pair({.send_depth = last});
    const auto& [a, b] = pair.ends();
    uint64_t highest = 0;
    const auto watch = [&] {
        const uint64_t value = pair.b.memory.load(0);
        REQUIRE(value >= highest);
        highest = value;
        return highest == last;
    };
    for (uint64_t value = 1; value <= last; value++) {
        a.memory.store(value * word, value);
        a.qp.post(Work::write(value, {a.memory.sge(value * word, word)}, b.memory.remote())
                      .signalled(value == last));
        watch();
    }
    expect_eventually(watch);
    expect_completion(a.send_cq, last);
    expect_no_completion(a.send_cq);
    CHECK(b.memory.load(0) == last);
}

TEST_CASE("Receives complete in the order of sending, and with no RNR", "[order]")
{
    constexpr uint32_t count = 96;
    const Pair pair({.rnr_retries = 0}, count * piece);
    const auto size_of = [](uint32_t id) { return id % 3 == 0 ? piece - id : id; };
    for (uint32_t id = 0; id < count; id++)
        pair.post_receive(id, id * piece, piece);
    for (uint32_t id = 0; id < count; id++)
        pair.a.qp.post((id % 2 == 0 ? pair.send(id, id * piece, size_of(id))
                                    : pair.write(id, id * piece, size_of(id)))
                           .with_immediate(id));
    for (uint32_t id = 0; id < count; id++) {
        const ibv_wc received = expect_completion(pair.b.receive_cq, id);
        REQUIRE(received.byte_len == size_of(id));
        REQUIRE(immediate_of(received) == id);
        pair.expect_arrived(id * piece, size_of(id));
        expect_completion(pair.a.send_cq, id);
    }
}

TEST_CASE("One completion frees the buffers of the 63 requests before it", "[order]")
{
    constexpr size_t batch = 64;
    const Pair pair({}, batch * KiB);
    for (uint64_t round = 0; round < rounds; round++) {
        const Bytes source = pair.a.memory.bytes();
        const std::vector<uint8_t> sent(source.begin(), source.end());
        for (size_t i = 0; i < batch; i++)
            pair.a.qp.post(pair.write(round, i * KiB, KiB).signalled(i == batch - 1));
        expect_completion(pair.a.send_cq, round);
        expect_same(pair.b.memory.bytes(), sent);
        fill_anew(pair.a.memory.bytes());
    }
}

TEST_CASE("A key is invalidated after the WRITEs that use it", "[order]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    Window window(b, IBV_MW_TYPE_2);
    for (uint64_t round = 0; round < rounds; round++) {
        fill_anew(a.memory.bytes());
        window.bind(window.range(0, 64 * KiB));
        b.qp.post_receive(round, {});
        a.qp.post({Work::write(round, {a.memory.sge()}, window.remote(0)).unsignalled(),
                   Work::send(round, {}).with_invalidate(window.key)});
        REQUIRE(expect_receive(b.receive_cq, round, 0).invalidated_rkey == window.key);
        expect_same(window.region.bytes(), a.memory.bytes());
        expect_completion(a.send_cq, round);
    }
}

TEST_CASE("Empty operations need no address and no key", "[order]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const Sges nothing = GENERATE(Sges{}, Sges{{0, 0, 0}});
    b.qp.post_receive(5, {});
    a.qp.post({Work::write(1, nothing, Remote{}), Work::read(2, nothing, Remote{}),
               Work::write(3, nothing, Remote{}).with_flags(IBV_SEND_INLINE),
               Work::write(4, nothing, Remote{}).with_immediate(6)});
    for (uint64_t id = 1; id <= 4; id++)
        expect_completion(a.send_cq, id);
    const ibv_wc received = expect_success(b.receive_cq, 5, IBV_WC_RECV_RDMA_WITH_IMM);
    CHECK(received.byte_len == 0);
    CHECK(immediate_of(received) == 6);
    expect_untouched(b.memory.bytes());
}

} // namespace
} // namespace mrc::verbs
