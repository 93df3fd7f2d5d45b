// SPDX-License-Identifier: GPL-2.0
// Experiments on two planes that are not alike. The first has 1 Gb/s and a round trip of 200 us.
#pragma once

#include "setups.hpp"

namespace model::mixed {

// Where the second plane is slow.
enum class Place { near_port, fabric, far_port };

struct SecondPlane {
    double rate = 0; // bits per second; 0 if there is no such plane
    Place place = Place::near_port;
    Time detour = 0;      // each way
    bool changes = false; // it starts out like the first, and changes under load
};

struct Writes {
    u64 bytes;
    unsigned in_flight;
};

// Payload, in bits per second.
double rate(const SecondPlane& second_plane, const Writes& writes, u64 seed);

} // namespace model::mixed
