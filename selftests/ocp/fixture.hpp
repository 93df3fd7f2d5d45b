// SPDX-License-Identifier: GPL-2.0
// The two ends that scenarios/ocp-api.sh provides. The tests run in the first one's namespace.
#pragma once

#include "endpoint.hpp"

#include <catch.hpp>

#include <cstring>

namespace mrc::ocp {

/// The errno of a call that has just returned -1 or null, and otherwise 0.
inline int failure(int result)
{
    return result == -1 ? errno : 0;
}

inline int failure(const void* result)
{
    return result ? 0 : errno;
}

struct Pair {
    /// The terms are the first end's.
    void connect(const Terms& terms = {}) const
    {
        a.connect(b.device.gid(), b.number(), terms);
        b.connect(a.device.gid(), a.number(),
                  {{.cap = terms.attr.cap}, terms.mask & MRC_QP_CAP, terms.mtu});
    }

    /// Writes new data, and checks it.
    void transfer(size_t size = 100000)
    {
        verbs::fill(a.memory.bytes(0, size), a.last_id);
        a.write({0, size, b.memory.remote()});
        REQUIRE(a.await(1)[0].status == IBV_WC_SUCCESS);
        REQUIRE(std::memcmp(a.memory.data(), b.memory.data(), size) == 0);
    }

    Endpoint a{"mrc1"};
    Endpoint b{"mrc2"};
    mrc_context* context = a.context.get();
};

} // namespace mrc::ocp
