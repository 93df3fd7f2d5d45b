// SPDX-License-Identifier: GPL-2.0
#include "cluster_experiments.hpp"

#include "network.hpp"

#include <bit>
#include <numeric>
#include <stdexcept>

namespace model::cluster {

namespace {

constexpr u64 slice_bytes = 1 << 20;
constexpr unsigned slices_in_flight = 16;
constexpr unsigned hosts_per_flapping_trunk = 32;
constexpr Time flap_time = 100 * microsecond;

// Until the module has measured the jitter, its timeouts are a few times the most it allows for. A
// stream must outlast several of them, to settle and then to recover from a fault.
constexpr Time settling_time = 20 * Time{MRC_HOST_JITTER_NS};

Stream& warm_up(Network& network)
{
    Stream& stream = network.flood(0, 1);
    network.clock.run_for(settling_time + network.random.below(MRC_HOST_JITTER_NS));
    stream.sink.take_longest_pause();
    return stream;
}

// Streams that form one random cycle through all hosts. Each ends where the next begins.
std::vector<Stream*> connect_ring(Network& network)
{
    std::vector<u32> hosts(network.setup.shape.hosts());
    std::iota(hosts.begin(), hosts.end(), 0);
    for (size_t i = hosts.size(); i > 1; i--) {
        std::swap(hosts[i - 1], hosts[network.random.below(i)]);
    }
    std::vector<Stream*> ring;
    ring.reserve(hosts.size());
    for (size_t i = 0; i < hosts.size(); i++) {
        ring.push_back(&network.connect(hosts[i], hosts[(i + 1) % hosts.size()]));
    }
    return ring;
}

Time time_until_zero(Network& network, const size_t& remaining)
{
    const Time start = network.clock.now();
    if (!network.clock.run_until([&] { return remaining == 0; }, second)) {
        throw std::runtime_error("the modelled transfer did not finish within a second");
    }
    return network.clock.now() - start;
}

Time time_writes(Network& network, const std::vector<Stream*>& streams, u64 bytes)
{
    size_t remaining = streams.size();
    for (Stream* stream : streams) {
        stream->sink.on_message = [&remaining] { remaining--; };
        stream->source.post(bytes);
    }
    return time_until_zero(network, remaining);
}

void plan_faults(Network& network, Time duration)
{
    const Shape& shape = network.setup.shape;
    Fabric& fabric = network.fabric;
    for (unsigned trunk = 0; trunk < shape.hosts() / hosts_per_flapping_trunk; trunk++) {
        const unsigned leaf = trunk % shape.leaves;
        const unsigned plane = 1 + network.random.below(shape.planes - 1);
        const unsigned spine = network.random.below(shape.spines);
        for (Time when = network.random.below(2 * flap_time); when + flap_time < duration;
             when += 2 * flap_time) {
            network.clock.after(
                when, [=, &fabric] { fabric.set_trunk(plane, leaf, spine, {.silent = true}); });
            network.clock.after(when + flap_time,
                                [=, &fabric] { fabric.set_trunk(plane, leaf, spine, {}); });
        }
    }
    network.clock.after(duration / 4, [&fabric] { fabric.set_spine(0, 0, {.silent = true}); });
    network.clock.after(duration * 3 / 4, [&fabric] { fabric.set_spine(0, 0, {}); });
}

} // namespace

double lone_stream(u64 seed)
{
    Network network(cluster_setup(2, 1, 16), seed);
    warm_up(network);
    return network.measure(settling_time)[0];
}

LateHosts late_hosts(u64 seed)
{
    Network network(cluster_setup(2, 1, 16), seed);
    const auto each_port = [&](u32 host, u16 planes, const Faults& faults) {
        for (; planes != 0; planes &= planes - 1) {
            network.fabric.to_host(std::countr_zero(planes), host).faults = faults;
        }
    };
    Faults late{.moderation = 50 * microsecond};
    each_port(0, 0xff, late);
    each_port(1, 0xff, late);
    const Stream& stream = warm_up(network);
    constexpr int stalls = 4;
    LateHosts result{};
    for (int stall = 0; stall < stalls; stall++) {
        late.held_until = network.clock.now() + millisecond;
        each_port(stall % 2, (stall / 2 + seed) % 2 == 0 ? 0xff : BIT(network.random.below(8)),
                  late);
        for (int step = 0; step < 100; step++) {
            result.rate += network.measure(100 * microsecond)[0] / (100 * stalls);
            result.condemned =
                std::max(result.condemned, network.peer(0, 1).count(MRC_PATH_BAD) +
                                               network.peer(1, 0).count(MRC_PATH_BAD));
        }
    }
    const Source::Counters& counters = stream.source.counters();
    result.resent = static_cast<double>(counters.resends) / static_cast<double>(counters.packets);
    return result;
}

Time time_to_avoid_dead_path(const Setup& setup, u64 seed)
{
    Network network(setup, seed);
    warm_up(network);
    const unsigned plane = network.random.below(8);
    const unsigned spine =
        network.fabric.spine_of(0, 1, mrc_path_id(plane, network.random.below(16)));
    const Time death = network.clock.now();
    network.fabric.set_trunk(plane, 0, spine, {.silent = true});
    network.clock.run_for(settling_time);
    return std::max(network.fabric.to_spine(plane, 0, spine).offered_data_at(), death) - death;
}

Time time_to_doubt_dead_path(const Setup& setup, u64 seed)
{
    Network network(setup, seed);
    warm_up(network);
    const unsigned plane = network.random.below(8);
    const u16 path = mrc_path_id(plane, network.random.below(16));
    const unsigned spine = network.fabric.spine_of(0, 1, path);
    Link& trunk = network.fabric.to_spine(plane, 0, spine);
    const Time death = network.clock.now();
    trunk.faults.silent = true;
    network.clock.run_until([&] { return trunk.offered_data_at() > death; }, settling_time);
    const Time first_loss = network.clock.now();
    const mrc_paths& paths = network.peer(0, 1).paths();
    const unsigned index = mrc_path_index(&paths, plane, mrc_path_slot(path));
    network.clock.run_until([&] { return !mrc_path_good(&paths, index); }, settling_time);
    return network.clock.now() - first_loss;
}

Time pause_for_dead_plane(const Setup& setup, u64 seed)
{
    Network network(setup, seed);
    Stream& stream = warm_up(network);
    const unsigned plane = network.random.below(8);
    for (unsigned spine = 0; spine < network.setup.shape.spines; spine++) {
        network.fabric.set_spine(plane, spine, {.silent = true});
    }
    network.clock.run_for(settling_time);
    return stream.sink.take_longest_pause();
}

double permutation_slowdown(const Setup& setup, u64 bytes, u64 seed)
{
    Network quiet(setup, seed);
    const Time alone = time_writes(quiet, {&quiet.connect(0, setup.shape.hosts() - 1)}, bytes);
    Network busy(setup, seed);
    return static_cast<double>(time_writes(busy, connect_ring(busy), bytes)) /
           static_cast<double>(alone);
}

Setup with_single_path(Setup setup)
{
    Shape& shape = setup.shape;
    shape.port_rate = shape.trunk_rate = shape.line_rate();
    shape.queue = standard_queue(shape.queue.limit_bytes * shape.planes, true);
    shape.planes = 1;
    setup.paths = 1;
    return setup;
}

Time ring_time(const Setup& setup, unsigned slices, bool faults, u64 seed)
{
    Network network(setup, seed);
    const std::vector<Stream*> ring = connect_ring(network);
    size_t remaining = ring.size() * slices;
    for (size_t i = 0; i < ring.size(); i++) {
        Stream* in = ring[i];
        Stream* out = ring[(i + 1) % ring.size()];
        in->sink.on_message = [=, &remaining] {
            remaining--;
            if (in->sink.counters().messages + slices_in_flight <= slices) {
                out->source.post(slice_bytes);
            }
        };
        in->source.post(slice_bytes, std::min(slices, slices_in_flight));
    }
    if (faults) {
        plan_faults(network,
                    static_cast<Time>(8e9 * slice_bytes * slices / setup.shape.line_rate()));
    }
    return time_until_zero(network, remaining);
}

} // namespace model::cluster
