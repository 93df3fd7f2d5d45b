// SPDX-License-Identifier: GPL-2.0
// Memory windows of both types, and the two ways to invalidate a key.
#include "window.hpp"

namespace mrc::verbs {
namespace {

constexpr size_t start = 1000;

void expect_open(const Link& link, const Window& window, Remote to, Caller caller = {})
{
    fill_anew(link.a.memory.bytes(0, piece));
    link.a.qp.post(Work::write(1, {link.a.memory.sge(0, piece)}, to));
    expect_completion(link.a.send_cq, 1, IBV_WC_SUCCESS, caller);
    expect_same(window.region.bytes(start, piece), link.a.memory.bytes(0, piece), caller);
    expect_untouched(window.region.bytes(0, start), caller);
}

void expect_shut(const Link& link, const Window& window, Remote to, Caller caller = {})
{
    const std::vector<uint8_t> before(window.region.bytes().begin(), window.region.bytes().end());
    link.a.qp.post(Work::write(1, {link.a.memory.sge(piece, 100)}, to));
    expect_completion(link.a.send_cq, 1, IBV_WC_REM_ACCESS_ERR, caller);
    expect_same(window.region.bytes(), before, caller);
}

TEST_CASE("A window opens a range of a region that is otherwise local", "[window]")
{
    const Pair pair;
    Window window(pair.b, GENERATE(IBV_MW_TYPE_1, IBV_MW_TYPE_2));
    window.bind(window.range(start, piece));
    expect_open(pair, window, window.remote(start));

    SECTION("for READs and atomics too")
    {
        const Region& memory = pair.a.memory;
        pair.a.qp.post({Work::read(1, {memory.sge(piece, piece)}, window.remote(start)),
                        Work::fetch_add(2, memory.sge(2 * piece, 8), window.remote(start), 5)
                            .with_flags(IBV_SEND_FENCE)});
        expect_completion(pair.a.send_cq, 1);
        expect_completion(pair.a.send_cq, 2);
        expect_same(memory.bytes(piece, piece), memory.bytes(0, piece));
        CHECK(window.region.load(start) == memory.load(0) + 5);
    }
    SECTION("but not the byte before")
    {
        expect_shut(pair, window, window.remote(start - 1));
    }
    SECTION("nor the byte after")
    {
        expect_shut(pair, window, window.remote(start + piece - 99));
    }
    SECTION("nor with the region's own key")
    {
        expect_shut(pair, window, window.region.remote(start));
    }
    SECTION("until it is freed")
    {
        window.handle.reset();
        expect_shut(pair, window, window.remote(start));
    }
    SECTION("and keeps the region registered")
    {
        REQUIRE(ibv_dereg_mr(window.region.mr()) != 0);
        expect_open(pair, window, window.remote(start));
    }
}

TEST_CASE("A window gives only the access it was bound with", "[window]")
{
    const Pair pair;
    Window window(pair.b, GENERATE(IBV_MW_TYPE_1, IBV_MW_TYPE_2));
    window.bind(window.range(start, piece, IBV_ACCESS_REMOTE_READ));
    expect_shut(pair, window, window.remote(start));
}

TEST_CASE("Binding a type 1 window again ends its old key", "[window]")
{
    const Pair pair;
    Window window(pair.b, IBV_MW_TYPE_1);
    window.bind(window.range(start, piece));
    const Remote old = window.remote(start);
    SECTION("to a range")
    {
        window.bind(window.range(start, piece));
        expect_open(pair, window, window.remote(start));
        expect_shut(pair, window, old);
    }
    SECTION("to nothing")
    {
        window.bind(window.range(start, 0));
        expect_shut(pair, window, window.remote(start));
    }
}

TEST_CASE("A type 1 window serves its domain, a type 2 window one queue pair", "[window]")
{
    const Pair pair;
    const Link other(pair.first, pair.second);
    Window shared(pair.b, IBV_MW_TYPE_1);
    Window tied(pair.b, IBV_MW_TYPE_2);
    shared.bind(shared.range(start, piece));
    tied.bind(tied.range(start, piece));
    expect_open(other, shared, shared.remote(start));
    expect_shut(other, tied, tied.remote(start));
}

TEST_CASE("A zero-based window is addressed by offset", "[window]")
{
    const Pair pair;
    Window window(pair.b, IBV_MW_TYPE_2);
    window.bind(window.range(start, piece, IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_ZERO_BASED));
    expect_open(pair, window, {0, window.key});
}

TEST_CASE("A bad bind is a bind error", "[window]")
{
    const Pair pair;
    Window window(pair.b, IBV_MW_TYPE_2);
    const Region read_only(pair.second, piece, IBV_ACCESS_MW_BIND);
    ibv_mw_bind_info range = window.range(start, piece);
    SECTION("beyond the region")
    {
        range.length = window.region.size() - start + 1;
    }
    SECTION("to a region that does not allow windows")
    {
        range = {pair.b.memory.mr(), pair.b.memory.remote().address, piece, range.mw_access_flags};
    }
    SECTION("for writing, to a region that may not be written")
    {
        range = {read_only.mr(), read_only.remote().address, piece, IBV_ACCESS_REMOTE_WRITE};
    }
    SECTION("of a type 2 window that is still bound")
    {
        window.bind(range);
    }
    pair.b.qp.post(
        {Work::bind(1, window.handle.get(), ibv_inc_rkey(window.key), range), Work::send(2, {})});
    expect_completion(pair.b.send_cq, 1, IBV_WC_MW_BIND_ERR);
    expect_flushed(pair.b.send_cq, 2, 2);
}

TEST_CASE("LOCAL_INV ends a key, and the window can be bound again", "[window]")
{
    const Pair pair;
    Window window(pair.b, IBV_MW_TYPE_2);
    for (int round = 0; round < 3; round++) {
        window.bind(window.range(start, piece));
        expect_open(pair, window, window.remote(start));
        pair.b.qp.post(Work::local_invalidate(2, window.key));
        expect_success(pair.b.send_cq, 2, IBV_WC_LOCAL_INV);
    }
    expect_shut(pair, window, window.remote(start));
}

TEST_CASE("SEND_WITH_INV delivers its data and ends the key", "[window]")
{
    const size_t size = GENERATE(size_t{0}, size_t{16}, piece);
    const Pair pair;
    Window window(pair.b, IBV_MW_TYPE_2);
    window.bind(window.range(start, piece));
    pair.post_receive(1, 0, piece);
    pair.a.qp.post(pair.send(2, 0, size).with_invalidate(window.key));

    const ibv_wc received = expect_receive(pair.b.receive_cq, 1, size);
    CHECK((received.wc_flags & (IBV_WC_WITH_INV | IBV_WC_WITH_IMM)) == IBV_WC_WITH_INV);
    CHECK(received.invalidated_rkey == window.key);
    expect_success(pair.a.send_cq, 2, IBV_WC_SEND);
    pair.expect_arrived(0, size);
    expect_shut(pair, window, window.remote(start));
}

TEST_CASE("An ordinary region cannot be invalidated", "[window]")
{
    const Pair pair;
    const Link other(pair.first, pair.second);
    const uint32_t key = other.b.memory.remote().key;
    const End* requester = &pair.a;
    SECTION("by the peer")
    {
        pair.post_receive(1, 0, piece);
        pair.a.qp.post(pair.send(2, 0, 16).with_invalidate(key));
    }
    SECTION("by its owner")
    {
        requester = &pair.b;
        pair.b.qp.post(Work::local_invalidate(2, key));
    }
    const auto completion = requester->send_cq.poll_for(patience);
    REQUIRE(completion);
    CHECK(completion->status != IBV_WC_SUCCESS);
    expect_working(other.a, other.b);
}

TEST_CASE("Local operations complete in their place among the others", "[window]")
{
    const Pair pair;
    const Window window(pair.a, IBV_MW_TYPE_2);
    const uint32_t key = ibv_inc_rkey(window.key);
    pair.a.qp.post({pair.write(1, 0, piece),
                    Work::bind(2, window.handle.get(), key, window.range(start, piece)),
                    pair.write(3, piece, piece), Work::local_invalidate(4, key),
                    pair.write(5, 2 * piece, piece)});
    for (uint64_t id = 1; id <= 5; id++)
        expect_completion(pair.a.send_cq, id);
    pair.expect_arrived(0, 3 * piece);
}

} // namespace
} // namespace mrc::verbs
