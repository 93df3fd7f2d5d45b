// SPDX-License-Identifier: GPL-2.0
#include "transition.hpp"

#include "boundary.hpp"

#include <cstdint>

namespace mrc::ocp {
namespace {

constexpr std::uint8_t verbs_port = 1;

/// The verbs attributes that mean something here.
constexpr int meaningful = IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX | IBV_QP_AV |
                           IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_SQ_PSN |
                           IBV_QP_EN_SQD_ASYNC_NOTIFY;

/// Copies only what the mask names, since programs leave the rest uninitialised.
ibv_qp_attr copy_meaningful(const ibv_qp_attr& from, int mask)
{
    ibv_qp_attr attr{};
    attr.port_num = verbs_port;
    attr.qp_access_flags = IBV_ACCESS_REMOTE_WRITE;
    const auto copy = [&](int bit, auto member) {
        if (mask & bit)
            attr.*member = from.*member;
    };
    copy(IBV_QP_STATE, &ibv_qp_attr::qp_state);
    copy(IBV_QP_ACCESS_FLAGS, &ibv_qp_attr::qp_access_flags);
    copy(IBV_QP_PKEY_INDEX, &ibv_qp_attr::pkey_index);
    copy(IBV_QP_AV, &ibv_qp_attr::ah_attr);
    copy(IBV_QP_PATH_MTU, &ibv_qp_attr::path_mtu);
    copy(IBV_QP_DEST_QPN, &ibv_qp_attr::dest_qp_num);
    copy(IBV_QP_RQ_PSN, &ibv_qp_attr::rq_psn);
    copy(IBV_QP_SQ_PSN, &ibv_qp_attr::sq_psn);
    copy(IBV_QP_EN_SQD_ASYNC_NOTIFY, &ibv_qp_attr::en_sqd_async_notify);
    attr.ah_attr.port_num = verbs_port;
    return attr;
}

ibv_mtu active_mtu(ibv_context* context)
{
    ibv_port_attr port{};
    check(ibv_query_port(context, verbs_port, &port), "ibv_query_port");
    return port.active_mtu;
}

} // namespace

Transition rc_transition(ibv_context* context, ibv_qp_state from, const ibv_qp_attr& attr, int mask)
{
    require(!(mask & IBV_QP_CUR_STATE) || attr.cur_qp_state == from,
            "the queue pair is not in the state that was expected");
    const ibv_qp_state to = mask & IBV_QP_STATE ? attr.qp_state : from;
    mask &= to == IBV_QPS_RESET || to == IBV_QPS_ERR ? IBV_QP_STATE : meaningful;

    Transition rc{copy_meaningful(attr, mask), mask};
    if (from == IBV_QPS_RESET && to == IBV_QPS_INIT) {
        rc.mask |= IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS;
    } else if (from == IBV_QPS_INIT && to == IBV_QPS_RTR) {
        if (!(mask & IBV_QP_PATH_MTU))
            rc.attr.path_mtu = active_mtu(context);
        rc.mask |=
            IBV_QP_PATH_MTU | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
    } else if (from == IBV_QPS_RTR && to == IBV_QPS_RTS) {
        rc.mask |= IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                   IBV_QP_MAX_QP_RD_ATOMIC;
    }
    rc.attr.qp_state = to;
    return rc;
}

} // namespace mrc::ocp
