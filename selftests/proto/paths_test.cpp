// SPDX-License-Identifier: GPL-2.0
#include "proto.hpp"

#include <catch2/catch.hpp>
#include <functional>
#include <map>

namespace {

constexpr u16 all_planes = 0xff;
constexpr u64 millisecond = 1'000'000;

// A path table whose probes are answered, after a tenth of a millisecond, if `works` says so.
struct Table {
    Table()
    {
        mrc_paths_shape(&paths, all_planes, 128, now);
        run(3 * millisecond);
    }

    void run(u64 duration)
    {
        for (const u64 end = now + duration; now < end;) {
            mrc_path_probe probes[32];
            const bool due = paths.due_ns != 0 && paths.due_ns <= now;
            const unsigned count =
                due ? mrc_paths_poll(&paths, &timing, all_planes, now, probes, 32) : 0;
            now += millisecond / 10;
            for (unsigned i = 0; i < count; i++) {
                probes_sent++;
                if (works(probes[i].path)) {
                    mrc_paths_answered(&paths, probes[i].id, now);
                }
            }
        }
    }

    std::map<u16, int> spray(int packets, u16 usable = all_planes)
    {
        std::map<u16, int> uses;
        for (int i = 0; i < packets; i++) {
            uses[mrc_paths_spray(&paths, &cursor, usable)]++;
        }
        return uses;
    }

    void lose(u16 id) { mrc_paths_lost(&paths, id, 0, now); }

    int health(u16 id) const
    {
        return paths.health[paths.first[mrc_path_plane(id)] + mrc_path_slot(id)];
    }

    mrc_paths paths{};
    mrc_path_cursor cursor{};
    mrc_timing timing{.assumed_rtt_ns = millisecond, .jitter_ns = millisecond / 10};
    u64 now = millisecond;
    int probes_sent = 0;
    std::function<bool(u16)> works = [](u16) { return true; };
};

const u16 victim = mrc_path_id(3, 5);

} // namespace

TEST_CASE_METHOD(Table, "spraying uses every path equally")
{
    const auto uses = spray(256);
    CHECK(uses.size() == 128);
    CHECK(std::ranges::all_of(uses, [](auto use) { return use.second == 2; }));
    CHECK(spray(256, 0b110).size() == 32);
    CHECK(spray(1, 0x100).contains(MRC_NO_PATH));
    CHECK(paths.due_ns == 0);
}

TEST_CASE_METHOD(Table, "any number of planes fits the table")
{
    for (unsigned count = 1; count <= MRC_MAX_PLANES; count++) {
        const u16 planes = 0xffff << (MRC_MAX_PLANES - count);
        mrc_paths_shape(&paths, planes, MRC_MAX_PATHS, now);
        CHECK(mrc_paths_count(&paths) == MRC_MAX_PATHS / count * count);
        CHECK(spray(1024, planes).size() == mrc_paths_count(&paths));
    }
}

TEST_CASE_METHOD(Table, "a random loss takes a path out until one probe is answered")
{
    lose(victim);
    CHECK(health(victim) == MRC_PATH_SUSPECT);
    CHECK_FALSE(spray(256).contains(victim));
    CHECK(mrc_paths_mirror(&paths, &cursor, victim, all_planes) != victim);
    run(millisecond);
    CHECK(spray(256).contains(victim));
    CHECK(mrc_paths_mirror(&paths, &cursor, victim, all_planes) == victim);
}

TEST_CASE_METHOD(Table, "a dead path is condemned, probed slowly, and taken back")
{
    works = [](u16 id) { return id != victim; };
    lose(victim);
    run(5 * millisecond);
    CHECK(health(victim) == MRC_PATH_BAD);
    CHECK(spray(256).size() == 127);
    run(2000 * millisecond);
    CHECK(probes_sent < 50);
    works = [](u16) { return true; };
    run(300 * millisecond);
    CHECK(health(victim) == MRC_PATH_GOOD);
}

TEST_CASE_METHOD(Table, "a dead peer condemns no path, and leaves one to send on")
{
    works = [](u16) { return false; };
    lose(victim);
    run(500 * millisecond);
    CHECK(std::ranges::count(paths.health, MRC_PATH_BAD) == 0);
    CHECK_FALSE(spray(8).contains(MRC_NO_PATH));
}

TEST_CASE_METHOD(Table, "losses in a row take a whole plane out, unless it also delivers")
{
    const bool delivers = GENERATE(false, true);
    for (unsigned slot = 0; slot < 4; slot++) {
        lose(mrc_path_id(3, slot));
        mrc_paths_delivered(&paths, delivers ? BIT(3) : BIT(2));
    }
    CHECK(spray(512).size() == (delivers ? 124 : 112));
}

TEST_CASE_METHOD(Table, "an answer to a probe from before the loss clears nothing")
{
    mrc_paths_check(&paths, victim, now);
    mrc_path_probe probe{};
    REQUIRE(mrc_paths_poll(&paths, &timing, all_planes, now, &probe, 1) == 1);
    lose(victim);
    mrc_paths_answered(&paths, probe.id, now);
    CHECK(health(victim) == MRC_PATH_SUSPECT);
}

TEST_CASE_METHOD(Table, "a failure moves only the flows that were pinned to that path")
{
    std::map<u32, u16> before;
    for (u32 hash = 0; hash < 2000; hash++) {
        before[hash] = mrc_paths_pin(&paths, hash, all_planes);
    }
    lose(victim);
    int moved = 0;
    for (const auto& [hash, id] : before) {
        const bool has_moved = mrc_paths_pin(&paths, hash, all_planes) != id;
        REQUIRE(has_moved == (id == victim));
        moved += has_moved ? 1 : 0;
    }
    CHECK(moved > 0);
}
