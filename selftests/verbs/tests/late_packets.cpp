// SPDX-License-Identifier: GPL-2.0
// Packets that arrive long after they were resent, or after their connection has gone.
#include "lab.hpp"
#include "window.hpp"

#include <cstring>
#include <thread>

namespace mrc::verbs {
namespace {

constexpr size_t size = 256 * KiB; // several bursts for every plane

// A port of plane 3 keeps what is on its way to h2 until it is released.
class HeldPlane {
public:
    explicit HeldPlane(const std::string& port = "p3leaf2 toh2")
        : held_(std::in_place, "stall_port " + port, "release_port " + port)
    {
    }

    void release()
    {
        held_.reset();
        std::this_thread::sleep_for(quiet_time);
    }

private:
    std::optional<Fault> held_;
};

// Held planes are soon avoided, so each test waits until the last one's is back in use.
struct WholeFabric : Pair {
    explicit WholeFabric(const QpOptions& options = {}) : Pair(options, size)
    {
        expect_working(a, b);
        lab("await_good_paths");
        std::memset(b.memory.data(), 0, size);
    }
};

uint64_t stale_arrivals()
{
    return counter("h2", "duplicates") + counter("h2", "rx_outside_window");
}

TEST_CASE("A late duplicate does not touch a buffer that has been reused", "[late]")
{
    const WholeFabric pair({.mtu = IBV_MTU_1024});
    const auto& [a, b] = pair.ends();
    const Region target(b.device, size,
                        full_access | GENERATE(0, int{IBV_ACCESS_RELAXED_ORDERING}));
    HeldPlane plane;
    a.qp.post(Work::write(1, {a.memory.sge()}, target.remote()));
    expect_completion(a.send_cq, 1);
    expect_same(target.bytes(), a.memory.bytes());

    std::memset(target.data(), 0, size);
    const uint64_t before = stale_arrivals();
    plane.release();
    CHECK(stale_arrivals() > before);
    expect_untouched(target.bytes());
    expect_working(a, b);
}

TEST_CASE("A frame that leaves after its completion has none of the buffer's new bytes", "[late]")
{
    const WholeFabric pair({.mtu = IBV_MTU_1024});
    const auto& [a, b] = pair.ends();
    const bool send = GENERATE(false, true);
    if (send)
        pair.post_receive(1, 0, size);
    HeldPlane own_port("h1 eth4");
    a.qp.post(send ? pair.send(1, 0, size) : pair.write(1, 0, size));
    expect_completion(a.send_cq, 1);
    pair.expect_arrived(0, size);

    // The iCRCs are of the old bytes, so a packet that passes as a duplicate has no new one.
    fill_anew(a.memory.bytes());
    const uint64_t before = stale_arrivals();
    own_port.release();
    CHECK(stale_arrivals() > before);
    CHECK(counter("h2", "rx_bad_icrc") == 0);
}

TEST_CASE("A late duplicate of an atomic is not run again", "[late]")
{
    constexpr uint64_t count = 128;
    const WholeFabric pair;
    const auto& [a, b] = pair.ends();
    HeldPlane plane;
    for (uint64_t id = 0; id < count; id++)
        a.qp.post(Work::fetch_add(id, a.memory.sge(8 * id, 8), b.memory.remote(), 1));
    for (uint64_t id = 0; id < count; id++) {
        expect_completion(a.send_cq, id);
        REQUIRE(a.memory.load(8 * id) == id);
    }

    const uint64_t before = stale_arrivals();
    plane.release();
    CHECK(stale_arrivals() > before);
    CHECK(b.memory.load(0) == count);
    expect_working(a, b);
}

TEST_CASE("A late duplicate for an invalidated key is no access error", "[late]")
{
    const WholeFabric pair({.mtu = IBV_MTU_1024});
    const auto& [a, b] = pair.ends();
    Window window(b, IBV_MW_TYPE_2, size);
    window.bind(window.range(0, size));
    b.qp.post_receive(1, {});
    HeldPlane plane;
    a.qp.post({Work::write(2, {a.memory.sge()}, window.remote(0)).unsignalled(),
               Work::send(3, {}).with_invalidate(window.key)});
    expect_completion(a.send_cq, 3);
    expect_receive(b.receive_cq, 1, 0);
    expect_same(window.region.bytes(), a.memory.bytes());

    const uint64_t before = stale_arrivals();
    plane.release();
    CHECK(stale_arrivals() > before);
    expect_no_event(b.device);
    expect_working(a, b);
}

TEST_CASE("Packets of a finished job do not reach the next one", "[late]")
{
    constexpr QpOptions from_zero{.mtu = IBV_MTU_1024, .first_psn = 0};
    const WholeFabric fabric;
    const Region target(fabric.second, size, full_access | IBV_ACCESS_RELAXED_ORDERING);
    HeldPlane plane;
    uint32_t old_number = 0;
    {
        const Link old(fabric.first, fabric.second, from_zero, size);
        old.a.qp.post(Work::write(1, {old.a.memory.sge()}, target.remote()));
        expect_completion(old.a.send_cq, 1);
        old_number = old.b.qp.number();
    }
    std::memset(target.data(), 0, size);
    const Link next(fabric.first, fabric.second, from_zero);
    CHECK(next.b.qp.number() != old_number);

    const uint64_t before = counter("h2", "rx_no_qp");
    plane.release();
    CHECK(counter("h2", "rx_no_qp") > before);
    expect_untouched(target.bytes());
    expect_working(next.a, next.b);
}

TEST_CASE("A queue pair takes packets only from its peer's address", "[late]")
{
    const Pair pair;
    const End stranger(pair.second, {.timeout = 14, .retries = 1});
    fill_anew(stranger.memory.bytes());
    stranger.qp.connect(pair.b.qp.address());
    const uint64_t before = counter("h2", "rx_wrong_source");
    stranger.qp.post(Work::write(1, {stranger.memory.sge(0, 100)}, pair.b.memory.remote()));
    expect_completion(stranger.send_cq, 1, IBV_WC_RETRY_EXC_ERR);
    CHECK(counter("h2", "rx_wrong_source") > before);
    expect_untouched(pair.b.memory.bytes());
    expect_working(pair.a, pair.b);
}

} // namespace
} // namespace mrc::verbs
