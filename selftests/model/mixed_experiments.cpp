// SPDX-License-Identifier: GPL-2.0
#include "mixed_experiments.hpp"

#include "network.hpp"

namespace model::mixed {

namespace {

constexpr double first_rate = 1e9;

// As in the lab, the ports claim 10 Gb/s each.
Setup setup_with(unsigned planes)
{
    Setup setup = lab_setup();
    setup.shape.planes = planes;
    setup.shape.spines = 1;
    setup.shape.port_rate = setup.shape.trunk_rate = first_rate;
    setup.shape.delay = 30 * microsecond;
    setup.shape.skew = 0;
    setup.claimed_rate_mbps = 10'000 * planes;
    return setup;
}

void degrade(Fabric& fabric, const SecondPlane& plane)
{
    const double slowdown = first_rate / plane.rate;
    fabric.set_plane(1, {.detour = plane.detour});
    if (plane.place == Place::fabric) {
        fabric.from_spine(1, 1, 0).faults.slowdown = slowdown;
    } else {
        fabric.set_port(1, plane.place == Place::near_port ? 0 : 1, {.slowdown = slowdown});
    }
}

} // namespace

double rate(const SecondPlane& second_plane, const Writes& writes, u64 seed)
{
    Network network(setup_with(second_plane.rate > 0 ? 2 : 1), seed);
    Stream& stream = network.connect(0, 1);
    stream.source.on_completion = [&] { stream.source.post(writes.bytes); };
    if (second_plane.rate > 0) {
        network.clock.after(second_plane.changes ? 200 * millisecond : 0,
                            [&] { degrade(network.fabric, second_plane); });
    }
    network.clock.after(1, [&] { stream.source.post(writes.bytes, writes.in_flight); });
    network.clock.run_for(second);
    return network.measure(2 * second)[0] * network.setup.shape.line_rate();
}

} // namespace model::mixed
