// SPDX-License-Identifier: GPL-2.0
// mrc-model: prints the results of the modelled experiments, and fails if one has regressed.
#include "all_to_all.hpp"
#include "cluster_experiments.hpp"
#include "lab_experiments.hpp"
#include "options.hpp"

#include <algorithm>
#include <fmt/core.h>
#include <map>

using namespace model;

namespace {

struct Unit {
    const char* name;
    double factor;
    int decimals;
};

constexpr Unit percent{"%", 100, 1};
constexpr Unit microseconds{"us", 1e-3, 1};
constexpr Unit plain{"", 1, 3};
constexpr Unit count{"", 1, 0};

// How much worse than in Documentation/congestion.md a figure may be.
constexpr double margin = 0.05;

struct Limit {
    double value; // in the printed unit
    bool is_floor;
};

Limit floor_for(double published)
{
    return {published * (1 - margin), true};
}

Limit ceiling_for(double published)
{
    return {published * (1 + margin), false};
}

template <typename Experiment>
auto repeat(const Options& options, Experiment experiment)
{
    std::vector<decltype(experiment(0))> results;
    results.reserve(options.runs);
    for (unsigned run = 0; run < options.runs; run++) {
        results.push_back(experiment(options.seed + run));
    }
    return results;
}

// One line: the range of a figure over the runs.
template <typename Result, typename Figure = std::identity>
std::string line_of(const std::string& title, const Unit& unit, const std::vector<Result>& results,
                    Figure figure = {})
{
    const auto text = [&](const Result& result) {
        return fmt::format("{:.{}f}",
                           static_cast<double>(std::invoke(figure, result)) * unit.factor,
                           unit.decimals);
    };
    const auto [least, most] = std::ranges::minmax(results, {}, figure);
    const std::string range =
        text(least) == text(most) ? text(least) : text(least) + " to " + text(most);
    return fmt::format("  {:<56} {} {}", title, range, unit.name);
}

template <typename Result, typename Figure = std::identity>
void print(const std::string& title, const Unit& unit, const std::vector<Result>& results,
           Figure figure = {})
{
    fmt::print("{}\n", line_of(title, unit, results, figure));
    std::fflush(stdout);
}

// Prints the line with its verdict. Every run must keep to the limit.
template <typename Result>
bool judge(const Options& options, const std::string& title, const Unit& unit,
           const std::vector<Result>& results, Limit limit)
{
    if (!options.as_published()) {
        print(title, unit, results);
        return true;
    }
    const bool ok = std::ranges::all_of(results, [&](Result result) {
        const double value = static_cast<double>(result) * unit.factor;
        return limit.is_floor ? value >= limit.value : value <= limit.value;
    });
    fmt::print("{:<78} {} {:.4g}: {}\n", line_of(title, unit, results),
               limit.is_floor ? ">=" : "<=", limit.value, ok ? "ok" : "FAILED");
    std::fflush(stdout);
    return ok;
}

bool run_cluster(const Options& options)
{
    // These runs are short, and the longest pauses are rare.
    Options more = options;
    more.runs *= 4;
    const auto avoid = [](u64 seed) {
        return cluster::time_to_avoid_dead_path(cluster_setup(2, 1, 32), seed);
    };
    const auto doubt = [](u64 seed) {
        return cluster::time_to_doubt_dead_path(cluster_setup(2, 1, 32), seed);
    };
    const auto pause = [](u64 seed) {
        return cluster::pause_for_dead_plane(cluster_setup(2, 1, 16), seed);
    };
    fmt::print("Modelled: two hosts, 8 x 100 Gb/s, 8 us round trip\n");
    bool ok = judge(options, "One QP, payload", {"Gb/s", 800, 1},
                    repeat(more, cluster::lone_stream), floor_for(769));
    ok &= judge(options, "A path dies: last packet sent into it after", microseconds,
                repeat(more, avoid), ceiling_for(42));
    ok &= judge(options, "  from its first loss until it is avoided", microseconds,
                repeat(more, doubt), ceiling_for(20));
    ok &= judge(options, "A plane dies silently: longest pause", microseconds, repeat(more, pause),
                ceiling_for(27));
    ok &= judge(options, "Hosts that are late: packets resent", {"%", 100, 3},
                repeat(options, [](u64 seed) { return cluster::late_hosts(seed).resent; }),
                {0.1, false});
    ok &= judge(options, "  paths condemned", count,
                repeat(options, [](u64 seed) { return cluster::late_hosts(seed).condemned; }),
                {0, false});
    return ok;
}

bool run_permutation(const Options& options)
{
    const auto slowdowns = [&](const Setup& setup) {
        return repeat(options, [&](u64 seed) {
            return cluster::permutation_slowdown(setup, 16'000'000, seed);
        });
    };
    const Setup setup = cluster_setup(8, 16, 16);
    fmt::print("Modelled: permutation, 128 hosts, 16 MB each; slowest flow over a lone flow\n");
    bool ok =
        judge(options, "Sprayed, 16 spines a plane", plain, slowdowns(setup), ceiling_for(2.43));
    ok &=
        judge(options, "  with burst 1", plain, slowdowns(with_burst(setup, 1)), ceiling_for(1.08));
    ok &= judge(options, "Sprayed, 32 spines a plane, of which a flow uses 16", plain,
                slowdowns(cluster_setup(4, 32, 32)), ceiling_for(1.90));
    print("One path a flow, on one plane of 800 Gb/s", plain,
          slowdowns(cluster::with_single_path(setup)));
    return ok;
}

bool run_allreduce(const Options& options)
{
    const Setup setup =
        cluster_setup(1024 / options.leaf_hosts, options.leaf_hosts, options.leaf_hosts);
    const auto time = [&](bool faults) {
        return std::vector{cluster::ring_time(setup, options.slices, faults, options.seed)};
    };
    fmt::print("Modelled: ring allreduce, 1024 hosts, {} on a leaf, the first {} MiB from each\n",
               options.leaf_hosts, options.slices);
    bool ok = judge(options, "Healthy", microseconds, time(false), ceiling_for(1443));
    ok &= judge(options, "With 32 trunks flapping and a spine rebooting", microseconds, time(true),
                ceiling_for(1459));
    return ok;
}

bool run_all_to_all(const Options& options)
{
    fmt::print("Modelled: {} hosts with 2 x {} Mb/s each write 32 KiB to every other\n",
               options.hosts, options.port_mbps);
    const AllToAll result = all_to_all(options.hosts, options.port_mbps, options.seed);
    bool ok = judge(options, "Time, over what the links need", plain, std::vector{result.time},
                    {2, false});
    ok &= judge(options, "Longest silence that a QP met", microseconds,
                std::vector{result.longest_silence}, {AllToAll::patience / 1e3, false});
    print("Path probes for each data packet", plain, std::vector{result.probes});
    return ok;
}

void run_lab_faults(const Options& options)
{
    for (const double loss : {0.0, 0.001, 0.01}) {
        print(fmt::format("{} % random loss, both ways", 100 * loss), percent,
              repeat(options, [=](u64 seed) { return lab::random_loss(loss, seed); }));
    }
    const auto spines =
        repeat(options, [](u64 seed) { return lab::silent_spines(MRC_DEFAULT_BURST, seed); });
    print("Half the spines of four planes go silent: worst 100 ms", percent, spines,
          &lab::SilentSpines::worst_rate);
    print("  paths still bad a second after their return", count, spines,
          &lab::SilentSpines::bad_after);
    const auto lossy = repeat(options, lab::lossy_trunk);
    print("One trunk drops 20 %", percent, lossy, &lab::LossyPath::rate);
    print("  its load, of what it was", percent, lossy, &lab::LossyPath::use);
    for (const unsigned streams : {1, 256}) {
        const auto runs =
            repeat(options, [=](u64 seed) { return lab::carrier_loss(streams, seed); });
        print(fmt::format("A port's carrier drops, {} QP", streams), percent, runs,
              &lab::CarrierLoss::rate);
        print("  longest pause", {"round trips", 1, 1}, runs, &lab::CarrierLoss::pause_round_trips);
    }
    for (const bool silently : {false, true}) {
        print(fmt::format("A port flaps every 100 ms{}", silently ? ", silently" : ""), percent,
              repeat(options, [=](u64 seed) { return lab::flapping_port(silently, seed); }));
    }
    const auto returns = repeat(options, lab::dead_return);
    print("A plane's return direction dies", percent, returns, &lab::DeadReturn::rate);
    print("  that plane's share of the data", percent, returns, &lab::DeadReturn::plane_share);
}

// For tuning, and so without limits. The lab's benchmarks judge the real module in these cases.
bool run_lab(const Options& options)
{
    fmt::print("Modelled: 8 x 50 Mb/s, 200 to 550 us one way; payload as a share of line rate\n");
    run_lab_faults(options);
    const std::map<lab::Switches, const char*> kinds{
        {lab::Switches::trim, "ECN and trimming"},
        {lab::Switches::mark, "ECN"},
        {lab::Switches::drop_late, "deep plain queues"},
        {lab::Switches::drop_early, "shallow plain queues"}};
    for (const auto& kind : kinds) {
        const auto runs = repeat(options, [&](u64 seed) { return lab::incast(kind.first, seed); });
        print(fmt::format("7-to-1 incast, {}", kind.second), percent, runs, &lab::Incast::rate);
        print("  Jain's index", plain, runs, &lab::Incast::fairness);
        print("  the bystander keeps", percent, runs, &lab::Incast::bystander);
        print("  packets resent", percent, runs, &lab::Incast::resent);
    }
    for (const auto& kind : kinds) {
        print(fmt::format("One plane at half speed, {}", kind.second), percent,
              repeat(options, [&](u64 seed) { return lab::slow_plane(kind.first, seed); }));
    }
    const auto small = repeat(options, lab::small_streams);
    print("One plane at half speed, 256 small streams", percent, small, &lab::SmallStreams::rate);
    print("  packets resent", percent, small, &lab::SmallStreams::resent);
    print("Fast ports, stalling hosts: share of the hosts' limit", percent,
          repeat(options, lab::noisy_hosts));
    print("A new QP after the round trip grew: from its 20th on", percent,
          repeat(options, lab::longer_after_idle));
    print("A write whose last packet is lost", {"round trips", 1, 2},
          repeat(options, lab::tail_loss));
    return true;
}

} // namespace

int main(int argc, char** argv)
try {
    const std::map<std::string, bool (*)(const Options&)> groups{{"cluster", run_cluster},
                                                                 {"permutation", run_permutation},
                                                                 {"allreduce", run_allreduce},
                                                                 {"all-to-all", run_all_to_all},
                                                                 {"lab", run_lab}};
    const Options options = parse_options(argc, argv);
    bool ok = true;
    for (const std::string& group : options.groups) {
        ok &= groups.at(group)(options);
    }
    return ok ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "mrc-model: %s\n", error.what());
    return 1;
}
