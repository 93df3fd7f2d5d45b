// SPDX-License-Identifier: GPL-2.0
// A memory window, and a region that the peer can reach only through it.
#pragma once

#include "fixture.hpp"

namespace mrc::verbs {

struct Window {
    Window(const End& owner, ibv_mw_type type, size_t size = 64 * KiB)
        : owner(owner), region(owner.device, size, IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND),
          handle(own(ibv_alloc_mw(owner.device.pd(), type), "ibv_alloc_mw")), key(handle->rkey)
    {
    }

    ibv_mw_bind_info range(size_t offset, size_t length,
                           unsigned access = full_access & ~IBV_ACCESS_LOCAL_WRITE) const
    {
        return {region.mr(), region.remote(offset).address, length, access};
    }

    Remote remote(size_t offset) const { return {region.remote(offset).address, key}; }

    // Under a new key, through the owner's queue pair; waits for the completion.
    void bind(const ibv_mw_bind_info& to, Caller caller = {})
    {
        constexpr uint64_t id = 800;
        if (handle->type == IBV_MW_TYPE_1) {
            ibv_mw_bind request{id, IBV_SEND_SIGNALED, to};
            check(ibv_bind_mw(owner.qp.get(), handle.get(), &request), "ibv_bind_mw");
            key = handle->rkey;
        } else {
            key = ibv_inc_rkey(key);
            owner.qp.post(Work::bind(id, handle.get(), key, to));
        }
        expect_success(owner.send_cq, id, IBV_WC_BIND_MW, caller);
    }

    const End& owner;
    Region region;
    Handle<ibv_mw> handle;
    uint32_t key;
};

} // namespace mrc::verbs
