// SPDX-License-Identifier: GPL-2.0
// A path table whose probes are answered, after a tenth of a millisecond, if `works` says so.
#pragma once

#include "proto.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <span>
#include <vector>

constexpr u16 all_planes = 0xff;
constexpr u64 millisecond = 1'000'000;

struct Table {
    Table()
    {
        mrc_probe_budget_set_rate(&budget, 800'000);
        start_afresh();
        run(3 * millisecond);
        requests.clear();
    }

    void start_afresh()
    {
        paths = {};
        paths.budget = &budget;
        mrc_paths_shape(&paths, all_planes, 128, now);
    }

    void step()
    {
        std::array<mrc_path_probe, 32> batch{};
        const bool due = paths.due_ns != 0 && paths.due_ns <= now;
        const unsigned count =
            due ? mrc_paths_poll(&paths, &timing, usable, now, batch.data(), batch.size()) : 0;
        now += millisecond / 10;
        for (const mrc_path_probe& request : std::span(batch).first(count)) {
            requests.push_back(request);
            if (works(request)) {
                const auto answer =
                    request.port_status ? mrc_paths_status_answered : mrc_paths_answered;
                answer(&paths, request.id, now);
            }
        }
    }

    void run(u64 duration)
    {
        for (const u64 end = now + duration; now < end;) {
            step();
        }
    }

    std::map<u16, int> spray(int packets, u16 planes = all_planes)
    {
        std::map<u16, int> uses;
        for (int i = 0; i < packets; i++) {
            uses[mrc_paths_spray(&paths, &cursor, planes)]++;
        }
        return uses;
    }

    void lose(u16 id) { mrc_paths_lost(&paths, id, 0, now); }

    void set_usable(u16 planes)
    {
        usable = planes;
        paths.due_ns = now;
    }

    unsigned index(u16 id) const { return paths.first[mrc_path_plane(id)] + mrc_path_slot(id); }
    int health(u16 id) const { return paths.health[index(id)]; }

    mrc_probe_budget budget{};
    mrc_paths paths{};
    mrc_path_cursor cursor{};
    mrc_timing timing{.assumed_rtt_ns = millisecond, .jitter_ns = millisecond / 10};
    u64 now = millisecond;
    u16 usable = all_planes;
    std::vector<mrc_path_probe> requests;
    std::function<bool(const mrc_path_probe&)> works = [](auto&) { return true; };
};
