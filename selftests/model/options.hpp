// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cstdint>
#include <string>
#include <vector>

struct Options {
    std::vector<std::string> groups{"cluster", "permutation", "allreduce"};
    std::uint64_t seed = 1;
    unsigned runs = 5;
    unsigned slices = 64;
    unsigned leaf_hosts = 256;
    unsigned hosts = 1024;
    unsigned port_mbps = 10'000;

    // Only the experiments that the manual publishes have limits.
    bool as_published() const
    {
        const Options usual;
        return seed == usual.seed && runs == usual.runs && slices == usual.slices &&
               leaf_hosts == usual.leaf_hosts && hosts == usual.hosts &&
               port_mbps == usual.port_mbps;
    }
};

// Exits after printing help, or what is wrong with the command line.
Options parse_options(int argc, char** argv);
