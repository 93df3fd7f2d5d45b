// SPDX-License-Identifier: GPL-2.0
#include "endpoint.hpp"

#include <arpa/inet.h>

namespace mrc::ocp {

using verbs::check;

Endpoint::Endpoint(const std::string& specification, size_t memory_size)
    : device(specification), memory(device, memory_size),
      context(own(mrc_create_context(device.context(), nullptr), "mrc_create_context"))
{
    mrc_comp_channel* made = nullptr;
    check(mrc_create_comp_channel(context.get(), &made), "mrc_create_comp_channel");
    channel.reset(made);
    cq = own(mrc_create_cq(context.get(), 2 * depth, this, made, 0), "mrc_create_cq");
    mrc_qp_init_attr init{.qp_context = this,
                          .send_cq = cq.get(),
                          .recv_cq = cq.get(),
                          .cap = {depth, depth, 1, 0, 64},
                          .pd = device.pd()};
    qp = own(mrc_create_qp(context.get(), &init), "mrc_create_qp");
}

uint32_t Endpoint::number() const
{
    uint32_t qpn = 0;
    check(mrc_get_qpn(qp.get(), &qpn), "mrc_get_qpn");
    return qpn;
}

ibv_qp_state Endpoint::state() const
{
    ibv_qp_attr attr{};
    check(mrc_query_qp(qp.get(), &attr, IBV_QP_STATE, nullptr, 0, nullptr), "mrc_query_qp");
    return attr.qp_state;
}

int Endpoint::move(ibv_qp_state to, Terms terms) const
{
    ibv_qp_attr attr{.qp_state = to};
    return mrc_modify_qp(qp.get(), &attr, IBV_QP_STATE, &terms.attr, terms.mask);
}

void Endpoint::connect(const ibv_gid& peer, uint32_t peer_number, const Terms& terms) const
{
    check(move(IBV_QPS_INIT, terms), "moving to INIT");
    ibv_qp_attr attr{.qp_state = IBV_QPS_RTR,
                     .path_mtu = terms.mtu,
                     .rq_psn = terms.rq_psn,
                     .sq_psn = terms.sq_psn,
                     .dest_qp_num = peer_number,
                     .ah_attr = device.address_of(peer)};
    const int mask = IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
    check(mrc_modify_qp(qp.get(), &attr, mask, nullptr, 0), "moving to RTR");
    attr.qp_state = IBV_QPS_RTS;
    check(mrc_modify_qp(qp.get(), &attr, IBV_QP_STATE | IBV_QP_SQ_PSN, nullptr, 0),
          "moving to RTS");
}

void Endpoint::receive(unsigned count)
{
    for (ibv_recv_wr* refused = nullptr; count > 0; --count) {
        ibv_recv_wr request{.wr_id = ++last_id};
        check(mrc_post_recv(qp.get(), &request, &refused), "mrc_post_recv");
    }
}

void Endpoint::write(const Write& write, bool signalled)
{
    ibv_sge source = memory.sge(write.offset, write.length);
    ibv_send_wr request{.wr_id = ++last_id,
                        .sg_list = &source,
                        .num_sge = write.length > 0,
                        .opcode = write.immediate ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE,
                        .send_flags = signalled ? unsigned{IBV_SEND_SIGNALED} : 0};
    request.imm_data = htonl(write.immediate.value_or(0));
    request.wr.rdma = {write.target.address, write.target.key};
    ibv_send_wr* refused = nullptr;
    check(mrc_post_send(qp.get(), &request, &refused), "mrc_post_send");
}

std::vector<ibv_wc> Endpoint::poll() const
{
    std::vector<ibv_wc> completions(2 * depth);
    const int count = mrc_poll_cq(cq.get(), 2 * depth, completions.data());
    check(std::min(count, 0), "mrc_poll_cq");
    completions.resize(count);
    return completions;
}

std::vector<ibv_wc> Endpoint::await(size_t count) const
{
    int fd = -1;
    check(mrc_get_comp_channel_fd(channel.get(), &fd), "mrc_get_comp_channel_fd");
    std::vector<ibv_wc> completions;
    for (;;) {
        check(mrc_req_notify_cq(cq.get(), 0), "mrc_req_notify_cq");
        for (const ibv_wc& completion : poll())
            completions.push_back(completion);
        if (completions.size() >= count)
            return completions;
        if (!verbs::wait_readable(fd, std::chrono::seconds(30)))
            throw std::runtime_error("no completion came");
        mrc_cq* woken = nullptr;
        void* owner = nullptr;
        check(mrc_get_cq_event(channel.get(), &woken, &owner), "mrc_get_cq_event");
        mrc_ack_cq_events(woken, 1);
        if (woken != cq.get() || owner != this)
            throw std::runtime_error("the event is for another queue");
    }
}

} // namespace mrc::ocp
