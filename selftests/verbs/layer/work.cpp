// SPDX-License-Identifier: GPL-2.0
#include "work.hpp"

#include <arpa/inet.h>

#include <cstring>

namespace mrc::verbs {

Work::Work(uint64_t id, ibv_wr_opcode opcode, Sges sges) : sges_(std::move(sges))
{
    request_.wr_id = id;
    request_.opcode = opcode;
    request_.send_flags = IBV_SEND_SIGNALED;
}

Work Work::send(uint64_t id, Sges from)
{
    return {id, IBV_WR_SEND, std::move(from)};
}

Work Work::write(uint64_t id, Sges from, Remote to)
{
    Work work(id, IBV_WR_RDMA_WRITE, std::move(from));
    work.request_.wr.rdma = {to.address, to.key};
    return work;
}

Work Work::read(uint64_t id, Sges into, Remote from)
{
    Work work(id, IBV_WR_RDMA_READ, std::move(into));
    work.request_.wr.rdma = {from.address, from.key};
    return work;
}

Work Work::fetch_add(uint64_t id, ibv_sge result, Remote word, uint64_t addend)
{
    Work work(id, IBV_WR_ATOMIC_FETCH_AND_ADD, {result});
    work.request_.wr.atomic = {word.address, addend, 0, word.key};
    return work;
}

Work Work::compare_swap(uint64_t id, ibv_sge result, Remote word, uint64_t expected,
                        uint64_t desired)
{
    Work work(id, IBV_WR_ATOMIC_CMP_AND_SWP, {result});
    work.request_.wr.atomic = {word.address, expected, desired, word.key};
    return work;
}

Work Work::local_invalidate(uint64_t id, uint32_t key)
{
    Work work(id, IBV_WR_LOCAL_INV, {});
    work.request_.invalidate_rkey = key;
    return work;
}

Work Work::bind(uint64_t id, ibv_mw* window, uint32_t key, const ibv_mw_bind_info& range)
{
    Work work(id, IBV_WR_BIND_MW, {});
    work.request_.bind_mw = {window, key, range};
    return work;
}

Work& Work::with_immediate(uint32_t value)
{
    request_.opcode =
        request_.opcode == IBV_WR_SEND ? IBV_WR_SEND_WITH_IMM : IBV_WR_RDMA_WRITE_WITH_IMM;
    request_.imm_data = htonl(value);
    return *this;
}

Work& Work::with_invalidate(uint32_t key)
{
    request_.opcode = IBV_WR_SEND_WITH_INV;
    request_.invalidate_rkey = key;
    return *this;
}

Work& Work::to(ibv_ah* address, uint32_t qp_number, uint32_t qkey)
{
    request_.wr.ud = {address, qp_number, qkey};
    return *this;
}

Work& Work::with_opcode(int opcode)
{
    // Copied as bytes, because the number may be one that the enumeration cannot hold.
    static_assert(sizeof(request_.opcode) == sizeof(opcode));
    std::memcpy(&request_.opcode, &opcode, sizeof(opcode));
    return *this;
}

Work& Work::with_flags(unsigned flags)
{
    request_.send_flags |= flags;
    return *this;
}

Work& Work::signalled(bool wanted)
{
    request_.send_flags &= ~IBV_SEND_SIGNALED;
    return with_flags(wanted ? IBV_SEND_SIGNALED : 0);
}

ibv_send_wr Work::request() const
{
    ibv_send_wr request = request_;
    request.sg_list = const_cast<ibv_sge*>(sges_.data());
    request.num_sge = static_cast<int>(sges_.size());
    return request;
}

} // namespace mrc::verbs
