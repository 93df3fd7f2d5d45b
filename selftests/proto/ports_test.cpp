// SPDX-License-Identifier: GPL-2.0
// Port Status Updates, as the path table sends and obeys them.
#include "path_table.hpp"

#include <catch.hpp>

#include <algorithm>

namespace {

constexpr u16 without_plane_3 = all_planes & ~BIT(3);

struct Ports : Table {
    auto updates() const { return std::ranges::count_if(requests, &mrc_path_probe::port_status); }
    void hear(u16 mask, u16 id) { mrc_paths_port_status(&paths, mask, id, now); }
    bool uses_plane_3() { return spray(256).contains(mrc_path_id(3, 0)); }
};

} // namespace

TEST_CASE_METHOD(Ports, "a lost port is announced at once on another, and refreshed while it lasts")
{
    set_usable(without_plane_3);
    step();
    REQUIRE(updates() == 1);
    run(1200 * millisecond);
    CHECK(updates() == 3);
    CHECK(
        std::ranges::none_of(requests, [](auto& sent) { return mrc_path_plane(sent.path) == 3; }));

    set_usable(all_planes);
    run(2000 * millisecond);
    CHECK(updates() == 4);
    CHECK(paths.due_ns == 0);
}

TEST_CASE_METHOD(Ports, "an unanswered update is repeated on other planes")
{
    works = [](auto&) { return false; };
    set_usable(without_plane_3);
    run(10 * millisecond);
    REQUIRE(updates() >= 3);
    CHECK(mrc_path_plane(requests[0].path) != mrc_path_plane(requests[1].path));
    run(1000 * millisecond);
    CHECK(updates() <= 10);
}

TEST_CASE_METHOD(Ports, "the peer's update takes a plane out at once, and probes bring it back")
{
    hear(without_plane_3, 1);
    CHECK(spray(256).size() == 112);
    lose(mrc_path_id(3, 0));
    run(100 * millisecond);
    CHECK(requests.empty());

    hear(all_planes, 2);
    CHECK_FALSE(uses_plane_3());
    run(millisecond);
    CHECK(spray(256).size() == 128);
}

TEST_CASE_METHOD(Ports, "an overtaken update is ignored, but not that of a peer that restarted")
{
    hear(without_plane_3, 0);
    hear(all_planes, 0xffff);
    run(300 * millisecond);
    CHECK_FALSE(uses_plane_3());
    hear(all_planes, 0xff00);
    run(millisecond);
    CHECK(uses_plane_3());
}

TEST_CASE_METHOD(Ports, "a report that is not repeated expires")
{
    hear(without_plane_3, 1);
    run(1900 * millisecond);
    CHECK_FALSE(uses_plane_3());
    run(200 * millisecond);
    CHECK(uses_plane_3());
}

TEST_CASE_METHOD(Ports, "a report that would leave no plane is not obeyed")
{
    hear(0, 1);
    CHECK(spray(256).size() == 128);
}

TEST_CASE_METHOD(Ports, "with no plane up the timer rests, until one returns")
{
    run(10 * millisecond);
    set_usable(0);
    run(10 * millisecond);
    CHECK(paths.due_ns == 0);
    set_usable(without_plane_3);
    run(millisecond);
    CHECK(updates() == 1);
}
