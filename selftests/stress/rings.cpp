// SPDX-License-Identifier: GPL-2.0
// The rings that a process shares with the module, written without the provider's manners.
#include "system.hpp"
#include "tests/fixture.hpp"
#include "tests/lab.hpp"

#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_rxe.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <random>

namespace mrc::verbs {
namespace {

using Ring = std::span<uint8_t>;

constexpr size_t sges_offset = offsetof(rxe_dma_info, reserved) + sizeof(rxe_dma_info::reserved);

// Every mapping of a verbs device, less those that are known already.
std::vector<Ring> mapped_rings(const std::vector<Ring>& known = {})
{
    std::vector<Ring> rings;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        uint8_t* start = nullptr;
        uint8_t* end = nullptr;
        if (line.find("/dev/infiniband/uverbs") != std::string::npos &&
            std::sscanf(line.c_str(), "%p-%p", reinterpret_cast<void**>(&start),
                        reinterpret_cast<void**>(&end)) == 2 &&
            std::none_of(known.begin(), known.end(), [=](Ring old) { return old.data() == start; }))
            rings.emplace_back(start, end);
    }
    return rings;
}

// The provider's own doorbell would believe the ring's header. It is refused before RTS.
bool ring_doorbell(const QueuePair& qp)
{
    ib_uverbs_post_send_resp response{};
    ib_uverbs_post_send request{};
    request.response = reinterpret_cast<uintptr_t>(&response);
    request.qp_handle = qp.get()->handle;
    request.wqe_size = sizeof(ib_uverbs_send_wr);
    std::array<uint8_t, sizeof(ib_uverbs_cmd_hdr) + sizeof(request)> command{};
    const ib_uverbs_cmd_hdr header{IB_USER_VERBS_CMD_POST_SEND, command.size() / 4,
                                   sizeof(response) / 4};
    std::memcpy(command.data(), &header, sizeof(header));
    std::memcpy(command.data() + sizeof(header), &request, sizeof(request));
    return write(qp.get()->context->cmd_fd, command.data(), command.size()) > 0;
}

// Pure noise fails the first check. These requests are often sound, or wrong in one way only.
class Scribbler {
public:
    Scribbler(const Link& own, const Link& victim) : own_(own), victim_(victim) {}

    void scribble(Ring ring, uint32_t entry_shift)
    {
        auto* header = reinterpret_cast<rxe_queue_buf*>(ring.data());
        const size_t entry_size = size_t{1} << entry_shift;
        for (size_t at = sizeof(*header); at + entry_size <= ring.size(); at += entry_size) {
            if (entry_size > sizeof(rxe_send_wqe))
                write_request(*reinterpret_cast<rxe_send_wqe*>(&ring[at]));
            else
                write_receive(*reinterpret_cast<rxe_recv_wqe*>(&ring[at]));
            if (rarely())
                ring[at + random_() % entry_size] = random_();
        }
        header->producer_index = random_();
        header->consumer_index = random_();
        header->index_mask = random_();
        header->log2_elem_size = random_();
    }

private:
    bool rarely() { return random_() % 12 == 0; }

    ibv_sge piece_of(const End Link::*end)
    {
        const Region& memory = ((rarely() ? victim_ : own_).*end).memory;
        ibv_sge sge = memory.sge(random_() % (memory.size() / 2) / 8 * 8, 8 + random_() % piece);
        if (rarely())
            sge.length = random_();
        if (rarely())
            sge.addr = ~uint64_t{0} << 47 | random_();
        return sge;
    }

    void write_sges(rxe_dma_info& dma, const End Link::*end)
    {
        const ibv_sge sge = piece_of(end);
        dma.length = rarely() ? random_() : sge.length;
        dma.num_sge = rarely() ? random_() % 300 : 1;
        // In C++, an empty struct in the kernel's header moves dma.sge from its place.
        std::memcpy(reinterpret_cast<uint8_t*>(&dma) + sges_offset, &sge, sizeof(sge));
    }

