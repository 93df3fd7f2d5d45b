// SPDX-License-Identifier: GPL-2.0
#include "terms.hpp"

#include "boundary.hpp"

#include <mrc_ioctl.h>

#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <sys/ioctl.h>

#include <array>
#include <cstdint>
#include <cstring>

namespace mrc::ocp {
namespace {

mrc_terms encode(const mrc_qp_attr& attr, int mask)
{
    const auto flag = [](auto set, std::uint32_t bit) { return set != 0 ? bit : 0; };
    return {
        .ev_profile = attr.profile.ev_profile_id,
        .cc_profile = attr.profile.cc_profile_id,
        .flags =
            flag(mask & MRC_QP_EV_PROFILE_ID, MRC_TERMS_EV_PROFILE) |
            flag(mask & MRC_QP_CC_PROFILE_ID, MRC_TERMS_CC_PROFILE) |
            flag(attr.cap & MRC_QP_CAP_DYNAMIC_MPR, MRC_TERMS_DYNAMIC_MPR) |
            flag(attr.cap & MRC_QP_CAP_SVC_TIME_DEST_UNSUPPORTED, MRC_TERMS_NO_SERVICE_TIME) |
            flag(attr.vendor_cfg[0] & MRC_VENDOR_QP_NO_FLOW_CONTROL, MRC_TERMS_NO_FLOW_CONTROL),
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

} // namespace

mrc_qp_attr default_terms()
{
    mrc_qp_attr terms{};
    // 512 packets, which is what NVIDIA's NCCL plugin takes by default.
    terms.mpr = {.mpr = 4, .mpr_dest = MRC_TERMS_MAX_MPR};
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
    copy(MRC_QP_VENDOR_CFG, terms.vendor_cfg[0], attr.vendor_cfg[0]);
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

} // namespace mrc::ocp
