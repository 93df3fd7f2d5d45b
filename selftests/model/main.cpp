// SPDX-License-Identifier: GPL-2.0
// mrc-model: prints the results of the modelled experiments, and fails if one misses its target.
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

struct Target {
    double value; // in the printed unit
    bool is_floor;
};

Target at_least(double value)
{
    return {value, true};
}

Target below(double value)
{
    return {value, false};
}

template <typename Experiment>
auto repeat(const Options& options, Experiment experiment)
{
    std::vector<decltype(experiment(0))> results;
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

// Prints the line with its verdict. Every run must meet the target.
template <typename Result>
bool judge(const std::string& title, const Unit& unit, const std::vector<Result>& results,
           Target target)
{
    const bool met = std::ranges::all_of(results, [&](Result result) {
        const double value = static_cast<double>(result) * unit.factor;
        return target.is_floor ? value >= target.value : value < target.value;
    });
    fmt::print("{:<76} target {} {}: {}\n", line_of(title, unit, results),
               target.is_floor ? ">=" : "<", target.value, met ? "met" : "MISSED");
    std::fflush(stdout);
    return met;
}

bool run_cluster(const Options& options)
{
    fmt::print("Modelled: two hosts, 8 x 100 Gb/s, 8 us round trip\n");
    bool met = judge("One QP, payload", {"Gb/s", 800, 1}, repeat(options, cluster::lone_stream),
                     at_least(768));
    met &= judge("A path dies: last packet sent into it after", microseconds,
                 repeat(options, cluster::time_to_avoid_dead_path), below(30));
    met &= judge("A plane dies silently: longest pause", microseconds,
                 repeat(options, cluster::pause_for_dead_plane), below(100));
    return met;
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
    bool met = judge("Sprayed, 16 spines a plane", plain, slowdowns(setup), below(1.13));
    met &= judge("Sprayed, 32 spines a plane, of which a flow uses 16", plain,
                 slowdowns(cluster_setup(4, 32, 32)), below(1.13));
    print("One path a flow, on one plane of 800 Gb/s", plain,
          slowdowns(cluster::with_single_path(setup)));
    return met;
}

bool run_allreduce(const Options& options)
{
    const Setup setup =
        cluster_setup(1024 / options.leaf_hosts, options.leaf_hosts, options.leaf_hosts);
    fmt::print("Modelled: ring allreduce, 1024 hosts, {} on a leaf, the first {} MiB from each\n",
               options.leaf_hosts, options.slices);
    const Time healthy = cluster::ring_time(setup, options.slices, false, options.seed);
    print("Healthy", microseconds, std::vector{healthy});
    const Time faulty = cluster::ring_time(setup, options.slices, true, options.seed);
    print("With 32 trunks flapping and a spine rebooting", microseconds, std::vector{faulty});
    return judge("Longer by", percent,
                 std::vector{static_cast<double>(faulty) / static_cast<double>(healthy) - 1},
                 below(2));
}

void run_lab_faults(const Options& options)
{
    for (const double loss : {0.0, 0.001, 0.01}) {
        print(fmt::format("{} % random loss, both ways", 100 * loss), percent,
              repeat(options, [=](u64 seed) { return lab::random_loss(loss, seed); }));
    }
    const auto spines = repeat(options, lab::silent_spines);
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

// For tuning. The targets of these are for the real module, in the lab.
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
    return true;
}

} // namespace

int main(int argc, char** argv)
try {
    const std::map<std::string, bool (*)(const Options&)> groups{{"cluster", run_cluster},
                                                                 {"permutation", run_permutation},
                                                                 {"allreduce", run_allreduce},
                                                                 {"lab", run_lab}};
    const Options options = parse_options(argc, argv);
    bool met = true;
    for (const std::string& group : options.groups) {
        met &= groups.at(group)(options);
    }
    return met ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "mrc-model: %s\n", error.what());
    return 1;
}
