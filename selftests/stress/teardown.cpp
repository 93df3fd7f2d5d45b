// SPDX-License-Identifier: GPL-2.0
// Taking away what another processor is using.
#include "tests/fixture.hpp"
#include "tests/lab.hpp"

#include <cstring>
#include <random>
#include <thread>

namespace mrc::verbs {
namespace {

constexpr size_t requests = 12;
constexpr size_t length = 64 * KiB;
constexpr int rounds = 10;

// Large WRITEs, SENDs and READs are under way when the constructor returns.
struct BusyLink : Link {
    BusyLink(const Hosts& hosts, std::mt19937& random)
        : Link(hosts.first, hosts.second, {.timeout = 12}, requests * length)
    {
        std::vector<Work> chain;
        for (size_t id = 0; id < requests; id += 3) {
            post_receive(id + 1, (id + 1) * length, length);
            fill_anew(b.memory.bytes((id + 2) * length, length));
            chain.push_back(write(id, id * length, length));
            chain.push_back(send(id + 1, (id + 1) * length, length));
            chain.push_back(read(id + 2, (id + 2) * length, length));
        }
        a.qp.post(chain);
        std::this_thread::sleep_for(std::chrono::microseconds(random() % 8000));
    }

    // Each completes in its turn, and none succeeds after one that failed. Returns how many failed.
    size_t await_requests() const
    {
        size_t failed = 0;
        for (size_t id = 0; id < requests; id++) {
            const auto completion = a.send_cq.poll_for(patience);
            REQUIRE((completion && completion->wr_id == id));
            REQUIRE((failed == 0 || completion->status != IBV_WC_SUCCESS));
            failed += completion->status != IBV_WC_SUCCESS ? 1 : 0;
        }
        return failed;
    }
};

void wipe(const Region& region)
{
    std::memset(region.data(), 0, region.size());
}

TEST_CASE("A region is not written once its deregistration has returned", "[teardown]")
{
    const auto end = GENERATE(&Link::a, &Link::b);
    std::mt19937 random(test_seed());
    const Hosts hosts;
    size_t interrupted = 0;
    for (int round = 0; round < rounds; round++) {
        BusyLink link(hosts, random);
        Region& memory = (link.*end).memory;
        memory.deregister();
        wipe(memory);
        interrupted += link.await_requests();
        expect_untouched(memory.bytes());
    }
    CHECK(interrupted > 0);
}

TEST_CASE("A queue pair writes nothing once it has been stopped or destroyed", "[teardown]")
{
    const auto end = GENERATE(&Link::a, &Link::b);
    std::mt19937 random(test_seed());
    const Hosts hosts;
    for (int round = 0; round < rounds; round++) {
        BusyLink link(hosts, random);
        End& stopped = link.*end;
        if (round % 3 == 0)
            const QueuePair destroyed = std::move(stopped.qp);
        else
            stopped.qp.move_to(round % 3 == 1 ? IBV_QPS_RESET : IBV_QPS_ERR);
        wipe(stopped.memory);
        if (end == &Link::b || round % 3 == 2)
            link.await_requests();
        else
            std::this_thread::sleep_for(quiet_time);
        expect_untouched(stopped.memory.bytes());
    }
}

} // namespace
} // namespace mrc::verbs
