// SPDX-License-Identifier: GPL-2.0
// The module's vector CRC against zlib's, at each width that this processor has.
#include <catch.hpp>

#include <zlib.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <numeric>
#include <random>
#include <span>
#include <thread>
#include <vector>

extern "C" {
#include "routines.h"
}

namespace {

constexpr size_t least_size = 16;
constexpr size_t alignments = 64;
constexpr size_t guard_size = 64;
constexpr uint8_t guard_byte = 0xa5;

std::vector<int> widths()
{
    REQUIRE(__builtin_cpu_supports("pclmul"));
    std::vector<int> bits{128};
    if (__builtin_cpu_supports("vpclmulqdq") && __builtin_cpu_supports("avx2")) {
        bits.push_back(256);
        if (__builtin_cpu_supports("avx512f"))
            bits.push_back(512);
    }
    if (bits.back() != 512)
        WARN("this processor cannot run the routines of over " << bits.back() << " bits");
    return bits;
}

// zlib inverts the register before and after, and crc32_le() does not.
uint32_t reference(uint32_t seed, std::span<const uint8_t> bytes)
{
    return ~crc32(~seed, bytes.data(), bytes.size());
}

bool untouched(const uint8_t* guard)
{
    return std::all_of(guard, guard + guard_size, [](uint8_t byte) { return byte == guard_byte; });
}

const char* find_fault(int bits, uint32_t seed, uint8_t* to, std::span<const uint8_t> from)
{
    const uint32_t expected = reference(seed, from);
    std::fill_n(to - guard_size, from.size() + 2 * guard_size, guard_byte);
    if (run_fold(bits, seed, nullptr, from.data(), from.size()) != expected)
        return "wrong CRC";
    if (run_fold(bits, seed, to, from.data(), from.size()) != expected)
        return "wrong CRC of a copy";
    if (!std::equal(from.begin(), from.end(), to))
        return "wrong bytes copied";
    if (!untouched(to - guard_size) || !untouched(to + from.size()))
        return "stored out of bounds";
    return nullptr;
}

} // namespace

TEST_CASE("Every size and alignment is summed and copied")
{
    std::vector<size_t> sizes(4200 - least_size + 1);
    std::iota(sizes.begin(), sizes.end(), least_size);
    sizes.insert(sizes.end(), {8191, 8192, 9000, 32768, 65535, 65536, 100003});
    std::mt19937 random;
    std::vector<uint8_t> source(sizes.back() + alignments);
    std::vector<uint8_t> target(source.size() + 2 * guard_size);
    std::ranges::generate(source, std::ref(random));

    for (const int bits : widths())
        for (const size_t size : sizes)
            for (size_t offset = 0; offset < alignments; offset++) {
                uint8_t* to = &target[guard_size + (offset + size / 3) % alignments];
                if (const char* fault = find_fault(bits, random(), to, {&source[offset], size}))
                    FAIL(bits << " bits, " << size << " bytes at " << offset << ": " << fault);
            }
}

TEST_CASE("The CRC is of the copy, while the source changes")
{
    // Whole vectors, then whole lanes, then a tail that overlaps the last of them.
    constexpr size_t size = 512 + 64 + 16 + 7;
    constexpr size_t changes_wanted = 200000;
    std::array<uint8_t, size> source{}, copy{};
    const std::jthread program([&source](const std::stop_token& stop) {
        for (uint8_t value = 0; !stop.stop_requested(); value++)
            for (uint8_t& byte : source)
                std::atomic_ref(byte).store(value, std::memory_order_relaxed);
    });

    // With one processor, the source changes only once in a time slice.
    const auto patience = std::chrono::seconds(1);
    for (const int bits : widths()) {
        const auto deadline = std::chrono::steady_clock::now() + patience;
        size_t changes = 0;
        uint32_t last = run_fold(bits, 0, copy.data(), source.data(), size);
        while (!changes ||
               (changes < changes_wanted && std::chrono::steady_clock::now() < deadline)) {
            const uint32_t crc = run_fold(bits, 0, copy.data(), source.data(), size);
            if (crc != reference(0, copy))
                FAIL(bits << " bits: the CRC is of other bytes than were stored");
            changes += crc != last;
            last = crc;
        }
    }
}
