// SPDX-License-Identifier: GPL-2.0
// Seeded random traffic on a connection. Every message has its own place in memory, and each
// completion must vouch for all the messages before it.
#pragma once

#include "fixture.hpp"

#include <random>

namespace mrc::verbs {

enum class Kind { write, write_immediate, send, send_immediate, read, fetch_add, compare_swap };

constexpr size_t most_inline = 128;
constexpr QpOptions flow_options{.send_depth = 48, .receive_depth = 8, .inline_bytes = most_inline};

struct Message {
    Kind kind;
    size_t offset; // the same at both ends
    size_t size;
    bool signalled;

    bool is_send() const { return kind == Kind::send || kind == Kind::send_immediate; }
    bool has_immediate() const
    {
        return kind == Kind::write_immediate || kind == Kind::send_immediate;
    }
    bool takes_receive() const { return is_send() || has_immediate(); }
    bool is_atomic() const { return kind == Kind::fetch_add || kind == Kind::compare_swap; }
    bool is_outbound() const { return kind != Kind::read && !is_atomic(); }
};

// One direction of a connection. A request's id is its message's index, at both ends.
class Flow {
public:
    Flow(const End& from, const End& to, uint32_t seed, Kind last_kind, unsigned target_access);

    void step();
    bool done() const { return completed_ == messages_.size() && received_ == messages_.size(); }
    size_t progress() const { return completed_ + received_; }
    void expect_final_memory() const { expect_same(target_.bytes(), final_target_); }

private:
    Sges split(const Region& region, const Message& message);
    Work work_for(size_t index);
    void post_requests();
    void post_receives();
    void on_request_done(const ibv_wc& completion);
    void on_receive(const ibv_wc& completion);
    void skip_messages_without_receive(size_t& index) const;
    void expect_in(const Region& region, const Message& message) const;

    const End& from_;
    const End& to_;
    std::mt19937 random_;
    std::vector<Message> messages_;
    Region source_;
    Region target_;
    std::vector<uint8_t> final_target_;
    size_t posted_ = 0;
    size_t completed_ = 0;
    size_t next_receive_ = 0; // the message for which a receive is posted next
    size_t received_ = 0;     // the message whose receive completes next
    size_t seen_by_receiver_ = 0;
    size_t receives_waiting_ = 0;
    uint64_t additions_posted_ = 0;
    uint64_t additions_done_ = 0;
};

} // namespace mrc::verbs
