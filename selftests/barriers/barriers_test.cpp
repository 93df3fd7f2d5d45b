// SPDX-License-Identifier: GPL-2.0
// A program that polls a flag near the end of a write trusts every byte before the flag. x86 keeps
// stores in order by itself, so no run there can show that a barrier is missing. This test judges
// by the kernel's own rule, which holds for Arm too: another processor may see two stores in either
// order unless a barrier lies between them, and may see a part of any but an aligned WRITE_ONCE().
#include <catch.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <vector>

extern "C" {
#include "placement.h"
}

namespace {

// NCCL polls the ends of eight records of 64 bytes. This is the promise, not the module's constant.
constexpr size_t polled_bytes = 8 * 64;
constexpr size_t page = PLACEMENT_PAGE_SIZE;

struct Store {
    size_t begin; // in `memory`
    size_t end;
    bool whole;
    unsigned barriers_before;
};

alignas(page) std::array<uint8_t, 2 * page> memory;
std::vector<Store> stores;
unsigned barriers;

void place(size_t begin, size_t size)
{
    std::vector<uint8_t> payload(size);
    std::iota(payload.begin(), payload.end(), 1);
    memory.fill(0);
    stores.clear();
    barriers = 0;
    REQUIRE(place_last_packet(&memory.at(begin), payload.data(), size));
    REQUIRE(std::equal(payload.begin(), payload.end(), &memory.at(begin)));
}

// Counts the stores from `polled` on that may be seen while a byte before them is still old.
size_t count_early_stores(size_t polled)
{
    return std::ranges::count_if(stores, [&](const Store& flag) {
        const auto may_lag = [&](const Store& data) {
            return data.begin < flag.begin && data.barriers_before >= flag.barriers_before;
        };
        // The write's earlier packets were stored before the first barrier.
        return flag.end > polled &&
               (!flag.whole || flag.barriers_before == 0 || std::ranges::any_of(stores, may_lag));
    });
}

// Counts the aligned words of that width, within the range, that may be seen half written.
size_t count_torn_words(size_t begin, size_t end, size_t width)
{
    size_t torn = 0;
    for (size_t word = (begin + width - 1) / width * width; word + width <= end; word += width) {
        torn += std::ranges::none_of(stores, [&](const Store& store) {
            return store.whole && store.begin <= word && word + width <= store.end;
        });
    }
    return torn;
}

} // namespace

void record_store(void* to, const void* from, uint32_t size, bool whole)
{
    const size_t begin = static_cast<uint8_t*>(to) - memory.data();
    stores.push_back({begin, begin + size, whole && begin % size == 0, barriers});
    std::memcpy(to, from, size);
}

void record_barrier()
{
    barriers++;
}

TEST_CASE("the end of a write is seen in whole words, each after all the bytes before it")
{
    const size_t size = GENERATE(1, 2, 3, 4, 8, 15, 64, 511, 512, 513, 1024, 4096);
    // Every alignment, and a page's end in the bulk or in the polled bytes.
    const size_t begin = GENERATE(0, 1, 2, 3, 4, 5, 6, 7, 200, page - 200, page - 3);
    CAPTURE(size, begin);
    place(begin, size);

    const size_t end = begin + size;
    const size_t polled = end - std::min(size, polled_bytes);
    CHECK(count_early_stores(polled) == 0);
    for (const size_t width : {sizeof(uint16_t), sizeof(uint32_t), sizeof(long)}) {
        CHECK(count_torn_words(polled, end, width) == 0);
    }
}
