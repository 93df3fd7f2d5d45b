// SPDX-License-Identifier: GPL-2.0
#include "test_qp.hpp"

#include "descriptor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <thread>

namespace mrcctl {
namespace {

using Clock = std::chrono::steady_clock;

// Twice their product fits under the usual memlock limit of 8 MiB.
constexpr std::uint32_t write_bytes = 192 << 10;
constexpr std::uint32_t writes_in_flight = 16;
constexpr std::size_t words_per_write = write_bytes / sizeof(std::uint64_t);
constexpr std::size_t written_words = words_per_write * writes_in_flight;

constexpr std::size_t most_latency_samples = 1000;
constexpr auto most_latency_time = std::chrono::seconds(1);

constexpr int access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ;
constexpr std::uint8_t timeout_of_a_quarter_second = 16;
constexpr std::uint8_t retries = 7;
constexpr std::uint8_t port = 1;

template <typename T>
T* made(T* object, std::string_view action)
{
    require(object != nullptr, action);
    return object;
}

/// For the verbs that return an errno.
void check(int code, std::string_view action)
{
    errno = code;
    require(code == 0, action);
}

ibv_context* open_device(const std::string& name)
{
    int count = 0;
    const std::unique_ptr<ibv_device*, decltype(&ibv_free_device_list)> list(
        ibv_get_device_list(&count), ibv_free_device_list);
    for (ibv_device* device : std::span(list.get(), static_cast<std::size_t>(count)))
        if (ibv_get_device_name(device) == name)
            return made(ibv_open_device(device), "open " + name);
    throw mrc::Error(ENODEV, "programs do not see " + name + ": run 'mrcctl doctor'");
}

ibv_qp* create_qp(ibv_pd* pd, ibv_cq* cq)
{
    ibv_qp_init_attr wish{};
    wish.send_cq = wish.recv_cq = cq;
    wish.cap = {writes_in_flight, 1, 1, 1, 0};
    wish.qp_type = IBV_QPT_RC;
    wish.sq_sig_all = 1;
    return made(ibv_create_qp(pd, &wish), "create a queue pair");
}

} // namespace

TestQp::TestQp(const mrc::Usage& usage)
    : gid_index_(usage.gid_index), words_(2 * written_words),
      context_(open_device(usage.rdma_name), ibv_close_device),
      pd_(made(ibv_alloc_pd(context_.get()), "create a protection domain"), ibv_dealloc_pd),
      mr_(made(ibv_reg_mr(pd_.get(), words_.data(), words_.size() * sizeof(words_[0]), access),
               "register 6 MiB, which 'ulimit -l' must allow"),
          ibv_dereg_mr),
      channel_(made(ibv_create_comp_channel(context_.get()), "create a completion channel"),
               ibv_destroy_comp_channel),
      cq_(made(ibv_create_cq(context_.get(), writes_in_flight, nullptr, channel_.get(), 0),
               "create a completion queue"),
          ibv_destroy_cq),
      qp_(create_qp(pd_.get(), cq_.get()), ibv_destroy_qp)
{
}

TestCard TestQp::card() const
{
    ibv_port_attr state{};
    check(ibv_query_port(context_.get(), port, &state), "read the port's state");
    return {qp_->qp_num, state.active_mtu, mr_->rkey,
            reinterpret_cast<std::uintptr_t>(words_.data())};
}

void TestQp::connect(const mrc::Address& peer, const TestCard& theirs)
{
    theirs_ = theirs;
    ibv_qp_attr wish{};
    wish.port_num = wish.ah_attr.port_num = port;
    wish.qp_access_flags = access;
    wish.path_mtu = static_cast<ibv_mtu>(std::min(card().mtu, theirs.mtu));
    wish.dest_qp_num = theirs.number;
    wish.max_rd_atomic = wish.max_dest_rd_atomic = 1;
    wish.timeout = timeout_of_a_quarter_second;
    wish.retry_cnt = retries;
    wish.ah_attr.is_global = 1;
    wish.ah_attr.grh.sgid_index = static_cast<std::uint8_t>(gid_index_);
    std::ranges::copy(peer.as_ipv6(), wish.ah_attr.grh.dgid.raw);

    const auto move_to = [&](ibv_qp_state state, int mask) {
        wish.qp_state = state;
        check(ibv_modify_qp(qp_.get(), &wish, IBV_QP_STATE | mask), "connect the queue pair");
    };
    move_to(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    move_to(IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                             IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    move_to(IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                             IBV_QP_MAX_QP_RD_ATOMIC);
}

/// `from` and `to` count words, in this end's buffer and in the other's.
void TestQp::post(ibv_wr_opcode opcode, std::size_t from, std::size_t to, std::uint32_t size)
{
    ibv_sge piece{reinterpret_cast<std::uintptr_t>(&words_[from]), size, mr_->lkey};
    ibv_send_wr request{};
    request.sg_list = &piece;
    request.num_sge = 1;
    request.opcode = opcode;
    request.wr.rdma = {theirs_.buffer + to * sizeof(words_[0]), theirs_.key};
    ibv_send_wr* refused = nullptr;
    check(ibv_post_send(qp_.get(), &request, &refused), "post a request");
}

bool TestQp::poll()
{
    ibv_wc completion{};
    const int count = ibv_poll_cq(cq_.get(), 1, &completion);
    check(count < 0 ? EIO : 0, "read the completions");
    if (completion.status != IBV_WC_SUCCESS)
        throw mrc::Error(EIO, fmt::format("a request failed ({}): run 'mrcctl qp errors'",
                                          ibv_wc_status_str(completion.status)));
    return count != 0;
}

/// It sleeps, which leaves the processor to the module.
void TestQp::await()
{
    while (!poll()) {
        check(ibv_req_notify_cq(cq_.get(), 0), "ask for a completion");
        if (poll())
            return;
        ibv_cq* cq = nullptr;
        void* unused = nullptr;
        require(ibv_get_cq_event(channel_.get(), &cq, &unused) == 0, "wait for a completion");
        ibv_ack_cq_events(cq, 1);
    }
}

std::vector<std::uint64_t> TestQp::time_writes_ns()
{
    // The first waits for the neighbours to be found.
    post(IBV_WR_RDMA_WRITE, 0, 0, sizeof(words_[0]));
    await();
    std::vector<std::uint64_t> times_ns;
    const auto end = Clock::now() + most_latency_time;
    do {
        const auto posted = Clock::now();
        post(IBV_WR_RDMA_WRITE, 0, 0, sizeof(words_[0]));
        while (!poll())
            std::this_thread::yield();
        times_ns.push_back(static_cast<std::uint64_t>((Clock::now() - posted).count()));
    } while (times_ns.size() < most_latency_samples && Clock::now() < end);
    std::ranges::sort(times_ns);
    return times_ns;
}

double TestQp::stream(std::chrono::microseconds time)
{
    const std::span written(words_.data(), written_words);
    std::iota(written.begin(), written.end(), 1);
    const auto start = Clock::now();
    std::uint64_t writes = 0;
    for (; writes < writes_in_flight || Clock::now() < start + time; ++writes) {
        if (writes >= writes_in_flight)
            await();
        const std::size_t place = writes % writes_in_flight * words_per_write;
        written[place] = written[place + words_per_write - 1] = ~writes;
        post(IBV_WR_RDMA_WRITE, place, place, write_bytes);
    }
    for (std::uint32_t left = writes_in_flight; left != 0; --left)
        await();
    const std::chrono::duration<double> took = Clock::now() - start;

    post(IBV_WR_RDMA_READ, written_words, 0, write_bytes * writes_in_flight);
    await();
    if (!std::ranges::equal(written, std::span(words_).last(written_words)))
        throw mrc::Error(EIO, "the data that was read back is not what was written");
    return static_cast<double>(writes) * write_bytes * 8 / took.count();
}

} // namespace mrcctl
