// SPDX-License-Identifier: GPL-2.0
#include "path_table.hpp"

#include <catch.hpp>

#include <algorithm>
#include <deque>
#include <set>

namespace {

const u16 victim = mrc_path_id(3, 5);
const u16 spare = mrc_path_id(3, 16);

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

TEST_CASE_METHOD(Table, "a dead path is replaced on its plane, probed slowly, and taken back")
{
    works = [](auto& probe) { return probe.path != victim; };
    lose(victim);
    run(5 * millisecond);
    CHECK(health(victim) == MRC_PATH_BAD);
    CHECK(spray(256).size() == 128);
    CHECK(spray(256).contains(spare));
    run(2000 * millisecond);
    CHECK(requests.size() < 50);
    works = [](auto&) { return true; };
    run(300 * millisecond);
    CHECK(health(victim) == MRC_PATH_GOOD);
    CHECK(health(spare) == MRC_PATH_SPARE);
}

TEST_CASE_METHOD(Table, "a dead peer condemns no path, and leaves one to send on")
{
    works = [](auto&) { return false; };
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

TEST_CASE_METHOD(Table, "a congested path sits out its turns, and stays good")
{
    mrc_paths_skip(&paths, victim, 2, now);
    int uses = 0;
    for (int packet = 0; packet < 5 * 128 - 2; packet++) {
        uses += mrc_paths_balance(&paths, &cursor, all_planes) == victim ? 1 : 0;
    }
    CHECK(uses == 3);
    CHECK(health(victim) == MRC_PATH_GOOD);
    CHECK(paths.due_ns == 0);
}

TEST_CASE_METHOD(Table, "a path comes back more slowly each time it flaps, and is forgiven in time")
{
    const auto absence = [&] {
        const u64 start = now;
        lose(victim);
        while (health(victim) != MRC_PATH_GOOD && now < start + 5000 * millisecond) {
            step();
        }
        return now - start;
    };
    const u64 first = absence();
    u64 previous = absence();
    for (int flap = 0; flap < 6; flap++) {
        const u64 present = absence();
        CHECK(present > 2 * previous);
        previous = present;
    }
    CHECK(previous > 100 * first);
    run(30'000 * millisecond);
    CHECK(absence() < 3 * first);
}

TEST_CASE_METHOD(Table, "loss that strikes all paths alike condemns none")
{
    for (int packet = 0; packet < 10 * 128; packet++) {
        lose(mrc_paths_spray(&paths, &cursor, all_planes));
        run(millisecond);
        REQUIRE(std::ranges::count(paths.health, MRC_PATH_GOOD) == 128);
    }
}

TEST_CASE_METHOD(Table, "a path that passes only small packets is found by a full-size probe")
{
    works = [](auto& probe) { return probe.path != victim || !probe.full_size; };
    for (int loss = 0; loss < 2; loss++) {
        lose(victim);
        run(20 * millisecond);
    }
    CHECK(health(victim) == MRC_PATH_BAD);
    CHECK(mrc_path_has_mtu_hole(&paths.path[index(victim)]));
    works = [](auto&) { return true; };
    run(600 * millisecond);
    CHECK(health(victim) == MRC_PATH_GOOD);
    CHECK_FALSE(mrc_path_has_mtu_hole(&paths.path[index(victim)]));
}

TEST_CASE_METHOD(Table, "a path whose way back is dead is cleared by a detour")
{
    works = [](auto& probe) {
        return mrc_path_plane(probe.path) != 3 || mrc_probe_wants_detour(probe.id);
    };
    lose(victim);
    run(3 * millisecond);
    CHECK(health(victim) == MRC_PATH_GOOD);
}

TEST_CASE_METHOD(Table, "a path that carries only feedback is checked, and left if it is dead")
{
    works = [](auto& probe) { return probe.path != victim; };
    mrc_paths_check(&paths, victim, now);
    run(10 * millisecond);
    CHECK(health(victim) == MRC_PATH_BAD);
    CHECK(mrc_paths_mirror(&paths, &cursor, victim, all_planes) != victim);
}

TEST_CASE_METHOD(Table, "a denied path is neither used nor probed, and is probed before it returns")
{
    REQUIRE(mrc_paths_deny(&paths, victim, true, now));
    lose(victim);
    run(500 * millisecond);
    CHECK(health(victim) == MRC_PATH_DENIED);
    CHECK_FALSE(spray(256).contains(victim));
    CHECK(spray(256).contains(spare));
    CHECK(std::ranges::count(requests, victim, &mrc_path_probe::path) == 0);

    REQUIRE(mrc_paths_deny(&paths, victim, false, now));
    CHECK(health(victim) == MRC_PATH_SUSPECT);
    run(millisecond);
    CHECK(health(victim) == MRC_PATH_GOOD);
    CHECK_FALSE(mrc_paths_deny(&paths, mrc_path_id(8, 0), true, now));
}

TEST_CASE_METHOD(Table, "a burst lost on one path does not take its plane out")
{
    for (int packet = 0; packet < 8; packet++) {
        lose(victim);
    }
    CHECK(spray(512).size() == 127);
}

TEST_CASE("Probes slow down until a round trip far above the assumed one fits their timeout")
{
    const u64 round_trip = GENERATE(5 * millisecond, 900 * millisecond);
    Table table;
    std::deque<std::pair<u64, u16>> answers;
    table.start_afresh();
    table.works = [&](const mrc_path_probe& probe) {
        answers.emplace_back(table.now + round_trip, probe.id);
        return false;
    };
    const auto check_and_run = [&](u64 duration) {
        table.requests.clear();
        mrc_paths_check(&table.paths, mrc_path_id(3, 5), table.now);
        for (const u64 end = table.now + duration; table.now < end; table.step())
            for (; !answers.empty() && answers.front().first <= table.now; answers.pop_front())
                mrc_paths_answered(&table.paths, answers.front().second, table.now);
    };

    for (int round = 0; round < 3; round++)
        check_and_run(2000 * millisecond);
    check_and_run(2000 * millisecond);
    CHECK(table.requests.size() == 1);
    CHECK(table.spray(1280).size() == 128);
}

TEST_CASE_METHOD(Table,
                 "a silent peer draws no more than the budget, however many paths are in doubt")
{
    mrc_probe_budget_set_rate(&budget, 1000);
    works = [](auto&) { return false; };
    for (unsigned plane = 0; plane < 8; plane++)
        for (unsigned slot = 0; slot < 16; slot++)
            lose(mrc_path_id(plane, slot));
    run(10 * millisecond);
    CHECK(requests.size() <= 128 + 8);

    requests.clear();
    run(1000 * millisecond);
    CHECK(requests.size() <= 758); // 1 Mb/s
    CHECK(requests.size() >= 500);

    works = [](auto&) { return true; };
    run(100 * millisecond);
    CHECK(spray(1280).size() == 128);
}

TEST_CASE_METHOD(Table, "other peers' lost probes leave room for a new doubt, and answers pay back")
{
    mrc_probe_budget_set_rate(&budget, 1000);
    while (mrc_probe_budget_spend(&budget, false, false, now)) {
    }
    for (int doubt = 0; doubt < 200; doubt++) {
        const u16 path = mrc_path_id(doubt % 8, doubt / 8 % 16);
        mrc_paths_restart(&paths, path, false, now);
        step();
        REQUIRE(health(path) == MRC_PATH_GOOD);
    }
}

TEST_CASE_METHOD(Table, "one loss finds the plane's other dead paths, before any data does")
{
    works = [](auto& probe) { return probe.path != victim && probe.path != mrc_path_id(3, 12); };
    run(200 * millisecond);
    lose(victim);
    run(millisecond);
    CHECK(health(mrc_path_id(3, 12)) != MRC_PATH_GOOD);
}

TEST_CASE_METHOD(Table, "probes wait as long as a stream has, if the whole peer is silent")
{
    const u64 since = now;
    now += 40 * millisecond;
    mrc_paths_check_silence(&paths, victim, since, now);
    CHECK(paths.rtt_ns == 40 * millisecond);
}

TEST_CASE_METHOD(Table, "a peer with more paths is answered on the plane that it used")
{
    mrc_path_cursor cursor{};
    CHECK(mrc_paths_mirror(&paths, &cursor, mrc_path_id(5, 37), all_planes) == mrc_path_id(5, 5));
    CHECK(mrc_paths_mirror(&paths, &cursor, mrc_path_id(5, 21), all_planes) == mrc_path_id(5, 5));
}

TEST_CASE_METHOD(Table, "dead paths keep no other path of their plane waiting for a probe")
{
    works = [](auto& probe) {
        return mrc_path_plane(probe.path) != 3 || mrc_path_slot(probe.path) >= 12;
    };
    for (unsigned slot = 0; slot < 12; slot++) {
        lose(mrc_path_id(3, slot));
        mrc_paths_delivered(&paths, BIT(3));
    }
    run(2 * millisecond);
    lose(mrc_path_id(3, 14));
    step();
    CHECK(health(mrc_path_id(3, 14)) == MRC_PATH_GOOD);
}

TEST_CASE_METHOD(Table, "repaired paths return in one round of probes, wherever dead ones lie")
{
    unsigned dead_below = 12;
    works = [&](auto& probe) {
        return mrc_path_plane(probe.path) != 3 || mrc_path_slot(probe.path) >= dead_below;
    };
    for (unsigned slot = 0; slot < dead_below; slot++) {
        lose(mrc_path_id(3, slot));
        mrc_paths_delivered(&paths, BIT(3));
    }
    run(1000 * millisecond);
    dead_below = 6;
    const auto returned = [&] {
        return std::count(paths.health + index(mrc_path_id(3, 6)),
                          paths.health + index(mrc_path_id(3, 12)), MRC_PATH_GOOD);
    };
    for (const u64 end = now + 300 * millisecond; returned() == 0 && now < end;)
        step();
    run(6 * millisecond);
    CHECK(returned() == 6);
}

TEST_CASE_METHOD(Table, "a peer that is slow to answer at first loses no whole plane for it")
{
    works = [](auto&) { return false; };
    start_afresh();
    run(10 * millisecond);
    CHECK(paths.good_planes == all_planes);
}

TEST_CASE_METHOD(Table, "quick answers do not bring the timeout below a slow path's round trip")
{
    constexpr u32 slow = 100 * millisecond;
    const auto answer_quickly = [&](u64 duration) {
        for (const u64 end = now + duration; now < end; run(millisecond / 2))
            lose(mrc_path_id(now % 7, now % 13));
    };
    mrc_paths_lost(&paths, mrc_path_id(7, 0), slow, now);
    answer_quickly(2 * u64{slow});
    REQUIRE(requests.size() > 50);
    CHECK(2 * paths.rtt_ns > slow);

    for (int check = 0; check < 200; check++) {
        mrc_paths_check(&paths, mrc_path_id(7, check % 16), now);
        run(10 * millisecond);
    }
    CHECK(paths.rtt_ns < millisecond);
}

TEST_CASE_METHOD(Table, "the rotation can stay on any path")
{
    mrc_path_cursor place{};
    for (int turn = 0; turn < 128; turn++) {
        const u16 path = mrc_paths_spray(&paths, &place, all_planes);
        mrc_paths_stay(&paths, &place, path);
        REQUIRE(mrc_paths_spray(&paths, &place, all_planes) == path);
    }
}

TEST_CASE_METHOD(Table, "few probes are under way where they wait in long queues")
{
    mrc_probe_budget_set_rate(&budget, 1000);
    works = [](auto&) { return false; };
    const u32 rtt_ms = GENERATE(50, 300);
    mrc_paths_lost(&paths, mrc_path_id(0, 0), rtt_ms * millisecond, now);
    mrc_paths_suspect(&paths, all_planes, now);
    run(10 * millisecond);
    CHECK((rtt_ms == 50 ? requests.size() >= 128 : requests.size() <= 6));
}
