// SPDX-License-Identifier: GPL-2.0
// What a verbs program sees when the planes under it fail or differ: nothing, if it can.
#include "fixture.hpp"
#include "lab.hpp"

namespace mrc::verbs {
namespace {

constexpr int planes = 8;
constexpr size_t size = 256 * KiB;

// Data in both directions, enough for every plane.
void write_and_read_back(const Link& link, Caller caller = {})
{
    const auto& [a, b] = link;
    const Region copy(a.device, size);
    fill_anew(a.memory.bytes());
    a.qp.post({link.write(1, 0, size), Work::read(2, {copy.sge()}, b.memory.remote())});
    expect_completion(a.send_cq, 1, IBV_WC_SUCCESS, caller);
    expect_completion(a.send_cq, 2, IBV_WC_SUCCESS, caller);
    expect_same(copy.bytes(), a.memory.bytes(), caller);
}

void expect_port_unchanged(const Pair& pair, Caller caller = {})
{
    expect_no_event(pair.first, caller);
    CHECK(pair.first.port().state == IBV_PORT_ACTIVE);
    expect_same(Hosts().first.gid().raw, pair.first.gid().raw, caller);
    write_and_read_back(pair, caller);
}

TEST_CASE("A silent plane does not use up the usual retry budget", "[silence]")
{
    const Pair pair({.mtu = IBV_MTU_1024, .timeout = 14}, size);
    write_and_read_back(pair);
    for (int plane = 0; plane < planes; plane++) {
        CAPTURE(plane);
        const std::string number = std::to_string(plane);
        const Fault silence("silence_plane " + number, "mend_plane " + number);
        write_and_read_back(pair);
        CHECK(lab("dropped h2") != "0");
    }
}

TEST_CASE("Retries run out when no plane works, but not with an infinite timeout", "[silence]")
{
    const Pair pair({.timeout = 14});
    const Link patient(pair.first, pair.second, {.timeout = 0, .retries = 0});
    expect_working(pair.a, pair.b);
    {
        const Fault silence("each_plane silence_plane", "each_plane mend_plane");
        const auto start = Clock::now();
        patient.a.qp.post(patient.write(1, 0, piece));
        pair.a.qp.post(pair.write(2, 0, piece));
        expect_completion(pair.a.send_cq, 2, IBV_WC_RETRY_EXC_ERR);
        CHECK(Clock::now() - start >= Milliseconds(536)); // 8 x 4.096 us x 2^14
        expect_no_completion(patient.a.send_cq);
    }
    expect_completion(patient.a.send_cq, 1);
    patient.expect_arrived(0, piece);
}

TEST_CASE("The port outlives its first plane", "[port]")
{
    const Pair pair({}, size);
    write_and_read_back(pair);
    {
        const Fault down("ip -n h1 link set eth1 down", "ip -n h1 link set eth1 up");
        expect_port_unchanged(pair);
    }
    expect_port_unchanged(pair);
    {
        const Fault gone("on h1 mrcctl plane del mrc1 eth1",
                         "on h1 mrcctl plane add mrc1 eth1 index 0 via $NEXT_HOP");
        expect_port_unchanged(pair);
        const Link newcomer(pair.first, pair.second);
        expect_working(newcomer.a, newcomer.b);
    }
    expect_port_unchanged(pair);
}

TEST_CASE("The port follows its netdev, and says so", "[port]")
{
    const Hosts hosts;
    const auto await = [&hosts](ibv_event_type type) {
        expect_eventually([&] {
            const auto event = hosts.first.next_event(quiet_time);
            return event && event->event_type == type && event->element.port_num == port_number;
        });
    };
    {
        const Fault address("ip -n h1 address add fd00:9::1/64 dev mrc1 nodad",
                            "ip -n h1 address del fd00:9::1/64 dev mrc1");
        await(IBV_EVENT_GID_CHANGE);
    }
    {
        const Fault down("on h1 sysctl -qw net.ipv6.conf.mrc1.keep_addr_on_down=1; "
                         "ip -n h1 link set mrc1 down",
                         "ip -n h1 link set mrc1 up");
        await(IBV_EVENT_PORT_ERR);
        CHECK(hosts.first.port().state == IBV_PORT_DOWN);
    }
    await(IBV_EVENT_PORT_ACTIVE);
    CHECK(hosts.first.port().state == IBV_PORT_ACTIVE);
}

TEST_CASE("Skew between planes is not taken for loss, even across the PSN wrap", "[skew]")
{
    const Pair pair({.first_psn = 0xfffff0}, size);
    constexpr uint64_t rounds = 20;
    for (uint64_t round = 0; round < rounds; round++)
        write_and_read_back(pair);
    const uint64_t packets = rounds * size / pair.mtu();
    CHECK(counter("h2", "held") > packets / 4);
    CHECK(counter("h1", "resent") <= packets / 50);
    CHECK(counter("h2", "resent") <= packets / 50);
}

} // namespace
} // namespace mrc::verbs
