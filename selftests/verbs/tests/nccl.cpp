// SPDX-License-Identifier: GPL-2.0
// The traffic of NCCL's InfiniBand transport. The receiver WRITEs clear-to-send records that the
// sender polls in memory; the sender answers with unsignalled WRITEs and one WRITE_WITH_IMM; the
// receiver then flushes with a READ on a queue pair connected to itself.
#include "fixture.hpp"

#include <cstring>
#include <random>

namespace mrc::verbs {
namespace {

struct ClearToSend {
    uint64_t address;
    uint32_t size;
    uint32_t key;
    uint32_t group_size; // records in this transfer
    uint32_t unused[9];
    uint64_t transfer; // counted from 1; the sender spins on it
};
static_assert(sizeof(ClearToSend) == 64);

constexpr size_t ring_slots = 256;
constexpr size_t most_in_group = 8;
constexpr size_t slot_size = most_in_group * sizeof(ClearToSend);
constexpr size_t pipeline = 8; // transfers under way, each with buffers of its own
constexpr size_t buffer_size = 12 * KiB;
constexpr size_t data_size = pipeline * most_in_group * buffer_size;
constexpr size_t adaptive_threshold = 8 * KiB;
constexpr uint64_t transfers = ring_slots + 44;
constexpr unsigned data_access = full_access | IBV_ACCESS_RELAXED_ORDERING;

constexpr QpOptions options_with(uint32_t receive_depth)
{
    return {.send_depth = 512,
            .receive_depth = receive_depth,
            .sges = 1,
            .first_psn = 0,
            .reads = 1,
            .timeout = 20};
}

size_t record_offset(uint64_t transfer, size_t member)
{
    return transfer % ring_slots * slot_size + member * sizeof(ClearToSend);
}

size_t buffer_offset(uint64_t transfer, size_t member)
{
    return (transfer % pipeline * most_in_group + member) * buffer_size;
}

uint64_t data_seed(uint64_t transfer, size_t member)
{
    return transfer * most_in_group + member;
}

ClearToSend record_at(const Region& ring, uint64_t transfer, size_t member)
{
    ClearToSend record{};
    std::memcpy(&record, ring.data() + record_offset(transfer, member), sizeof(record));
    return record;
}

bool take_success(const CompletionQueue& cq, uint64_t id)
{
    const auto completion = cq.poll();
    if (!completion)
        return false;
    REQUIRE(completion->status == IBV_WC_SUCCESS);
    REQUIRE(completion->wr_id == id);
    return true;
}

class Sender {
public:
    Sender(const Device& device, bool adaptive_routing)
        : end(device, options_with(0), ring_slots * slot_size),
          data_(device, data_size, data_access), adaptive_routing_(adaptive_routing)
    {
    }

    void step()
    {
        while (take_success(end.send_cq, completed + 1))
            completed++;
        while (posted_ < completed + pipeline && is_clear(posted_ + 1))
            send(++posted_);
    }

    End end; // its memory is the ring of records
    uint64_t completed = 0;

private:
    bool has_record(uint64_t transfer, size_t member) const
    {
        return end.memory.load(record_offset(transfer, member) + offsetof(ClearToSend, transfer)) ==
               transfer;
    }

    bool is_clear(uint64_t transfer) const
    {
        return has_record(transfer, 0) &&
               has_record(transfer, record_at(end.memory, transfer, 0).group_size - 1);
    }

    void send(uint64_t transfer) const
    {
        std::vector<Work> chain;
        ClearToSend record = record_at(end.memory, transfer, 0);
        for (size_t member = 0; member < record.group_size; member++) {
            record = record_at(end.memory, transfer, member);
            REQUIRE(record.transfer == transfer);
            const size_t offset = buffer_offset(transfer, member);
            fill(data_.bytes(offset, record.size), data_seed(transfer, member));
            chain.push_back(Work::write(transfer, {data_.sge(offset, record.size)},
                                        {record.address, record.key})
                                .unsignalled());
        }
        if (adaptive_routing_ && (record.group_size > 1 || record.size > adaptive_threshold))
            chain.push_back(Work::write(transfer, {}, Remote{}));
        chain.back().with_immediate(transfer).signalled(true);
        end.qp.post(chain);
    }

