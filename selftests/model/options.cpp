// SPDX-License-Identifier: GPL-2.0
#include "options.hpp"

#include <CLI/CLI.hpp>

Options parse_options(int argc, char** argv)
{
    Options options;
    CLI::App app("Runs mrc's protocol code in a packet-level model of a fabric, in virtual time.");
    app.add_option("groups", options.groups, "The experiments to run")
        ->check(CLI::IsMember({"cluster", "permutation", "allreduce", "all-to-all", "lab"}))
        ->capture_default_str();
    app.add_option("--seed", options.seed, "The first run's seed")->capture_default_str();
    app.add_option(
           "--runs", options.runs,
           "Runs of each experiment; the cluster makes four times as many, the allreduce one")
        ->check(CLI::Range(1, 10000))
        ->capture_default_str();
    app.add_option("--slices", options.slices, "MiB that each host sends in the allreduce")
        ->check(CLI::Range(1, 65536))
        ->capture_default_str();
    app.add_option("--leaf-hosts", options.leaf_hosts,
                   "Hosts on a leaf, and spines in a plane, in the allreduce")
        ->check(CLI::IsMember({16, 32, 64, 128, 256, 512}))
        ->capture_default_str();
    app.add_option("--hosts", options.hosts, "In the all-to-all; 1024 take 8 GB of memory")
        ->check(CLI::Range(2, 4096))
        ->capture_default_str();
    app.add_option("--port-mbps", options.port_mbps, "In the all-to-all")
        ->check(CLI::Range(1, 10'000))
        ->capture_default_str();
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        std::exit(app.exit(error));
    }
    return options;
}
