// SPDX-License-Identifier: GPL-2.0
#include "node.hpp"
#include "top_view.hpp"

#include <catch.hpp>

#include <sstream>

using namespace mrc;

namespace {

/// Two seconds later, in which plane P has sent P + 1 gigabits and lost one packet in a hundred.
Snapshot later(Snapshot node)
{
    node.time += std::chrono::seconds(2);
    for (Plane& plane : node.planes)
        plane.counters = {
            {"tx_bytes", 125'000'000ULL * (plane.index + 1)}, {"tx_packets", 1000}, {"lost", 10}};
    for (Path& path : node.paths)
        path.sent = 100 * (path.slot % 3);
    return node;
}

} // namespace

TEST_CASE("rates come from two snapshots")
{
    const Snapshot before = healthy_node(2, 1);
    const auto planes = plane_activity(before, later(before), "mrc0");
    CHECK(planes.at(1).tx_bits_per_second == Approx(1e9));
    CHECK(planes.at(1).share == Approx(2.0 / 3));
    CHECK(planes.at(1).loss == Approx(0.01));

    Snapshot restarted = later(later(before));
    restarted.planes[1].counters = {{"tx_bytes", 2}};
    CHECK(plane_activity(later(before), restarted, "mrc0").at(1).tx_bits_per_second == Approx(8));
}

TEST_CASE("a histogram gives the bucket of a quantile")
{
    const RttHistogram rtt{{0, 98, 0, 2}};
    CHECK(rtt.quantile_ns(0) == 2048U);
    CHECK(rtt.quantile_ns(0.5) == 2048U);
    CHECK(rtt.quantile_ns(0.99) == 8192U);
    CHECK_FALSE(RttHistogram{{0, 0}}.quantile_ns(0.5));
}

TEST_CASE("metrics are grouped, cumulative and escaped")
{
    Snapshot node = healthy_node(2, 2);
    node.devices[0].counters = {{"resent", 4}, {"rx_bad_icrc", 5}};
    node.planes[1].port = "a\"b";
    node.planes[0].rtt = {{1, 2}, 5000};
    node.paths[0].state = PathState::bad;
    const std::string text = to_prometheus(node);
    CHECK_THAT(text,
               Contains("# TYPE mrc_resent_total counter\nmrc_resent_total{dev=\"mrc0\"} 4\n"));
    CHECK_THAT(text, Contains("mrc_dropped_packets_total{dev=\"mrc0\",reason=\"bad_icrc\"} 5\n"));
    CHECK_THAT(text, Contains("port=\"eth1\",le=\"2.048e-06\"} 3\n"));
    CHECK_THAT(text, Contains("port=\"eth1\",state=\"bad\"} 1\n"));
    CHECK_THAT(
        text, Contains("port=\"eth1\"} 1\nmrc_plane_up{dev=\"mrc0\",plane=\"1\",port=\"a\\\"b\"}"));
}

TEST_CASE("top shows each uplink's load or trouble")
{
    const Snapshot before = healthy_node(2, 5);
    Snapshot now = later(before);
    now.paths[8].state = PathState::bad;
    now.paths[9].state = PathState::denied;
    const std::string frame = mrcctl::top_frame(before, now, {}, {});
    CHECK_THAT(
        frame,
        Contains(" 0 eth1       up       500M     0     1%  [||||||||||||           ] .59.5\n"
                 " 1 eth2       up         1G     0     1%  [|||||||||||||||||||||||] .59XD\n"));
    CHECK_THAT(mrcctl::top_frame(before, now, {}, {.colour = true}), Contains("\033[31mX\033[0m"));
}

TEST_CASE("top tells the events of one uplink in one line")
{
    std::vector<Event> events;
    events.reserve(7);
    for (std::uint32_t slot = 0; slot < 7; ++slot)
        events.push_back(
            {"mrc0", slot + 1, 0, PathEvent{Address::parse("fd00::2"), 1, slot, slot % 2, {}}});
    const Snapshot node = healthy_node(2, 2);
    CHECK_THAT(mrcctl::top_frame(node, node, events, {}),
               Contains("mrc0 3 paths bad: fd00::2 plane 1 uplink 1\n") &&
                   Contains("mrc0 4 paths bad: fd00::2 plane 1 uplink 0\n"));
}

TEST_CASE("top fits any screen")
{
    const auto [columns, rows] =
        GENERATE(table<std::size_t, std::size_t>({{80, 24}, {200, 50}, {30, 5}, {1, 1}}));
    const Snapshot before = healthy_node(16, 256);
    Snapshot now = later(before);
    now.paths.back().state = PathState::bad;
    const std::string frame =
        mrcctl::top_frame(before, now, std::vector<Event>(100), {columns, rows});
    std::istringstream lines(frame);
    std::size_t count = 0;
    for (std::string line; std::getline(lines, line); ++count)
        CHECK(line.size() < columns);
    CHECK(count == rows);
    if (columns >= 80)
        CHECK_THAT(frame, Contains("X\n") && Contains("q quits"));
}
