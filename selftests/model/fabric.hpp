// SPDX-License-Identifier: GPL-2.0
// Planes of two tiers: host, leaf, spine, leaf, host. A path's slot picks the spine.
#pragma once

#include "link.hpp"

namespace model {

struct Shape {
    unsigned planes = 8;
    unsigned leaves = 2;
    unsigned hosts_per_leaf = 1;
    unsigned spines = 4;
    double port_rate = 0;  // bits per second, between a host and its leaf
    double trunk_rate = 0; // and between a leaf and a spine
    u32 framing_bytes = 0; // on the wire, beyond a packet's nominal size
    Time delay = 0;        // one way over plane 0, without the time to send
    Time skew = 0;         // added by each further plane
    Queue queue;           // in the switches; a host's own is never full
    double cpu_rate = 0;   // bits per second that a host can take in; 0 for no limit

    unsigned hosts() const { return leaves * hosts_per_leaf; }
    double line_rate() const { return planes * port_rate; }
};

class Fabric {
public:
    using Deliver = std::function<void(const Packet&)>;

    Fabric(const Shape& shape, Clock& clock, Random& random, Deliver deliver);

    void send(const Packet& packet);

    Link& from_host(unsigned plane, unsigned host) { return planes_[plane].from_host[host]; }
    Link& to_host(unsigned plane, unsigned host) { return planes_[plane].to_host[host]; }
    Link& to_spine(unsigned plane, unsigned leaf, unsigned spine);
    Link& from_spine(unsigned plane, unsigned leaf, unsigned spine);

    // Everything that a host receives passes here, if the shape has a cpu_rate.
    Link& cpu(unsigned host) { return cpus_.at(host); }

    unsigned spine_of(u32 source, u32 dest, u16 path) const;

    // Each of these sets the faults of links in both directions.
    void set_port(unsigned plane, unsigned host, const Faults& faults);
    void set_trunk(unsigned plane, unsigned leaf, unsigned spine, const Faults& faults);
    void set_spine(unsigned plane, unsigned spine, const Faults& faults);

    // A packet between two leaves meets these faults once.
    void set_plane(unsigned plane, const Faults& faults);
    void set_all_planes(const Faults& faults);

private:
    struct Plane {
        std::vector<Link> from_host, to_spine, from_spine, to_host;
    };

    enum class Place { source, first_leaf, spine, last_leaf, port, dest };

    struct Transit final : Event {
        Fabric* fabric;
        Packet packet;
        Place place;
        unsigned spine;
        const Link* link; // the one it is on
        void happen() override { fabric->forward(*this); }
    };

    Transit& new_transit(const Packet& packet, Place place);
    Link& take_next_link(Transit& transit);
    void forward(Transit& transit);

    Shape shape_;
    Clock& clock_;
    Random& random_;
    Deliver deliver_;
    std::vector<Plane> planes_;
    std::vector<Link> cpus_;
    std::deque<Transit> transits_;
    std::vector<Transit*> spare_transits_;
};

} // namespace model
