// SPDX-License-Identifier: GPL-2.0
// Whatever the fabric does, every packet is delivered exactly once, and in order.
#include "network.hpp"
#include "setups.hpp"

#include <catch.hpp>

using namespace model;

namespace {

Setup random_setup(Random& random)
{
    Setup setup = lab_setup();
    setup.shape.planes = 1 + random.below(MRC_MAX_PLANES);
    setup.shape.port_rate = 50e6 * static_cast<double>(1 << random.below(8));
    setup.shape.delay = 5 * microsecond << random.below(12);
    setup.shape.skew = random.below(setup.shape.delay);
    setup.shape.queue = standard_queue(8192 << random.below(8), random.chance(0.5));
    setup.shape.queue.control_first = setup.shape.queue.trims;
    setup.shape.trunk_rate = random.chance(0.3) ? setup.shape.port_rate / 8 : 10e9;
    setup.timestamps = random.chance(0.5);
    setup.held_budget = random.chance(0.3) ? 1 << random.below(10) : unlimited;
    setup.paths = 1 + random.below(MRC_MAX_PATHS);
    setup.mtu = 256 << random.below(5);
    setup.longest_job = random.chance(0.5) ? microsecond << random.below(14) : 0;
    return setup;
}

Faults random_faults(Random& random, const Shape& shape)
{
    return {.loss = random.chance(0.7) ? 0.3 * random.fraction() * random.fraction() : 0,
            .duplication = random.chance(0.5) ? 0.2 * random.fraction() : 0,
            .disorder = random.chance(0.5) ? random.below(8 * shape.delay) : 0};
}

// Silences random planes, or all of them, for a while each.
void plan_outages(Network& network, const Faults& usual)
{
    Random& random = network.random;
    const Time scale = 100 * network.setup.shape.delay + 10 * millisecond;
    for (u64 outages = random.below(4); outages > 0; outages--) {
        const Time start = random.below(scale);
        const Time end = start + random.below(scale);
        const u32 planes = random.chance(0.3) ? ~0U : random.word();
        for (unsigned plane = 0; plane < network.setup.shape.planes; plane++) {
            if ((planes & BIT(plane)) != 0) {
                Fabric& fabric = network.fabric;
                network.clock.after(
                    start, [&fabric, plane] { fabric.set_plane(plane, {.silent = true}); });
                network.clock.after(end,
                                    [&fabric, plane, usual] { fabric.set_plane(plane, usual); });
            }
        }
    }
}

void plan_carrier_loss(Network& network)
{
    const u32 host = network.random.below(2);
    const unsigned plane = network.random.below(network.setup.shape.planes);
    const Time start = network.random.below(50 * millisecond);
    network.clock.after(start, [=, &network] { network.set_carrier(host, plane, false); });
    network.clock.after(start + network.random.below(50 * millisecond),
                        [=, &network] { network.set_carrier(host, plane, true); });
}

struct Posted {
    u64 packets = 0;
    u64 messages = 0;
};

Posted post_messages(Network& network, Stream& stream, u64 packets)
{
    const u32 mtu = network.setup.mtu;
    Posted posted;
    for (Time when = 0; posted.packets < packets; posted.messages++) {
        const u64 bytes = network.random.below(u64{mtu} << network.random.below(10));
        posted.packets += std::max<u64>(1, (bytes + mtu - 1) / mtu);
        when += network.random.chance(0.2) ? network.random.below(5 * millisecond) : 0;
        network.clock.after(when, [&stream, bytes] { stream.source.post(bytes); });
    }
    return posted;
}

void require_delivery(Network& network, Stream& stream, const Posted& posted)
{
    const auto finished = [&] {
        return stream.sink.counters().messages >= posted.messages && stream.source.idle();
    };
    REQUIRE(network.clock.run_until(finished, 600 * second));
    network.clock.run_for(second);
    CHECK(stream.sink.counters().packets == posted.packets);
    CHECK(stream.sink.counters().messages == posted.messages);
    CHECK(stream.source.sender().window.bytes_in_flight == 0);
}

} // namespace

TEST_CASE("every packet is delivered once under loss, duplication, disorder and PSN wrap")
{
    // Run with --rng-seed N for other seeds.
    const u64 seed = u64{test_seed()} * 1000 + GENERATE(range(0, 300));
    INFO("seed " << seed);
    Random random(seed);
    Network network(random_setup(random), seed);
    const Faults faults = random_faults(random, network.setup.shape);
    network.fabric.set_all_planes(faults);
    plan_outages(network, faults);
    plan_carrier_loss(network);

    // The wire's 24 bits wrap in every run, and the windows' 32 in half of them.
    const u32 wrap = random.chance(0.5) ? 1U << 24 : 0;
    Stream& there = network.connect(0, 1, wrap - 1 - random.below(1000));
    Stream& back = network.connect(1, 0, wrap - 1 - random.below(100));
    const Posted posted_there = post_messages(network, there, 1500);
    const Posted posted_back = post_messages(network, back, 200);
    require_delivery(network, there, posted_there);
    require_delivery(network, back, posted_back);
}

TEST_CASE("messages appear whole and in order, in whatever order lanes finish their jobs")
{
    const u64 seed = u64{test_seed()} * 1000 + GENERATE(range(0, 20));
    INFO("seed " << seed);
    Setup setup = lab_setup();
    setup.longest_job = 10 * microsecond << seed % 10;
    Network network(setup, seed);
    network.fabric.set_all_planes({.loss = 0.01, .duplication = 0.01, .disorder = millisecond});
    Stream& stream = network.connect(0, 1, MRC_PSN_MASK - 500);
    const Posted posted = post_messages(network, stream, 2000);
    require_delivery(network, stream, posted);
    CHECK(stream.sink.counters().jobs >= posted.packets - 2 * posted.messages);
}

TEST_CASE("a stream that fills the whole PSN window is delivered once")
{
    const u64 seed = u64{test_seed()} * 1000 + GENERATE(range(0, 3));
    INFO("seed " << seed);
    Setup setup = lab_setup();
    setup.shape.port_rate = 1e9;
    setup.shape.delay = 10 * millisecond;
    setup.mtu = 256;
    Network network(setup, seed);
    Stream& stream = network.connect(0, 1, MRC_PSN_MASK - 20000);
    stream.source.post(u64{256} * 80000);
    const mrc_tx_window& window = stream.source.sender().window;
    REQUIRE(network.clock.run_until(
        [&] { return window.next - window.oldest == MRC_WINDOW_PACKETS; }, 10 * second));
    network.fabric.set_all_planes({.loss = 0.01, .duplication = 0.01, .disorder = millisecond});
    require_delivery(network, stream, {.packets = 80000, .messages = 1});
}
