// SPDX-License-Identifier: GPL-2.0
// The application API between two devices, used in the ways that real programs use it.
#include "fixture.hpp"

#include <arpa/inet.h>
#include <fcntl.h>

#include <cstring>

using namespace mrc::ocp;
using mrc::verbs::fill;

// As a preloaded shim does. Were libmrc to call these by name, it would end up here.
extern "C" ibv_cq* ibv_create_cq(ibv_context*, int, void*, ibv_comp_channel*, int)
{
    std::abort();
}

extern "C" int ibv_modify_qp(ibv_qp*, ibv_qp_attr*, int)
{
    std::abort();
}

namespace {

mrc_async_event next_event(const Endpoint& end)
{
    mrc_async_event event{};
    REQUIRE(mrc::verbs::wait_readable(end.device.context()->async_fd, std::chrono::seconds(30)));
    REQUIRE(mrc_get_async_event(end.context.get(), &event) == 0);
    mrc_ack_async_event(&event);
    return event;
}

} // namespace

TEST_CASE_METHOD(Pair, "versions and limits", "[api]")
{
    std::array<uint32_t, 4> versions{};
    for (const auto query : {mrc_query_version, mrc_ctl_query_version}) {
        query(versions.data(), &versions[1], &versions[2], &versions[3]);
        CHECK(versions == std::array<uint32_t, 4>{0x01000001, 0, 0x01000000, 0});
    }
    mrc_device_attr attr{};
    int supported = 0;
    REQUIRE(mrc_query_device_ex(a.device.context(), context, &attr, &supported) == 0);
    CHECK((supported && attr.mpr_attr.max_mpr == 31 && attr.cap == 7));

    for (const uint32_t version : {0U, 1U, 0x01000001U, MRC_API_VER_LATEST}) {
        mrc_context_attr used{version, 0};
        CHECK(mrc_destroy_context(mrc_create_context(a.device.context(), &used)) == 0);
    }
    mrc_context_attr newer{MRC_API_VER(2, 0, 0), 0};
    CHECK(failure(mrc_create_context(a.device.context(), &newer)) == EINVAL);
}

TEST_CASE("another kind of device is not supported", "[api]")
{
    const mrc::verbs::Device rxe("rxe1");
    mrc_device_attr attr{.cap = 77};
    mrc_ctl_device_attr control{.opt_attr = 77};
    int supported = 1;
    CHECK((mrc_query_device(rxe.context(), &attr, &supported) == 0 && !supported));
    supported = 1;
    CHECK(mrc_ctl_query_device_ex(rxe.context(), nullptr, &control, &supported) == 0);
    CHECK(failure(mrc_ctl_query_device(rxe.context(), &control)) == ENOTSUP);
    CHECK((!supported && attr.cap == 77 && control.opt_attr == 77));
    CHECK(failure(mrc_create_context(rxe.context(), nullptr)) == ENOTSUP);
}

TEST_CASE_METHOD(Pair, "RC's masks, with no MRC attribute and with garbage", "[api]")
{
    mrc_qp_attr garbage{};
    std::memset(&garbage, 0xa5, sizeof(garbage));
    ibv_qp_attr attr{.qp_state = IBV_QPS_INIT,
                     .path_mtu = IBV_MTU_4096,
                     .dest_qp_num = b.number(),
                     .qp_access_flags = mrc::verbs::full_access,
                     .ah_attr = a.device.address_of(b.device.gid()),
                     .max_rd_atomic = 255,
                     .port_num = 1,
                     .timeout = 7,
                     .retry_cnt = 14,
                     .rnr_retry = 14};
    attr.ah_attr.grh.hop_limit = 0;
    const auto move = [&](ibv_qp_state to, int mask, int mrc_mask = 0) {
        attr.qp_state = to;
        return mrc_modify_qp(a.qp.get(), &attr, IBV_QP_STATE | mask, &garbage, mrc_mask);
    };
    REQUIRE(move(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS) == 0);
    REQUIRE(move(IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                                  IBV_QP_MIN_RNR_TIMER) == 0);
    REQUIRE(move(IBV_QPS_RTS, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                                  IBV_QP_MAX_QP_RD_ATOMIC) == 0);
    b.connect(a.device.gid(), a.number());
    transfer();

    a.receive(1);
    REQUIRE(move(IBV_QPS_ERR, 0, -1) == 0);
    CHECK(a.await(1)[0].status == IBV_WC_WR_FLUSH_ERR);
    REQUIRE(move(IBV_QPS_RESET, 0, -1) == 0);
    REQUIRE(b.move(IBV_QPS_RESET) == 0);
    connect();
    transfer();
}

