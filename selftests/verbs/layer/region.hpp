// SPDX-License-Identifier: GPL-2.0
// Zeroed, page-aligned memory and its registration.
#pragma once

#include "device.hpp"

#include <span>

namespace mrc::verbs {

using Bytes = std::span<const uint8_t>;

constexpr unsigned full_access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE |
                                 IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC;

// A place in the peer's memory.
struct Remote {
    uint64_t address = 0;
    uint32_t key = 0;
};

struct Unmap {
    size_t length;
    void operator()(uint8_t* start) const;
};
using Pages = std::unique_ptr<uint8_t, Unmap>;

Pages map_pages(size_t length);

class Region {
public:
    Region(const Device& device, size_t size, unsigned access = full_access)
        : Region(device.pd(), size, access)
    {
    }
    Region(ibv_pd* pd, size_t size, unsigned access = full_access);

    ibv_mr* mr() const { return mr_.get(); }
    uint8_t* data() const { return pages_.get(); }
    size_t size() const { return size_; }

    std::span<uint8_t> bytes() const { return {data(), size_}; }
    std::span<uint8_t> bytes(size_t offset, size_t length) const
    {
        return {data() + offset, length};
    }
    ibv_sge sge() const { return sge(0, size_); }
    ibv_sge sge(size_t offset, size_t length) const;
    Remote remote(size_t offset = 0) const;

    // An aligned 64-bit word that the device may be changing.
    uint64_t load(size_t offset) const;
    void store(size_t offset, uint64_t value) const;

    // The memory stays mapped, and sge() and remote() go on giving the dead keys.
    void deregister() { mr_.reset(); }

private:
    size_t size_;
    Pages pages_;
    Handle<ibv_mr> mr_;
    uint32_t lkey_;
    uint32_t rkey_;
};

// Pseudo-random bytes, none of them zero, so that each differs from untouched memory.
void fill(std::span<uint8_t> bytes, uint64_t seed);

} // namespace mrc::verbs
