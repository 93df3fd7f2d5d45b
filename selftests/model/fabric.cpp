// SPDX-License-Identifier: GPL-2.0
#include "fabric.hpp"

namespace model {

Fabric::Fabric(const Shape& shape, Clock& clock, Random& random, Deliver deliver)
    : shape_(shape), clock_(clock), random_(random), deliver_(std::move(deliver))
{
    if (shape.cpu_rate > 0) {
        cpus_.assign(shape.hosts(), Link(shape.cpu_rate, 0, 0, Queue{}));
    }
    const unsigned trunks = shape.leaves * shape.spines;
    for (unsigned plane = 0; plane < shape.planes; plane++) {
        const Time delay = (shape.delay + plane * shape.skew) / 4;
        const Link from_host(shape.port_rate, shape.framing_bytes, delay,
                             {.control_first = shape.queue.control_first});
        const Link trunk(shape.trunk_rate, shape.framing_bytes, delay, shape.queue);
        const Link to_host(shape.port_rate, shape.framing_bytes, delay, shape.queue);
        planes_.push_back({std::vector(shape.hosts(), from_host), std::vector(trunks, trunk),
                           std::vector(trunks, trunk), std::vector(shape.hosts(), to_host)});
    }
}

Link& Fabric::to_spine(unsigned plane, unsigned leaf, unsigned spine)
{
    return planes_[plane].to_spine[leaf * shape_.spines + spine];
}

Link& Fabric::from_spine(unsigned plane, unsigned leaf, unsigned spine)
{
    return planes_[plane].from_spine[leaf * shape_.spines + spine];
}

void Fabric::set_port(unsigned plane, unsigned host, const Faults& faults)
{
    from_host(plane, host).faults = to_host(plane, host).faults = faults;
}

void Fabric::set_trunk(unsigned plane, unsigned leaf, unsigned spine, const Faults& faults)
{
    to_spine(plane, leaf, spine).faults = from_spine(plane, leaf, spine).faults = faults;
}

void Fabric::set_spine(unsigned plane, unsigned spine, const Faults& faults)
{
    for (unsigned leaf = 0; leaf < shape_.leaves; leaf++) {
        set_trunk(plane, leaf, spine, faults);
    }
}

void Fabric::set_plane(unsigned plane, const Faults& faults)
{
    for (Link& link : planes_[plane].to_spine) {
        link.faults = faults;
    }
}

void Fabric::set_all_planes(const Faults& faults)
{
    for (unsigned plane = 0; plane < shape_.planes; plane++) {
        set_plane(plane, faults);
    }
}

Fabric::Transit& Fabric::new_transit(const Packet& packet, Place place)
{
    if (spare_transits_.empty()) {
        spare_transits_.push_back(&transits_.emplace_back());
    }
    Transit& transit = *spare_transits_.back();
    spare_transits_.pop_back();
    transit.fabric = this;
    transit.packet = packet;
    transit.place = place;
    transit.spine = spine_of(packet.source, packet.dest, packet.path);
    transit.link = nullptr;
    return transit;
}

void Fabric::send(const Packet& packet)
{
    forward(new_transit(packet, Place::source));
}

unsigned Fabric::spine_of(u32 source, u32 dest, u16 path) const
{
    const auto hash = [](u64 host) {
        const u64 mixed = (host + 1) * 0x9e3779b97f4a7c15;
        return (mixed ^ mixed >> 31) * 0xbf58476d1ce4e5b9 >> 40;
    };
    const u32 salt = hash(source) + hash(dest);
    return mrc_uplink_of(salt, mrc_uplink_stride(salt, shape_.spines), mrc_path_slot(path),
                         shape_.spines);
}

Link& Fabric::take_next_link(Transit& transit)
{
    const Packet& packet = transit.packet;
    const unsigned plane = mrc_path_plane(packet.path);
    const unsigned first_leaf = packet.source / shape_.hosts_per_leaf;
    const unsigned last_leaf = packet.dest / shape_.hosts_per_leaf;
    const unsigned spine = transit.spine;
    switch (transit.place) {
    case Place::source:
        transit.place = first_leaf == last_leaf ? Place::last_leaf : Place::first_leaf;
        return from_host(plane, packet.source);
    case Place::first_leaf:
        transit.place = Place::spine;
        return to_spine(plane, first_leaf, spine);
    case Place::spine:
        transit.place = Place::last_leaf;
        return from_spine(plane, last_leaf, spine);
    case Place::last_leaf:
        transit.place = cpus_.empty() ? Place::dest : Place::port;
        transit.packet.trimmed_at_last_hop = packet.kind == Kind::data; // if it is trimmed at all
        return to_host(plane, packet.dest);
    default:
        transit.place = Place::dest;
        return cpu(packet.dest);
    }
}

void Fabric::forward(Transit& transit)
{
    if (transit.link != nullptr && transit.link->faults.silent) {
        spare_transits_.push_back(&transit);
        return;
    }
    if (transit.place == Place::dest) {
        deliver_(transit.packet);
        spare_transits_.push_back(&transit);
        return;
    }
    Link& link = take_next_link(transit);
    const std::optional<Time> arrival = link.carry(transit.packet, clock_.now(), random_);
    if (!arrival) {
        spare_transits_.push_back(&transit);
        return;
    }
    transit.link = &link;
    clock_.schedule(*arrival, transit);
    if (random_.chance(link.faults.duplication)) {
        clock_.schedule(*arrival + random_.below(4 * link.faults.disorder),
                        new_transit(transit.packet, transit.place));
    }
}

} // namespace model
