// SPDX-License-Identifier: GPL-2.0
#include "flow.hpp"

#include <algorithm>
#include <cstring>

namespace mrc::verbs {
namespace {

constexpr size_t messages_in_flow = 200;
constexpr size_t counter_offset = 0; // the word in the responder's memory that atomics add to

std::vector<Message> plan(std::mt19937& random, Kind last_kind, const Device& target)
{
    // rxe cannot repeat a READ that is empty, or that an empty WRITE has followed.
    const size_t least = target.name().starts_with("rxe") ? 1 : 0;
    std::vector<Message> messages;
    size_t offset = sizeof(uint64_t);
    for (size_t i = 0; i < messages_in_flow; i++) {
        const auto kind = static_cast<Kind>(random() % (static_cast<size_t>(last_kind) + 1));
        const size_t size_limit = size_t{1} << (random() % 17);
        size_t size = std::max(random() % size_limit, least);
        offset += random() % 32;
        if (kind >= Kind::fetch_add) {
            size = sizeof(uint64_t);
            offset = (offset + size - 1) / size * size;
        }
        const bool signalled = random() % 4 == 0 || i % 16 == 0 || i + 1 == messages_in_flow;
        messages.push_back({kind, offset, size, signalled});
        offset += size;
    }
    return messages;
}

} // namespace

Flow::Flow(const End& from, const End& to, uint32_t seed, Kind last_kind, unsigned target_access)
    : from_(from), to_(to), random_(seed), messages_(plan(random_, last_kind, to.device)),
      source_(from.device, messages_.back().offset + messages_.back().size + 1),
      target_(to.device, source_.size(), target_access), final_target_(source_.size())
{
    uint64_t additions = 0;
    for (const Message& message : messages_) {
        if (message.is_atomic()) {
            additions++;
            continue;
        }
        const Region& origin = message.is_outbound() ? source_ : target_;
        fill(origin.bytes(message.offset, message.size), random_());
        std::memcpy(&final_target_[message.offset], origin.data() + message.offset, message.size);
    }
    std::memcpy(&final_target_[counter_offset], &additions, sizeof(additions));
    skip_messages_without_receive(next_receive_);
    skip_messages_without_receive(received_);
}

void Flow::skip_messages_without_receive(size_t& index) const
{
    while (index < messages_.size() && !messages_[index].takes_receive())
        index++;
}

Sges Flow::split(const Region& region, const Message& message)
{
    Sges sges;
    size_t done = 0;
    for (size_t cuts = random_() % flow_options.sges; cuts > 0; cuts--) {
        const size_t length = random_() % (message.size - done + 1);
        sges.push_back(region.sge(message.offset + done, length));
        done += length;
    }
    sges.push_back(region.sge(message.offset + done, message.size - done));
    return sges;
}

Work Flow::work_for(size_t index)
{
    const Message& message = messages_[index];
    if (message.is_atomic()) {
        const ibv_sge result = source_.sge(message.offset, message.size);
        const Remote word = target_.remote(counter_offset);
        const uint64_t before = additions_posted_++;
        return message.kind == Kind::fetch_add
                   ? Work::fetch_add(index, result, word, 1)
                   : Work::compare_swap(index, result, word, before, before + 1);
    }
    if (message.kind == Kind::read)
        return Work::read(index, split(source_, message), target_.remote(message.offset));

    Work work = message.is_send()
                    ? Work::send(index, split(source_, message))
                    : Work::write(index, split(source_, message), target_.remote(message.offset));
    if (message.has_immediate())
        work.with_immediate(index);
    if (message.size <= most_inline && random_() % 2 == 0)
        work.with_flags(IBV_SEND_INLINE);
    return work;
}

void Flow::post_requests()
{
    const size_t limit = std::min(
        {messages_.size(), completed_ + flow_options.send_depth, posted_ + 1 + random_() % 12});
    std::vector<Work> chain;
    for (; posted_ < limit; posted_++)
        chain.push_back(work_for(posted_).signalled(messages_[posted_].signalled));
    if (!chain.empty())
        from_.qp.post(chain);
}

// There are fewer receives than requests in flight, so RNR is part of the traffic.
void Flow::post_receives()
{
    while (next_receive_ < messages_.size() && receives_waiting_ < flow_options.receive_depth) {
        const Message& message = messages_[next_receive_];
        to_.qp.post_receive(next_receive_++, message.is_send() ? split(target_, message) : Sges{});
        receives_waiting_++;
        skip_messages_without_receive(next_receive_);
    }
}

void Flow::expect_in(const Region& region, const Message& message) const
{
    CAPTURE(message.kind, message.offset);
    expect_same(region.bytes(message.offset, message.size),
                Bytes(final_target_).subspan(message.offset, message.size));
}

void Flow::on_request_done(const ibv_wc& completion)
{
    CAPTURE(completion.wr_id, ibv_wc_status_str(completion.status));
    REQUIRE(completion.status == IBV_WC_SUCCESS);
    for (bool covered = false; !covered;) {
        REQUIRE(completed_ < posted_);
        const Message& message = messages_[completed_++];
        covered = message.signalled;
        if (message.is_atomic())
            REQUIRE(source_.load(message.offset) == additions_done_++);
        else
            expect_in(message.is_outbound() ? target_ : source_, message);
        // The buffer is ours again. If it were still sent from, the target would show it.
        std::memset(source_.data() + message.offset, 0, message.size);
    }
    REQUIRE(completion.wr_id == completed_ - 1);
}

void Flow::on_receive(const ibv_wc& completion)
{
    CAPTURE(ibv_wc_status_str(completion.status));
    REQUIRE(completion.status == IBV_WC_SUCCESS);
    REQUIRE(completion.wr_id == received_);
    const Message& message = messages_.at(received_);
    REQUIRE(completion.opcode == (message.is_send() ? IBV_WC_RECV : IBV_WC_RECV_RDMA_WITH_IMM));
    REQUIRE(completion.byte_len == message.size);
    REQUIRE(immediate_of(completion) ==
            (message.has_immediate() ? std::optional<uint32_t>(received_) : std::nullopt));
    for (; seen_by_receiver_ <= received_; seen_by_receiver_++)
        expect_in(target_, messages_[seen_by_receiver_]);
    receives_waiting_--;
    skip_messages_without_receive(++received_);
}

void Flow::step()
{
    post_requests();
    while (const auto completion = to_.receive_cq.poll())
        on_receive(*completion);
    while (const auto completion = from_.send_cq.poll())
        on_request_done(*completion);
    post_receives();
}

} // namespace mrc::verbs
