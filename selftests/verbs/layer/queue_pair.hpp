// SPDX-License-Identifier: GPL-2.0
// A queue pair of any type, and its way through the states.
#pragma once

#include "completion_queue.hpp"
#include "work.hpp"

namespace mrc::verbs {

constexpr uint8_t rnr_retry_forever = 7;

struct QpOptions {
    ibv_qp_type type = IBV_QPT_RC;
    uint32_t send_depth = 128;
    uint32_t receive_depth = 128;
    uint32_t sges = 4;
    uint32_t inline_bytes = 0;
    bool signal_all = false;
    ibv_srq* srq = nullptr;
    uint64_t extended_operations = 0; // IBV_QP_EX_WITH_*, for the ibv_wr_* calls

    unsigned access = full_access;
    uint32_t qkey = 0x11223344;
    std::optional<ibv_mtu> mtu = std::nullopt; // default: the smaller of the two ports'
    uint32_t first_psn = 0x123456;             // in both directions
    uint8_t reads = 16;                        // in flight, each way
    uint8_t timeout = 19;                      // 4.096 us x 2^19 = 2.1 s
    uint8_t retries = 7;
    uint8_t rnr_retries = rnr_retry_forever;
    uint8_t rnr_timer = 14; // 1.28 ms
};

// What one end must know of the other.
struct QpAddress {
    ibv_gid gid;
    uint32_t number;
    ibv_mtu mtu;
};

class QueuePair {
public:
    // Starts in RESET.
    QueuePair(const Device& device, ibv_cq* send_cq, ibv_cq* receive_cq, const QpOptions& options);

    ibv_qp* get() const { return qp_.get(); }
    uint32_t number() const { return qp_->qp_num; }
    QpAddress address() const;
    const ibv_qp_cap& granted() const { return granted_; }
    ibv_qp_attr query() const;
    ibv_qp_state state() const { return query().qp_state; }

    // Later moves between states use the changed values.
    QpOptions& options() { return options_; }

    void to_init() const;
    void to_rtr(const QpAddress& peer) const; // UD ignores the peer
    void to_rts() const;
    void connect(const QpAddress& peer) const; // all three
    void move_to(ibv_qp_state state) const;    // for moves that need no attribute
    void modify(ibv_qp_attr attributes, int mask) const;

    void post(const Work& work) const;
    void post(const std::vector<Work>& chain) const; // in one call
    void post_receive(uint64_t id, Sges into) const;

private:
    const Device* device_;
    QpOptions options_;
    ibv_qp_cap granted_{};
    Handle<ibv_qp> qp_;
};

void connect(const QueuePair& one, const QueuePair& other);

} // namespace mrc::verbs
