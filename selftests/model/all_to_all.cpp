// SPDX-License-Identifier: GPL-2.0
#include "all_to_all.hpp"

#include "network.hpp"
#include "setups.hpp"

#include <algorithm>
#include <numeric>

namespace model {

namespace {

constexpr u64 write_bytes = 32 * 1024;
constexpr u32 claimed_port_mbps = 10'000;

Setup setup_for(unsigned hosts, u32 port_mbps)
{
    Setup setup;
    setup.shape = {.planes = 2,
                   .leaves = 1,
                   .hosts_per_leaf = hosts,
                   .spines = 1,
                   .port_rate = 1e6 * port_mbps,
                   .trunk_rate = 1e6 * port_mbps,
                   .framing_bytes = 14,
                   .delay = 100 * microsecond,
                   .queue = {.limit_bytes = 1000 * 4096}};
    setup.claimed_rate_mbps = 2 * claimed_port_mbps;
    setup.paths = mrc_direct_paths(2, claimed_port_mbps);
    return setup;
}

// A host's writes, in random order. As in the module's line, each waits until a port has room.
class Writer {
public:
    Writer(Network& network, u32 host, size_t& remaining)
        : network_(network), host_(host), timer_(network.clock, [this] { post(); })
    {
        for (u32 target = 0; target < network.setup.shape.hosts(); target++) {
            if (target == host) {
                continue;
            }
            waiting_.push_back(&network.connect(host, target).source);
            waiting_.back()->on_completion = [&remaining] { remaining--; };
            std::swap(waiting_.back(), waiting_[network.random.below(waiting_.size())]);
            remaining++;
        }
        timer_.set(network.clock.now());
    }

private:
    void post()
    {
        waiting_.back()->post(write_bytes);
        waiting_.pop_back();
        const Time free_at = std::min(network_.fabric.from_host(0, host_).free_at(),
                                      network_.fabric.from_host(1, host_).free_at());
        const auto lead = static_cast<Time>(8e9 * write_bytes / network_.setup.shape.port_rate);
        timer_.set(waiting_.empty() ? 0 : std::max(free_at, lead + 1) - lead);
    }

    Network& network_;
    u32 host_;
    Timer timer_;
    std::vector<Source*> waiting_;
};

} // namespace

AllToAll all_to_all(unsigned hosts, u32 port_mbps, u64 seed)
{
    Network network(setup_for(hosts, port_mbps), seed);
    size_t remaining = 0;
    std::deque<Writer> writers;
    for (u32 host = 0; host < hosts; host++) {
        writers.emplace_back(network, host, remaining);
    }
    const Time start = network.clock.now();
    network.clock.run_until([&] { return remaining == 0; }, 100 * second);
    const auto took = static_cast<double>(network.clock.now() - start);
    network.clock.run_for(2 * second); // probes that kept each other going would show

    const auto bytes = static_cast<double>(write_bytes * (hosts - 1));
    AllToAll result{};
    result.time = took * network.setup.shape.line_rate() / (8e9 * bytes);
    for (u32 target = 1; target < hosts; target++) {
        result.probes +=
            static_cast<double>(network.peer(0, target).probes_sent()) * network.setup.mtu / bytes;
    }
    for (const Stream& stream : network.streams()) {
        result.longest_silence =
            std::max(result.longest_silence, stream.source.counters().longest_silence);
    }
    return result;
}

} // namespace model
