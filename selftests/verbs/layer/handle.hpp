// SPDX-License-Identifier: GPL-2.0
// Ownership of libibverbs objects, and its two ways of reporting failure as exceptions.
#pragma once

#include <infiniband/verbs.h>

#include <cerrno>
#include <chrono>
#include <memory>
#include <string>
#include <system_error>

namespace mrc::verbs {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

struct Destroy {
    void operator()(ibv_context* context) const { ibv_close_device(context); }
    void operator()(ibv_pd* pd) const { ibv_dealloc_pd(pd); }
    void operator()(ibv_mr* mr) const { ibv_dereg_mr(mr); }
    void operator()(ibv_mw* mw) const { ibv_dealloc_mw(mw); }
    void operator()(ibv_comp_channel* channel) const { ibv_destroy_comp_channel(channel); }
    void operator()(ibv_cq* cq) const { ibv_destroy_cq(cq); }
    void operator()(ibv_srq* srq) const { ibv_destroy_srq(srq); }
    void operator()(ibv_qp* qp) const { ibv_destroy_qp(qp); }
    void operator()(ibv_ah* ah) const { ibv_destroy_ah(ah); }
};

template <typename Object>
using Handle = std::unique_ptr<Object, Destroy>;

// For calls that return an object, or null and errno.
template <typename Object>
Handle<Object> own(Object* object, const char* call)
{
    if (object == nullptr)
        throw std::system_error(errno, std::generic_category(), call);
    return Handle<Object>(object);
}

// For calls that return an error number, or -1 and errno.
inline void check(int result, const char* call)
{
    if (result != 0)
        throw std::system_error(result < 0 ? errno : result, std::generic_category(), call);
}

// Sleeps until the descriptor is readable. False if the time ran out first.
bool wait_readable(int fd, Milliseconds timeout);

} // namespace mrc::verbs