TEST_CASE_METHOD(Pair, "terms are checked, kept and then fixed", "[api]")
{
    const auto timeout = [](uint8_t code) { return Terms{{.timeout = code}, MRC_QP_TIMEOUT}; };
    const auto queried = [&] {
        mrc_qp_attr terms{};
        mrc_qp_init_attr init{};
        REQUIRE(mrc_query_qp(a.qp.get(), nullptr, 0, &terms, MRC_QP_TIMEOUT, &init) == 0);
        CHECK((init.qp_context == &a && init.send_cq == a.cq.get()));
        return terms.timeout;
    };
    for (const Terms& bad :
         {timeout(25), Terms{{.mpr = {1, 32}}, MRC_QP_MPR_DEST}, Terms{{}, MRC_QP_MPR},
          Terms{{.retry = {8, 0}}, MRC_QP_RETRY_CNT}, Terms{{.retry = {0, 26}}, MRC_QP_RETRY_CNT},
          Terms{{}, 1 << 20}, Terms{{.profile = {99, 0}}, MRC_QP_EV_PROFILE_ID}})
        CHECK(a.move(IBV_QPS_INIT, bad) == EINVAL);
    CHECK(a.move(IBV_QPS_RTS, timeout(20)) == EINVAL);
    CHECK((a.state() == IBV_QPS_RESET && queried() == 16));

    connect({{.mpr = {128, 0}, .timeout = 20},
             MRC_QP_TIMEOUT | MRC_QP_MPR | MRC_QP_EV_PROFILE_ID | MRC_QP_CC_PROFILE_ID});
    CHECK(a.move(IBV_QPS_RTS, timeout(21)) == EINVAL);
    CHECK(queried() == 20);
    ibv_qp_attr stale{.qp_state = IBV_QPS_ERR, .cur_qp_state = IBV_QPS_INIT};
    CHECK(mrc_modify_qp(a.qp.get(), &stale, IBV_QP_STATE | IBV_QP_CUR_STATE, nullptr, 0) == EINVAL);
    transfer();
}

TEST_CASE_METHOD(Pair, "a responder's flow control is switched off before RTR", "[api]")
{
    connect({{.vendor_cfg = {MRC_VENDOR_QP_NO_FLOW_CONTROL}}, MRC_QP_VENDOR_CFG});
    transfer();
    CHECK(a.move(IBV_QPS_RTS, {{}, MRC_QP_VENDOR_CFG}) == EINVAL);
}

TEST_CASE_METHOD(Pair, "hints", "[api]")
{
    mrc_qp_hint_init_attr init{{1, 2, 0}};
    mrc_qp_hint* const hint = mrc_create_qp_hint(context, &init);
    mrc_qp_hint_attr attr{-1, 8, 9};
    CHECK(failure(mrc_modify_qp_hint(hint, &attr, MRC_QP_HINT_NUM_QPS_PER_PEER)) == EINVAL);
    CHECK(mrc_modify_qp_hint(hint, &attr, MRC_QP_HINT_NUM_SEND_PEERS) == 0);
    REQUIRE(mrc_query_qp_hint(hint, &attr, 7) == 0);
    CHECK((attr.num_qps_per_peer == 1 && attr.num_send_peers == 8 && !attr.num_remote_recv_peers));

    REQUIRE(a.move(IBV_QPS_INIT, {{.qp_hint = hint}, MRC_QP_HINT}) == 0);
    CHECK(failure(mrc_destroy_qp_hint(hint)) == EBUSY);
    a.context.reset();
    a.qp.reset();
    CHECK(mrc_destroy_qp_hint(hint) == 0);
}

TEST_CASE_METHOD(Pair, "a list is posted up to what is not a write", "[api]")
{
    connect();
    uint32_t word = 0x600d;
    ibv_sge source{reinterpret_cast<uintptr_t>(&word), sizeof(word), 0};
    ibv_send_wr send{.opcode = IBV_WR_SEND};
    ibv_send_wr write{1, &send, &source, 1, IBV_WR_RDMA_WRITE, IBV_SEND_INLINE | IBV_SEND_SIGNALED};
    write.wr.rdma = {b.memory.remote().address, b.memory.remote().key};
    ibv_send_wr* refused = nullptr;
    CHECK(mrc_post_send(a.qp.get(), &write, &refused) == EINVAL);
    CHECK((refused == &send && write.next == &send));
    CHECK(a.await(1)[0].status == IBV_WC_SUCCESS);
    CHECK(b.memory.load(0) == word);
}

TEST_CASE_METHOD(Pair, "errors are told to both ends", "[api]")
{
    connect();
    a.write({0, 8, {b.memory.remote().address, b.memory.remote().key ^ 1}});
    CHECK(a.await(1)[0].status == IBV_WC_REM_ACCESS_ERR);
    const mrc_async_event event = next_event(b);
    CHECK((event.event_type == IBV_EVENT_QP_ACCESS_ERR && event.element.qp == b.qp.get()));

    int fd = -1;
    mrc_cq* woken = nullptr;
    REQUIRE(mrc_get_comp_channel_fd(b.channel.get(), &fd) == 0);
    REQUIRE(fcntl(fd, F_SETFL, O_NONBLOCK) == 0);
    CHECK(failure(mrc_get_cq_event(b.channel.get(), &woken, nullptr)) == EAGAIN);
    CHECK(mrc_destroy_cq(b.cq.get()) == EBUSY);
    CHECK(mrc_destroy_comp_channel(b.channel.get()) == EBUSY);
}

TEST_CASE_METHOD(Pair, "completions keep their order and follow their data", "[disorder]")
{
    constexpr uint32_t writes = 64;
    constexpr size_t size = 16000;
    connect({{.cap = MRC_QP_CAP_DYNAMIC_MPR}, MRC_QP_CAP});
    for (unsigned round = 0; round < 8; ++round) {
        fill(a.memory.bytes(), round);
        b.receive(writes);
        for (uint32_t n = 0; n < writes; ++n)
            a.write({n * size, size, b.memory.remote(n * size), n});
        for (uint32_t done = 0; done < writes;) {
            for (const ibv_wc& arrival : b.await(1)) {
                REQUIRE((arrival.status == IBV_WC_SUCCESS && ntohl(arrival.imm_data) == done));
                const size_t at = done++ * size;
                REQUIRE(std::memcmp(a.memory.data() + at, b.memory.data() + at, size) == 0);
            }
        }
        uint64_t id = round * writes;
        for (const ibv_wc& sent : a.await(writes))
            REQUIRE((sent.status == IBV_WC_SUCCESS && sent.wr_id == ++id));
    }
}
