// SPDX-License-Identifier: GPL-2.0
// One end of a connection, made through libmrc.
#pragma once

#include "layer/region.hpp"

#include <mrc_ctl.h>

#include <vector>

namespace mrc::ocp {

struct Destroy {
    void operator()(mrc_context* context) const { mrc_destroy_context(context); }
    void operator()(mrc_comp_channel* channel) const { mrc_destroy_comp_channel(channel); }
    void operator()(mrc_cq* cq) const { mrc_destroy_cq(cq); }
    void operator()(mrc_qp* qp) const { mrc_destroy_qp(qp); }
};

template <typename Object>
using Handle = std::unique_ptr<Object, Destroy>;

template <typename Object>
Handle<Object> own(Object* object, const char* call)
{
    verbs::check(object ? 0 : -1, call);
    return Handle<Object>(object);
}

struct Terms {
    mrc_qp_attr attr{};
    int mask = 0;
    ibv_mtu mtu = IBV_MTU_4096;
    uint32_t rq_psn = 0;
    uint32_t sq_psn = 0;
};

struct Write {
    size_t offset = 0;
    size_t length = 0;
    verbs::Remote target;
    std::optional<uint32_t> immediate{};
};

struct Endpoint {
    static constexpr uint32_t depth = 512;

    /// `specification` is as for verbs::Device.
    explicit Endpoint(const std::string& specification, size_t memory_size = 1 << 20);

    [[nodiscard]] uint32_t number() const;
    [[nodiscard]] ibv_qp_state state() const;

    /// With only the state and the terms, as for RESET, INIT and ERR. Returns the status.
    [[nodiscard]] int move(ibv_qp_state to, Terms terms = {}) const;
    void connect(const ibv_gid& peer, uint32_t peer_number, const Terms& terms = {}) const;

    /// Receives and writes each get the next id, from 1.
    void receive(unsigned count);
    void write(const Write& write, bool signalled = true);

    [[nodiscard]] std::vector<ibv_wc> poll() const;
    /// Throws if they take more than half a minute.
    [[nodiscard]] std::vector<ibv_wc> await(size_t count) const;

    verbs::Device device;
    verbs::Region memory;
    Handle<mrc_context> context;
    Handle<mrc_comp_channel> channel;
    Handle<mrc_cq> cq;
    Handle<mrc_qp> qp;
    uint64_t last_id = 0;
};

} // namespace mrc::ocp
