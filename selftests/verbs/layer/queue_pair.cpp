// SPDX-License-Identifier: GPL-2.0
#include "queue_pair.hpp"

#include <algorithm>

namespace mrc::verbs {

QueuePair::QueuePair(const Device& device, ibv_cq* send_cq, ibv_cq* receive_cq,
                     const QpOptions& options)
    : device_(&device), options_(options)
{
    ibv_qp_init_attr_ex wanted{};
    wanted.qp_type = options.type;
    wanted.send_cq = send_cq;
    wanted.recv_cq = receive_cq;
    wanted.srq = options.srq;
    wanted.cap = {options.send_depth, options.receive_depth, options.sges, options.sges,
                  options.inline_bytes};
    wanted.sq_sig_all = options.signal_all ? 1 : 0;
    wanted.pd = device.pd();
    wanted.comp_mask = IBV_QP_INIT_ATTR_PD;
    if (options.extended_operations != 0) {
        wanted.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
        wanted.send_ops_flags = options.extended_operations;
    }
    qp_ = own(ibv_create_qp_ex(device.context(), &wanted), "ibv_create_qp");
    granted_ = wanted.cap;
}

QpAddress QueuePair::address() const
{
    return {device_->gid(), number(), device_->port().active_mtu};
}

ibv_qp_attr QueuePair::query() const
{
    constexpr int everything = (IBV_QP_DEST_QPN << 1) - 1;
    ibv_qp_attr attributes{};
    ibv_qp_init_attr initial{};
    check(ibv_query_qp(get(), &attributes, everything, &initial), "ibv_query_qp");
    return attributes;
}

void QueuePair::to_init() const
{
    ibv_qp_attr attributes{};
    attributes.qp_state = IBV_QPS_INIT;
    attributes.port_num = port_number;
    attributes.qkey = options_.qkey;
    attributes.qp_access_flags = options_.access;
    modify(attributes, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
                           (options_.type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS));
}

void QueuePair::to_rtr(const QpAddress& peer) const
{
    ibv_qp_attr attributes{};
    attributes.qp_state = IBV_QPS_RTR;
    int mask = IBV_QP_STATE;
    if (options_.type != IBV_QPT_UD) {
        attributes.ah_attr = device_->address_of(peer.gid);
        attributes.path_mtu = options_.mtu.value_or(std::min(peer.mtu, address().mtu));
        attributes.dest_qp_num = peer.number;
        attributes.rq_psn = options_.first_psn;
        mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
    }
    if (options_.type == IBV_QPT_RC) {
        attributes.max_dest_rd_atomic = options_.reads;
        attributes.min_rnr_timer = options_.rnr_timer;
        mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    }
    modify(attributes, mask);
}

void QueuePair::to_rts() const
{
    ibv_qp_attr attributes{};
    attributes.qp_state = IBV_QPS_RTS;
    attributes.sq_psn = options_.first_psn;
    int mask = IBV_QP_STATE | IBV_QP_SQ_PSN;
    if (options_.type == IBV_QPT_RC) {
        attributes.timeout = options_.timeout;
        attributes.retry_cnt = options_.retries;
        attributes.rnr_retry = options_.rnr_retries;
        attributes.max_rd_atomic = options_.reads;
        mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
    }
    modify(attributes, mask);
}

void QueuePair::connect(const QpAddress& peer) const
{
    to_init();
    to_rtr(peer);
    to_rts();
}

void QueuePair::move_to(ibv_qp_state state) const
{
    ibv_qp_attr attributes{};
    attributes.qp_state = state;
    modify(attributes, IBV_QP_STATE);
}

void QueuePair::modify(ibv_qp_attr attributes, int mask) const
{
    check(ibv_modify_qp(get(), &attributes, mask), "ibv_modify_qp");
}

void QueuePair::post(const Work& work) const
{
    ibv_send_wr request = work.request();
    ibv_send_wr* refused = nullptr;
    check(ibv_post_send(get(), &request, &refused), "ibv_post_send");
}

void QueuePair::post(const std::vector<Work>& chain) const
{
    std::vector<ibv_send_wr> requests(chain.size());
    for (size_t i = 0; i < chain.size(); i++) {
        requests[i] = chain[i].request();
        requests[i].next = i + 1 < chain.size() ? &requests[i + 1] : nullptr;
    }
    ibv_send_wr* refused = nullptr;
    check(ibv_post_send(get(), requests.data(), &refused), "ibv_post_send");
}

void QueuePair::post_receive(uint64_t id, Sges into) const
{
    ibv_recv_wr request{id, nullptr, into.data(), static_cast<int>(into.size())};
    ibv_recv_wr* refused = nullptr;
    check(ibv_post_recv(get(), &request, &refused), "ibv_post_recv");
}

void connect(const QueuePair& one, const QueuePair& other)
{
    one.connect(other.address());
    other.connect(one.address());
}

} // namespace mrc::verbs
