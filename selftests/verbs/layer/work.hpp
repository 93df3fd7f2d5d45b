// SPDX-License-Identifier: GPL-2.0
// A send-queue request as a value: Work::write(7, {source.sge()}, target.remote()).unsignalled()
#pragma once

#include "region.hpp"

#include <vector>

namespace mrc::verbs {

using Sges = std::vector<ibv_sge>;

class Work {
public:
    // Each is signalled unless told otherwise.
    static Work send(uint64_t id, Sges from);
    static Work write(uint64_t id, Sges from, Remote to);
    static Work read(uint64_t id, Sges into, Remote from);
    static Work fetch_add(uint64_t id, ibv_sge result, Remote word, uint64_t addend);
    static Work compare_swap(uint64_t id, ibv_sge result, Remote word, uint64_t expected,
                             uint64_t desired);
    static Work local_invalidate(uint64_t id, uint32_t key);
    static Work bind(uint64_t id, ibv_mw* window, uint32_t key, const ibv_mw_bind_info& range);

    Work& with_immediate(uint32_t value); // a SEND or a WRITE; in host order
    Work& with_invalidate(uint32_t key);  // a SEND
    Work& to(ibv_ah* address, uint32_t qp_number, uint32_t qkey); // a datagram
    Work& with_opcode(int opcode);
    Work& with_flags(unsigned flags);
    Work& signalled(bool wanted);
    Work& unsignalled() { return signalled(false); }

    // Points into this object.
    ibv_send_wr request() const;

private:
    Work(uint64_t id, ibv_wr_opcode opcode, Sges sges);

    ibv_send_wr request_{};
    Sges sges_;
};

} // namespace mrc::verbs