    void write_request(rxe_send_wqe& wqe)
    {
        const ibv_sge target = piece_of(&Link::b);
        wqe.wr.opcode = random_() % (rarely() ? 64 : IBV_WR_ATOMIC_FETCH_AND_ADD + 1);
        wqe.wr.send_flags = rarely() ? random_() : 0;
        wqe.wr.ex.invalidate_rkey = target.lkey;
        wqe.wr.wr.atomic = {target.addr, random_(), random_(), target.lkey, 0};
        if (wqe.wr.opcode < IBV_WR_ATOMIC_CMP_AND_SWP)
            wqe.wr.wr.rdma = {target.addr, target.lkey, 0};
        write_sges(wqe.dma, &Link::a);
    }

    void write_receive(rxe_recv_wqe& wqe) { write_sges(wqe.dma, &Link::b); }

    const Link& own_;
    const Link& victim_;
    std::mt19937 random_{test_seed()};
};

TEST_CASE("A process that scribbles on its rings harms only its own queue pairs", "[rings]")
{
    constexpr QpOptions options{.send_depth = 15, .receive_depth = 15, .sges = 2};
    Control h2 = control_of("h2");
    const auto failed = [&] { return value_of(h2.devices().at(0).counters, "qp_errors"); };
    const uint64_t failed_before = failed();
    const Unprivileged nobody;
    const Pair victim;
    const std::vector<uint8_t> victims_data(victim.a.memory.bytes().begin(),
                                            victim.a.memory.bytes().end());
    const std::vector<Ring> victims_rings = mapped_rings();
    const Pair own(options);
    std::vector<std::pair<Ring, uint32_t>> rings;
    for (const Ring ring : mapped_rings(victims_rings))
        rings.emplace_back(ring, reinterpret_cast<rxe_queue_buf*>(ring.data())->log2_elem_size);
    REQUIRE(rings.size() == 8);

    Scribbler scribbler(own, victim);
    for (int round = 0; round < 300; round++) {
        fill_anew(own.a.memory.bytes());
        for (int pass = 0; pass < 3; pass++) {
            for (const auto& [ring, entry_shift] : rings)
                scribbler.scribble(ring, entry_shift);
            REQUIRE(ring_doorbell(own.a.qp));
        }
        own.a.qp.move_to(IBV_QPS_RESET);
        own.b.qp.move_to(IBV_QPS_RESET);
        connect(own.a.qp, own.b.qp);
    }

    // Some of the requests did run, and some were stopped only by the other end.
    const Bytes reached = own.b.memory.bytes();
    CHECK(std::any_of(reached.begin(), reached.end(), std::identity()));
    CHECK(failed() > failed_before);
    expect_same(victim.a.memory.bytes(), victims_data);
    expect_untouched(victim.b.memory.bytes());
    expect_no_event(victim.first);
    expect_working(victim.a, victim.b);
}

TEST_CASE("The rings hold no kernel address", "[rings]")
{
    const Unprivileged nobody;
    const Pair pair;
    expect_working(pair.a, pair.b);
    pair.a.qp.post_receive(1, {});
    pair.a.qp.move_to(IBV_QPS_ERR);
    expect_flushed(pair.a.receive_cq, 1, 1);

    const std::vector<Ring> rings = mapped_rings();
    REQUIRE(rings.size() == 8);
    // A key is random, and a request holds it in the upper half of a word.
    const auto is_key = [&](uint64_t half) {
        return half == pair.a.memory.sge(0, 1).lkey || half == pair.b.memory.sge(0, 1).lkey;
    };
    std::vector<uint64_t> addresses;
    for (const Ring ring : rings) {
        const std::span words(reinterpret_cast<const uint64_t*>(ring.data()),
                              ring.size() / sizeof(uint64_t));
        std::copy_if(words.begin(), words.end(), std::back_inserter(addresses),
                     [&](uint64_t word) { return word >> 56 == 0xff && !is_key(word >> 32); });
    }
    CAPTURE(addresses);
    CHECK(addresses.empty());
}

TEST_CASE("A ring is charged to its process's control group", "[cgroup]")
{
    const Hosts hosts;
    const auto charged = [] { return number_in("/run/cgroup/test/memory.stat", "kernel"); };
    const int64_t before = charged();
    const CompletionQueue cq(hosts.first, 500'000);
    CHECK(charged() - before > static_cast<int64_t>(500'000 * sizeof(ib_uverbs_wc)));
}

} // namespace
} // namespace mrc::verbs
