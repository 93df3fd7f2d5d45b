// SPDX-License-Identifier: GPL-2.0
#include "terms.hpp"

#include "boundary.hpp"

#include <mrc_ioctl.h>

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/ioctl.h>

#include <array>
#include <cstring>

namespace mrc::ocp {
namespace {

constexpr std::uint8_t verbs_port = 1;

/// The verbs attributes that mean something here.
constexpr int meaningful = IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX | IBV_QP_AV |
                           IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_SQ_PSN |
                           IBV_QP_EN_SQD_ASYNC_NOTIFY;

mrc_terms encode(const mrc_qp_attr& attr, int mask)
{
    const auto flag = [](auto set, std::uint32_t bit) { return set != 0 ? bit : 0; };
    return {
        .ev_profile = attr.profile.ev_profile_id,
        .cc_profile = attr.profile.cc_profile_id,
        .flags = flag(mask & MRC_QP_EV_PROFILE_ID, MRC_TERMS_EV_PROFILE) |
                 flag(mask & MRC_QP_CC_PROFILE_ID, MRC_TERMS_CC_PROFILE) |
                 flag(attr.cap & MRC_QP_CAP_DYNAMIC_MPR, MRC_TERMS_DYNAMIC_MPR) |
                 flag(attr.cap & MRC_QP_CAP_SVC_TIME_DEST_UNSUPPORTED, MRC_TERMS_NO_SERVICE_TIME),
        .own_immediates = attr.wimm.max_wimm_dest,
        .own_mpr = attr.mpr.mpr_dest,
        .peer_mpr = attr.mpr.mpr,
        .peer_immediates = attr.wimm.max_wimm,
        .timeout = attr.timeout,
        .linear_retries = attr.retry.linear_cnt,
        .doubling_retries = attr.retry.exp_cnt,
        .reserved = {},
    };
}

ib_uverbs_attr argument(mrc_ioctl_id id, std::uint16_t size, std::uint64_t data)
{
    ib_uverbs_attr attr{};
    attr.attr_id = static_cast<std::uint16_t>(id);
    attr.len = size;
    attr.flags = UVERBS_ATTR_F_MANDATORY;
    attr.data = data;
    return attr;
}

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

mrc_qp_attr default_terms()
{
    mrc_qp_attr terms{};
    terms.mpr = {.mpr = 8, .mpr_dest = MRC_TERMS_MAX_MPR};
    terms.wimm = {.max_wimm = 32, .max_wimm_dest = MRC_TERMS_MAX_IMMEDIATES};
    terms.timeout = 16;
    terms.retry = {.linear_cnt = 7, .exp_cnt = 7};
    return terms;
}

mrc_qp_attr merge_terms(mrc_qp_attr terms, const mrc_qp_attr* from, int mask)
{
    if (mask == 0)
        return terms;
    check_mask(mask, MRC_QP_CAP);
    const mrc_qp_attr& attr = given(from);
    const auto copy = [&](int bit, auto& term, const auto& value) {
        if (mask & bit)
            term = value;
    };
    copy(MRC_QP_MAX_WIMM, terms.wimm.max_wimm, attr.wimm.max_wimm);
    copy(MRC_QP_MAX_WIMM_DEST, terms.wimm.max_wimm_dest, attr.wimm.max_wimm_dest);
    copy(MRC_QP_MPR, terms.mpr.mpr, attr.mpr.mpr);
    copy(MRC_QP_MPR_DEST, terms.mpr.mpr_dest, attr.mpr.mpr_dest);
    copy(MRC_QP_TIMEOUT, terms.timeout, attr.timeout);
    copy(MRC_QP_EV_PROFILE_ID, terms.profile.ev_profile_id, attr.profile.ev_profile_id);
    copy(MRC_QP_CC_PROFILE_ID, terms.profile.cc_profile_id, attr.profile.cc_profile_id);
    copy(MRC_QP_HINT, terms.qp_hint, attr.qp_hint);
    copy(MRC_QP_RETRY_CNT, terms.retry, attr.retry);
    copy(MRC_QP_CAP, terms.cap, attr.cap);
    require(terms.cap < 2 * MRC_QP_CAP_SVC_TIME_DEST_UNSUPPORTED, "cap has an unknown bit");
    return terms;
}

void send_terms(const ibv_qp& qp, const mrc_qp_attr& terms, int mask)
{
    const mrc_terms encoded = encode(terms, mask);
    const std::array arguments{
        argument(MRC_IOCTL_ATTR_QP, 0, qp.handle),
        argument(MRC_IOCTL_ATTR_TERMS, sizeof(encoded), reinterpret_cast<std::uintptr_t>(&encoded)),
    };
    ib_uverbs_ioctl_hdr header{};
    header.length = sizeof(header) + sizeof(arguments);
    header.object_id = UVERBS_OBJECT_QP;
    header.method_id = MRC_IOCTL_SET_TERMS;
    header.num_attrs = arguments.size();
    header.driver_id = RDMA_DRIVER_RXE;

    alignas(ib_uverbs_ioctl_hdr) std::array<char, sizeof(header) + sizeof(arguments)> command{};
    std::memcpy(command.data(), &header, sizeof(header));
    std::memcpy(command.data() + sizeof(header), arguments.data(), sizeof(arguments));
    if (ioctl(qp.context->cmd_fd, RDMA_VERBS_IOCTL, command.data()) == 0)
        return;
    require(errno != EINVAL, "an MRC attribute is out of range, comes too late for the queue "
                             "pair's state, or names a profile that is not online");
    check(-1, "setting a queue pair's MRC attributes");
}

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
