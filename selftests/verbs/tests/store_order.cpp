// SPDX-License-Identifier: GPL-2.0
// NCCL polls the last word of a 64-byte record or of a 128-byte line, and then trusts the words
// before it. This test watches the compiled module from a second processor, and can catch a word
// that is stored in pieces or out of turn. It cannot catch a missing barrier, since x86 shows
// stores in the order in which they were made: selftests/barriers/ checks the barriers.
#include "fixture.hpp"

#include <sched.h>

#include <thread>

namespace mrc::verbs {
namespace {

constexpr size_t word = sizeof(uint64_t);
constexpr size_t line = 64;

void run_on_processor(int number)
{
    cpu_set_t set{};
    CPU_SET(number, &set);
    check(sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

// Every word of a message is its number in both halves, so that a torn word shows.
uint64_t word_of(uint64_t number)
{
    return number << 32 | number;
}

struct Sightings {
    uint64_t changes = 0;
    uint64_t torn_words = 0;
    uint64_t early_flags = 0;
};

// Once the last word has changed, no word before it may be older.
Sightings watch(const Region& target, size_t size, const std::stop_token& stop)
{
    Sightings seen;
    uint64_t previous = 0;
    while (!stop.stop_requested()) {
        const uint64_t flag = target.load(size - word);
        if (flag == previous)
            continue;
        previous = flag;
        seen.changes++;
        for (size_t offset = 0; offset < size; offset += word) {
            const uint64_t value = target.load(offset);
            seen.torn_words += value != word_of(value >> 32) ? 1 : 0;
            seen.early_flags += value < flag ? 1 : 0;
        }
    }
    return seen;
}

TEST_CASE("Another processor sees a packet's words whole, and its last word last", "[processors]")
{
    const size_t size = line * GENERATE(1, 2, 64);
    CAPTURE(size);
    const Pair pair;
    const auto& [a, b] = pair.ends();
    cpu_set_t allowed{};
    check(sched_getaffinity(0, sizeof(allowed), &allowed), "sched_getaffinity");
    REQUIRE(CPU_COUNT(&allowed) >= 2);

    // Over veth, a packet is placed by the processor that posts it.
    Sightings seen;
    std::jthread watcher([&](const std::stop_token& stop) {
        run_on_processor(1);
        seen = watch(pair.b.memory, size, stop);
    });
    run_on_processor(0);
    for (uint64_t number = 1; number <= 1000; number++) {
        for (size_t offset = 0; offset < size; offset += word)
            a.memory.store(offset, word_of(number));
        a.qp.post(pair.write(number, 0, size));
        expect_completion(a.send_cq, number);
    }
    watcher.request_stop();
    watcher.join();
    check(sched_setaffinity(0, sizeof(allowed), &allowed), "sched_setaffinity");

    CHECK(seen.changes > 0);
    CHECK(seen.torn_words == 0);
    CHECK(seen.early_flags == 0);
    pair.expect_arrived(0, size);
}

} // namespace
} // namespace mrc::verbs
