// SPDX-License-Identifier: GPL-2.0
#include "fixture.hpp"

#include <cstdlib>

namespace mrc::verbs {

std::string environment(const char* name)
{
    const char* value = std::getenv(name);
    if (value == nullptr)
        throw std::runtime_error(std::string(name) +
                                 " is not set; the verbs scenarios run this program in the lab");
    return value;
}

End::End(const Device& device, const QpOptions& options, size_t memory_size)
    : device(device), memory(device, memory_size),
      send_cq(device, static_cast<int>(options.send_depth) + 1),
      receive_cq(device, static_cast<int>(options.receive_depth) + 1),
      qp(device, send_cq.get(), receive_cq.get(), options)
{
}

Link::Link(const Device& from, const Device& to, const QpOptions& options, size_t memory_size)
    : a(from, options, memory_size), b(to, options, memory_size)
{
    fill_anew(a.memory.bytes());
    connect(a.qp, b.qp);
}

Work Link::write(uint64_t id, size_t offset, size_t length) const
{
    return Work::write(id, {a.memory.sge(offset, length)}, b.memory.remote(offset));
}

Work Link::send(uint64_t id, size_t offset, size_t length) const
{
    return Work::send(id, {a.memory.sge(offset, length)});
}

Work Link::read(uint64_t id, size_t offset, size_t length) const
{
    return Work::read(id, {a.memory.sge(offset, length)}, b.memory.remote(offset));
}

void Link::post_receive(uint64_t id, size_t offset, size_t length) const
{
    b.qp.post_receive(id, {b.memory.sge(offset, length)});
}

void Link::expect_arrived(size_t offset, size_t length, Caller caller) const
{
    expect_same(b.memory.bytes(offset, length), a.memory.bytes(offset, length), caller);
}

void fill_anew(std::span<uint8_t> bytes)
{
    static uint64_t calls = 0;
    fill(bytes, (uint64_t{test_seed()} << 32) + ++calls);
}

void expect_working(const End& from, const End& to, Caller caller)
{
    constexpr size_t half = 10'000;
    fill_anew(from.memory.bytes(0, 2 * half));
    to.qp.post_receive(900, {to.memory.sge(half, half)});
    from.qp.post({Work::write(901, {from.memory.sge(0, half)}, to.memory.remote()),
                  Work::send(902, {from.memory.sge(half, half)})});
    expect_success(from.send_cq, 901, IBV_WC_RDMA_WRITE, caller);
    expect_success(from.send_cq, 902, IBV_WC_SEND, caller);
    expect_receive(to.receive_cq, 900, half, caller);
    expect_same(to.memory.bytes(0, 2 * half), from.memory.bytes(0, 2 * half), caller);
}

void expect_blamed(const Link& link, Work culprit, ibv_wc_status status, Caller caller)
{
    link.a.qp.post({link.write(1, 0, piece).unsignalled(), link.write(2, piece, piece),
                    culprit.unsignalled(), link.write(4, 2 * piece, piece).unsignalled(),
                    link.write(5, 3 * piece, piece)});
    expect_completion(link.a.send_cq, 2, IBV_WC_SUCCESS, caller);
    const ibv_wc failed = expect_completion(link.a.send_cq, 3, status, caller);
    expect_flushed(link.a.send_cq, 4, 5, caller);
    expect_no_completion(link.a.send_cq, caller);

    CHECK(failed.qp_num == link.a.qp.number());
    CHECK(link.a.qp.state() == IBV_QPS_ERR);
    link.expect_arrived(0, 2 * piece, caller);
    expect_untouched(link.b.memory.bytes(2 * piece, 2 * piece), caller);
}

Handle<ibv_ah> address_handle(ibv_pd* pd, const Device& from, const Device& to)
{
    ibv_ah_attr address = from.address_of(to.gid());
    return own(ibv_create_ah(pd, &address), "ibv_create_ah");
}

Handle<ibv_pd> another_pd(const Device& device)
{
    return own(ibv_alloc_pd(device.context()), "ibv_alloc_pd");
}

Sges scattered(const Region& region, const std::vector<size_t>& lengths)
{
    Sges sges;
    size_t offset = region.size();
    for (const size_t length : lengths) {
        offset -= length + scatter_gap;
        sges.push_back(region.sge(offset, length));
    }
    return sges;
}

std::vector<uint8_t> gathered(const Region& region, const Sges& sges)
{
    std::vector<uint8_t> bytes;
    for (const ibv_sge& sge : sges) {
        const Bytes piece = region.bytes(sge.addr - region.remote().address, sge.length);
        bytes.insert(bytes.end(), piece.begin(), piece.end());
    }
    return bytes;
}

std::vector<size_t> boundary_sizes(size_t mtu)
{
    return {0,   1,       2,       3,           4,       61,          mtu - 1,
            mtu, mtu + 1, 2 * mtu, 2 * mtu + 2, 8 * mtu, 8 * mtu + 1, 200'003};
}

} // namespace mrc::verbs
