// SPDX-License-Identifier: GPL-2.0
#pragma once

#include "proto.hpp"

#include <array>

namespace model {

enum class Kind : u8 { data, trimmed, probe, control };

// What a trimming switch leaves after UDP: the BTH, METH and TSETH.
constexpr u32 trimmed_header_size = MRC_BTH_SIZE + 8;

// The transport headers travel encoded; a serial number stands for the payload.
struct Packet {
    std::array<u8, MRC_MAX_HEADER_SIZE> headers;
    u32 serial;
    u32 source;
    u32 dest;
    u16 path;
    u16 size; // nominal bytes
    Kind kind;
    bool trimmed_at_last_hop;
    bool marked;
};

} // namespace model
