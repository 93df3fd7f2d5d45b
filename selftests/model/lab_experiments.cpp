// SPDX-License-Identifier: GPL-2.0
#include "lab_experiments.hpp"

#include "network.hpp"

#include <algorithm>
#include <numeric>

namespace model::lab {

namespace {

constexpr Time warm_up_time = 300 * millisecond;
constexpr u64 port_bdp_bytes = 14'000;

double sum(const std::vector<double>& values)
{
    return std::accumulate(values.begin(), values.end(), 0.0);
}

double ratio(u64 part, u64 whole)
{
    return static_cast<double>(part) / static_cast<double>(whole);
}

double resent_share(const std::vector<Stream*>& streams)
{
    u64 packets = 0;
    u64 resends = 0;
    for (const Stream* stream : streams) {
        packets += stream->source.counters().packets;
        resends += stream->source.counters().resends;
    }
    return ratio(resends, packets);
}

Stream& warm_up(Network& network)
{
    Stream& stream = network.flood(0, 1);
    network.clock.run_for(warm_up_time + network.random.below(10 * millisecond));
    return stream;
}

Queue queue_of(Switches switches)
{
    switch (switches) {
    case Switches::trim:
        return standard_queue(port_bdp_bytes, true);
    case Switches::mark:
        return standard_queue(port_bdp_bytes, false);
    case Switches::drop_late:
        return {.limit_bytes = 50 * port_bdp_bytes};
    default:
        return {.limit_bytes = port_bdp_bytes};
    }
}

// Two leaves of eight hosts, whose trunks are as slow as the ports and not oversubscribed.
Setup incast_setup(Switches switches)
{
    Setup setup = lab_setup();
    setup.shape.hosts_per_leaf = 8;
    setup.shape.trunk_rate = 2 * setup.shape.port_rate;
    setup.shape.queue = queue_of(switches);
    return setup;
}

} // namespace

double random_loss(double loss, u64 seed)
{
    Network network(lab_setup(), seed);
    network.fabric.set_all_planes({.loss = loss});
    warm_up(network);
    return network.measure(2 * second)[0];
}

SilentSpines silent_spines(unsigned burst, u64 seed)
{
    Network network(with_burst(lab_setup(), burst), seed);
    warm_up(network);
    double worst_rate = 1;
    for (const bool silent : {true, false}) {
        for (unsigned i = 0; i < 8; i++) {
            network.fabric.set_spine(i / 2, i % 2, {.silent = silent});
        }
        for (int i = 0; i < 10; i++) {
            worst_rate = std::min(worst_rate, network.measure(100 * millisecond)[0]);
        }
    }
    return {worst_rate, network.peer(0, 1).count(MRC_PATH_BAD)};
}

LossyPath lossy_trunk(u64 seed)
{
    Network network(lab_setup(), seed);
    const Stream& stream = warm_up(network);
    network.fabric.set_trunk(2, 0, 1, {.loss = 0.2});
    network.clock.run_for(2 * second);
    const Source::Counters before = stream.source.counters();
    const double rate = network.measure(2 * second)[0];
    const Source::Counters& after = stream.source.counters();
    // One packet in 32 took that trunk, and a fifth of those that still do are resent.
    return {rate, 32 * 5 * ratio(after.resends - before.resends, after.packets - before.packets)};
}

CarrierLoss carrier_loss(unsigned streams, u64 seed)
{
    Network network(lab_setup(), seed);
    std::vector<Stream*> all(streams);
    std::generate(all.begin(), all.end(), [&] { return &network.flood(0, 1); });
    network.clock.run_for(2 * second + network.random.below(10 * millisecond));
    u64 round_trips_ns = 0;
    for (Stream* stream : all) {
        stream->sink.take_longest_pause();
        round_trips_ns += stream->source.sender().loss.rtt_ns;
    }
    network.set_carrier(1, network.random.below(8), false);
    const double rate = sum(network.measure(second));
    Time pause = 0;
    for (Stream* stream : all) {
        pause = std::max(pause, stream->sink.take_longest_pause());
    }
    return {rate, ratio(pause * streams, round_trips_ns)};
}

double flapping_port(bool silently, u64 seed)
{
    Network network(lab_setup(), seed);
    warm_up(network);
    std::vector<double> rates;
    for (int i = 0; i < 30; i++) {
        if (silently) {
            network.fabric.set_port(3, 1, {.silent = i % 2 == 0});
        } else {
            network.set_carrier(1, 3, i % 2 != 0);
        }
        rates.push_back(network.measure(100 * millisecond)[0]);
    }
    return sum(rates) / static_cast<double>(rates.size());
}

Incast incast(Switches switches, u64 seed)
{
    Network network(incast_setup(switches), seed);
    network.flood(7, 15);
    network.clock.run_for(warm_up_time);
    const double undisturbed = network.measure(warm_up_time)[0];

    std::vector<Stream*> crowd;
    for (u32 host = 0; host < 7; host++) {
        crowd.push_back(&network.flood(host, 8));
        network.clock.run_for(network.random.below(20 * millisecond));
    }
    network.clock.run_for(warm_up_time);
    std::vector<double> rates = network.measure(2 * second);
    const double bystander = rates.front() / undisturbed;
    rates.erase(rates.begin());
    const double squares = std::inner_product(rates.begin(), rates.end(), rates.begin(), 0.0);
    return {sum(rates), sum(rates) * sum(rates) / (7 * squares), bystander, resent_share(crowd)};
}

DeadReturn dead_return(u64 seed)
{
    Network network(lab_setup(), seed);
    const Stream& stream = warm_up(network);
    network.fabric.from_host(5, 1).faults.silent = true;
    const Source::Counters before = stream.source.counters();
    const double rate = network.measure(3 * second)[0];
    const Source::Counters& after = stream.source.counters();
    return {rate, ratio(after.by_plane[5] - before.by_plane[5], after.packets - before.packets),
            network.peer(1, 0).count(MRC_PATH_BAD)};
}

double noisy_hosts(u64 seed)
{
    Setup setup = lab_setup();
    setup.shape.port_rate = 10e9;
    setup.shape.cpu_rate = 5e9;
    setup.shape.delay = 10 * microsecond;
    setup.shape.skew = 0;
    Network network(setup, seed);
    for (const u32 host : {0, 1}) {
        network.fabric.cpu(host).faults = {.stall_chance = 0.0004, .stall = 3 * millisecond};
    }
    network.flood(0, 1);
    return network.measure(500 * millisecond)[0] * setup.shape.line_rate() / setup.shape.cpu_rate;
}

double longer_paths(unsigned burst, u64 seed)
{
    Network network(with_burst(lab_setup(), burst), seed);
    warm_up(network);
    network.fabric.set_all_planes({.detour = 10 * millisecond});
    network.clock.run_for(second);
    return network.measure(second)[0];
}

double longer_after_idle(u64 seed)
{
    constexpr Time round_trip = 21 * millisecond;
    Network network(lab_setup(), seed);
    network.connect(0, 1).source.post(1 << 20, 10);
    network.clock.run_for(second + network.random.below(second));
    network.fabric.set_all_planes({.detour = 10 * millisecond});
    network.flood(0, 1);
    network.clock.run_for(20 * round_trip);
    return network.measure(20 * round_trip)[1];
}

double skewed_after_idle(u64 seed)
{
    Network network(lab_setup(), seed);
    network.connect(0, 1).source.post(1 << 20, 10);
    network.clock.run_for(second);
    for (unsigned plane = 0; plane < network.setup.shape.planes; plane++) {
        network.fabric.set_plane(plane, {.detour = plane * millisecond});
    }
    network.flood(0, 1);
    network.clock.run_for(warm_up_time);
    return network.measure(warm_up_time)[1];
}

double tail_loss(u64 seed)
{
    constexpr int losses = 20;
    Network network(lab_setup(), seed);
    network.fabric.set_all_planes({.detour = 10 * millisecond});
    const auto silence_ports = [&](bool silent) {
        for (unsigned plane = 0; plane < network.setup.shape.planes; plane++) {
            network.fabric.from_host(plane, 0).faults.silent = silent;
        }
    };
    Source& source = network.connect(0, 1).source;
    const auto time_write = [&](bool lost) {
        const Time start = network.clock.now();
        silence_ports(lost);
        source.post(4096);
        silence_ports(false);
        network.clock.run_until([&] { return source.idle(); }, second);
        return network.clock.now() - start;
    };
    Time clean = 0;
    Time lossy = 0;
    for (int loss = 0; loss < losses; loss++) {
        for (int write = 0; write < 8; write++) {
            time_write(false);
        }
        clean += time_write(false);
        lossy += time_write(true);
    }
    return ratio(lossy, clean);
}

double slow_plane(Switches switches, u64 seed)
{
    Setup setup = lab_setup();
    setup.shape.queue = queue_of(switches);
    Network network(setup, seed);
    network.fabric.to_host(4, 1).faults.slowdown = 2;
    warm_up(network);
    return network.measure(2 * second)[0];
}

SmallStreams small_streams(u64 seed)
{
    constexpr u64 message_bytes = 8192;
    Network network(lab_setup(), seed);
    network.fabric.to_host(4, 1).faults.slowdown = 2;
    std::vector<Stream*> all(256);
    for (Stream*& stream : all) {
        stream = &network.connect(0, 1);
        stream->sink.on_message = [stream] { stream->source.post(message_bytes); };
        stream->source.post(message_bytes);
    }
    network.clock.run_for(second);
    const double rate = sum(network.measure(2 * second));
    return {rate, resent_share(all)};
}

} // namespace model::lab
