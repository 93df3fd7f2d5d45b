// SPDX-License-Identifier: GPL-2.0
// Regions whose pages come on demand.
#include "fixture.hpp"
#include "lab.hpp"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <thread>

namespace mrc::verbs {
namespace {

constexpr unsigned on_demand = full_access | IBV_ACCESS_ON_DEMAND;

void discard(const Region& region)
{
    check(madvise(region.data(), region.size(), MADV_DONTNEED), "madvise");
}

// While it lasts, every fault on the region waits.
class Hold {
public:
    explicit Hold(const Region& region) : file_(int(syscall(SYS_userfaultfd, O_CLOEXEC)))
    {
        uffdio_api api{UFFD_API, 0, 0};
        uffdio_register range{.range = {reinterpret_cast<uintptr_t>(region.data()), region.size()},
                              .mode = UFFDIO_REGISTER_MODE_MISSING,
                              .ioctls = 0};
        check(ioctl(file_, UFFDIO_API, &api), "userfaultfd");
        check(ioctl(file_, UFFDIO_REGISTER, &range), "registering with userfaultfd");
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { close(file_); }

private:
    int file_;
};

TEST_CASE("Every operation brings in its pages at both ends, and pins none", "[paging]")
{
    const Pair pair;
    const auto& [a, b] = pair.ends();
    const int64_t pinned = pinned_pages();
    const Region near(a.device, 3 * MiB, on_demand);
    const Region far(b.device, 3 * MiB, on_demand);
    CHECK(pinned_pages() == pinned);

    fill_anew(near.bytes());
    a.qp.post(Work::write(1, {near.sge()}, far.remote()));
    expect_success(a.send_cq, 1, IBV_WC_RDMA_WRITE);
    expect_same(far.bytes(), near.bytes());

    discard(near);
    a.qp.post(Work::read(2, {near.sge()}, far.remote()));
    expect_success(a.send_cq, 2, IBV_WC_RDMA_READ);
    expect_same(near.bytes(), far.bytes());

    discard(far);
    b.qp.post_receive(3, {far.sge()});
    a.qp.post(Work::send(3, {near.sge()}));
    expect_receive(b.receive_cq, 3, near.size());
    expect_success(a.send_cq, 3, IBV_WC_SEND);
    expect_same(far.bytes(), near.bytes());

    discard(far);
    a.qp.post(Work::read(4, {near.sge()}, far.remote()));
    expect_success(a.send_cq, 4, IBV_WC_RDMA_READ);
    expect_untouched(near.bytes());

    // The page that was read may be the one of zeros that all share.
    discard(near);
    a.qp.post(Work::fetch_add(5, near.sge(0, 8), far.remote(), 7));
    expect_success(a.send_cq, 5, IBV_WC_FETCH_ADD);
    CHECK((far.load(0) == 7 && far.load(MiB) == 0 && near.load(0) == 0));
}

TEST_CASE("Datagrams wait for their pages", "[paging]")
{
    constexpr QpOptions ud{.type = IBV_QPT_UD};
    const Pair pair(ud);
    const Region near(pair.first, 64 * KiB, on_demand);
    const Region far(pair.second, 64 * KiB, on_demand);
    const auto path = address_handle(pair.first.pd(), pair.first, pair.second);
    fill_anew(near.bytes());
    for (uint64_t id = 0; id < 8; id++) {
        pair.b.qp.post_receive(id, {far.sge(id * 8 * KiB, KiB)});
        pair.a.qp.post(Work::send(id, {near.sge(id * 8 * KiB, 500)})
                           .to(path.get(), pair.b.qp.number(), ud.qkey));
    }
    for (uint64_t id = 0; id < 8; id++) {
        expect_receive(pair.b.receive_cq, id, sizeof(ibv_grh) + 500);
        expect_same(far.bytes(id * 8 * KiB + sizeof(ibv_grh), 500), near.bytes(id * 8 * KiB, 500));
    }
}

TEST_CASE("A page that cannot be had fails its request", "[paging]")
{
    const Pair pair;
    const bool remote = GENERATE(false, true);
    const Region holed(remote ? pair.second : pair.first, 8 * KiB, on_demand);
    check(mprotect(holed.data(), holed.size(), PROT_NONE), "mprotect");
    pair.a.qp.post(remote ? Work::write(1, {pair.a.memory.sge(0, 8)}, holed.remote())
                          : Work::write(1, {holed.sge()}, pair.b.memory.remote()));
    expect_completion(pair.a.send_cq, 1, remote ? IBV_WC_REM_ACCESS_ERR : IBV_WC_LOC_PROT_ERR);
}

TEST_CASE("Secret memory fails its request", "[secret]")
{
    const Pair pair;
    const Region region(pair.first, 8 * KiB, on_demand);
    const int secret = int(syscall(SYS_memfd_secret, O_CLOEXEC));
    check(ftruncate(secret, off_t(region.size())), "memfd_secret");
    REQUIRE(mmap(region.data(), region.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                 secret, 0) == region.data());
    close(secret);
    pair.a.qp.post(Work::write(1, {region.sge()}, pair.b.memory.remote()));
    expect_completion(pair.a.send_cq, 1, IBV_WC_LOC_PROT_ERR);
}

TEST_CASE("Reclaim keeps what was written to a clean page", "[paging]")
{
    const Pair pair;
    const Region far(pair.second, 64 * KiB, on_demand);
    fill_anew(far.bytes());
    check(madvise(far.data(), far.size(), MADV_FREE), "madvise");
    fill_anew(pair.a.memory.bytes());
    pair.a.qp.post(Work::write(1, {pair.a.memory.sge()}, far.remote()));
    expect_success(pair.a.send_cq, 1, IBV_WC_RDMA_WRITE);
    check(madvise(far.data(), far.size(), MADV_PAGEOUT), "madvise");
    expect_same(far.bytes(), pair.a.memory.bytes());
}

TEST_CASE("A slow fault stalls only its own queue pair", "[paging]")
{
    const Pair pair;
    const Link bystander(pair.first, pair.second);
    const Region slow(pair.second, 64 * KiB, on_demand);
    discard(slow);
    {
        const Hold hold(slow);
        pair.a.qp.post(Work::write(1, {pair.a.memory.sge()}, slow.remote()));
        for (int round = 0; round < 3; round++) {
            expect_no_completion(pair.a.send_cq);
            expect_working(bystander.a, bystander.b);
        }
    }
    expect_success(pair.a.send_cq, 1, IBV_WC_RDMA_WRITE);
    expect_same(slow.bytes(), pair.a.memory.bytes());
}

TEST_CASE("Pages may be taken away all the while", "[paging]")
{
    const Pair pair({}, MiB);
    const Region far(pair.second, MiB, on_demand);
    std::jthread thief([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            madvise(far.data() + MiB / 2, MiB / 2, MADV_DONTNEED);
            std::this_thread::sleep_for(Milliseconds(30));
        }
    });
    for (uint64_t id = 0; id < 20; id++) {
        fill_anew(pair.a.memory.bytes());
        pair.a.qp.post(Work::write(id, {pair.a.memory.sge()}, far.remote()));
        expect_success(pair.a.send_cq, id, IBV_WC_RDMA_WRITE);
        expect_same(far.bytes(0, MiB / 2), pair.a.memory.bytes(0, MiB / 2));
    }
}

} // namespace
} // namespace mrc::verbs
