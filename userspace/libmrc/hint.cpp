// SPDX-License-Identifier: GPL-2.0
#include "hint.hpp"

#include "boundary.hpp"

#include <algorithm>

using namespace mrc::ocp;

namespace {

mrc_qp_hint_attr merge(mrc_qp_hint_attr attr, const mrc_qp_hint_attr& from, int mask)
{
    check_mask(mask, MRC_QP_HINT_NUM_REMOTE_RECV_PEERS);
    if (mask & MRC_QP_HINT_NUM_QPS_PER_PEER)
        attr.num_qps_per_peer = from.num_qps_per_peer;
    if (mask & MRC_QP_HINT_NUM_SEND_PEERS)
        attr.num_send_peers = from.num_send_peers;
    if (mask & MRC_QP_HINT_NUM_REMOTE_RECV_PEERS)
        attr.num_remote_recv_peers = from.num_remote_recv_peers;
    if (mask & MRC_QP_HINT_VENDOR_CFG)
        std::copy_n(from.vendor_cfg, MRC_MAX_VENDOR_CFG_SIZE, attr.vendor_cfg);
    return attr;
}

mrc_qp_hint_attr checked(const mrc_qp_hint_attr& attr)
{
    require(std::min({attr.num_qps_per_peer, attr.num_send_peers, attr.num_remote_recv_peers}) >= 0,
            "a hint's count is negative");
    return attr;
}

} // namespace

mrc_qp_hint* mrc_create_qp_hint(mrc_context* context, mrc_qp_hint_init_attr* init_attr)
{
    return or_null([&] {
        require(context != nullptr, "the context is null");
        const mrc_qp_hint_attr attr = checked(given(init_attr).attr);
        return new mrc_qp_hint{attr};
    });
}

int mrc_query_qp_hint(mrc_qp_hint* hint, mrc_qp_hint_attr* attr, int mask)
{
    return status([&] {
        check_mask(mask, MRC_QP_HINT_NUM_REMOTE_RECV_PEERS);
        given(attr) = given(hint).attr;
    });
}

int mrc_modify_qp_hint(mrc_qp_hint* hint, mrc_qp_hint_attr* attr, int mask)
{
    return status([&] {
        mrc_qp_hint_attr& own = given(hint).attr;
        own = checked(merge(own, given(attr), mask));
    });
}

int mrc_destroy_qp_hint(mrc_qp_hint* hint)
{
    return status([&] {
        if (given(hint).users != 0)
            throw mrc::Error(EBUSY, "a queue pair has the hint");
        delete hint;
    });
}