    Region data_;
    bool adaptive_routing_;
    uint64_t posted_ = 0;
};

class Receiver {
public:
    explicit Receiver(const Device& device)
        : end(device, options_with(256), ring_slots * slot_size), flusher_(device, options_with(0)),
          data_(device, data_size, data_access)
    {
        flusher_.qp.connect(flusher_.qp.address());
    }

    void step(Remote senders_ring)
    {
        while (const auto completion = end.receive_cq.poll())
            consume(++completed, *completion);
        while (const auto completion = end.send_cq.poll())
            REQUIRE(completion->status == IBV_WC_SUCCESS);
        while (offered_ < std::min(transfers, completed + pipeline))
            offer(++offered_, senders_ring);
    }

    End end; // its memory is the source of the records
    uint64_t completed = 0;

private:
    void offer(uint64_t transfer, Remote senders_ring)
    {
        const uint32_t group_size = random_() % 2 == 0 ? 1 : 1 + random_() % most_in_group;
        for (size_t member = 0; member < group_size; member++) {
            const Remote buffer = data_.remote(buffer_offset(transfer, member));
            const auto size = static_cast<uint32_t>(1 + random_() % buffer_size);
            const ClearToSend record{buffer.address, size, buffer.key, group_size, {}, transfer};
            std::memcpy(end.memory.data() + record_offset(transfer, member), &record,
                        sizeof(record));
        }
        const size_t offset = record_offset(transfer, 0);
        end.qp.post_receive(transfer, {});
        end.qp.post(Work::write(transfer,
                                {end.memory.sge(offset, group_size * sizeof(ClearToSend))},
                                {senders_ring.address + offset, senders_ring.key})
                        .signalled(transfer % ring_slots == 0));
    }

    void consume(uint64_t transfer, const ibv_wc& completion) const
    {
        CAPTURE(transfer);
        REQUIRE(completion.status == IBV_WC_SUCCESS);
        REQUIRE(completion.wr_id == transfer);
        REQUIRE(immediate_of(completion) == transfer);
        for (size_t member = 0; member < record_at(end.memory, transfer, 0).group_size; member++) {
            std::vector<uint8_t> wanted(record_at(end.memory, transfer, member).size);
            fill(wanted, data_seed(transfer, member));
            expect_same(data_.bytes(buffer_offset(transfer, member), wanted.size()), wanted);
        }
        flush(transfer);
    }

    void flush(uint64_t transfer) const
    {
        const size_t offset = buffer_offset(transfer, 0);
        flusher_.qp.post(Work::read(transfer, {flusher_.memory.sge(0, 1)}, data_.remote(offset)));
        expect_completion(flusher_.send_cq, transfer);
        expect_same(flusher_.memory.bytes(0, 1), data_.bytes(offset, 1));
    }

    End flusher_;
    Region data_;
    std::mt19937 random_{test_seed()};
    uint64_t offered_ = 0;
};

TEST_CASE("NCCL's pattern", "[nccl]")
{
    const bool adaptive_routing = GENERATE(false, true);
    CAPTURE(adaptive_routing);
    const Hosts hosts;
    Sender sender(hosts.first, adaptive_routing);
    Receiver receiver(hosts.second);
    connect(sender.end.qp, receiver.end.qp);

    for (uint64_t transfer = 1; transfer <= transfers; transfer++) {
        expect_eventually([&] {
            receiver.step(sender.end.memory.remote());
            sender.step();
            return receiver.completed >= transfer && sender.completed >= transfer;
        });
    }
}

} // namespace
} // namespace mrc::verbs
