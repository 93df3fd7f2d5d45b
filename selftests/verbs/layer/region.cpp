// SPDX-License-Identifier: GPL-2.0
#include "region.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstring>

namespace mrc::verbs {
namespace {

std::atomic_ref<uint64_t> word_at(uint8_t* address)
{
    return std::atomic_ref(*reinterpret_cast<uint64_t*>(address));
}

// SplitMix64. The standard engines cost too much to seed for every short message.
uint64_t next_random(uint64_t& state)
{
    uint64_t value = state += 0x9e3779b97f4a7c15;
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}

} // namespace

void Unmap::operator()(uint8_t* start) const
{
    munmap(start, length);
}

Pages map_pages(size_t length)
{
    void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    check(start == MAP_FAILED ? -1 : 0, "mmap");
    return {static_cast<uint8_t*>(start), Unmap{length}};
}

Region::Region(ibv_pd* pd, size_t size, unsigned access)
    : size_(size), pages_(map_pages(size)),
      mr_(own(ibv_reg_mr_iova2(pd, data(), size, reinterpret_cast<uintptr_t>(data()), access),
              "ibv_reg_mr")),
      lkey_(mr_->lkey), rkey_(mr_->rkey)
{
}

ibv_sge Region::sge(size_t offset, size_t length) const
{
    return {remote(offset).address, static_cast<uint32_t>(length), lkey_};
}

Remote Region::remote(size_t offset) const
{
    return {reinterpret_cast<uintptr_t>(data()) + offset, rkey_};
}

uint64_t Region::load(size_t offset) const
{
    return word_at(data() + offset).load(std::memory_order_acquire);
}

void Region::store(size_t offset, uint64_t value) const
{
    word_at(data() + offset).store(value, std::memory_order_release);
}

void fill(std::span<uint8_t> bytes, uint64_t seed)
{
    constexpr uint64_t low_bit_of_each_byte = 0x0101010101010101;
    size_t done = 0;
    for (; done + sizeof(uint64_t) <= bytes.size(); done += sizeof(uint64_t)) {
        const uint64_t word = next_random(seed) | low_bit_of_each_byte;
        std::memcpy(&bytes[done], &word, sizeof(word));
    }
    for (; done < bytes.size(); done++)
        bytes[done] = static_cast<uint8_t>(next_random(seed) | 1);
}

} // namespace mrc::verbs
