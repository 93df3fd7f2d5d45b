// SPDX-License-Identifier: GPL-2.0
#pragma once

#include "proto.hpp"

#include <array>

namespace model {

// The transport headers travel encoded; a serial number stands for the payload.
struct Packet {
    std::array<u8, MRC_MAX_HEADER_SIZE> headers;
    u32 serial;
    u32 source;
    u32 dest;
    u16 path;
    u16 size; // nominal bytes
    bool control;
    bool marked;
};

} // namespace model
