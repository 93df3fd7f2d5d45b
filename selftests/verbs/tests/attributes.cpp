// SPDX-License-Identifier: GPL-2.0
// What a device says of itself is true, and what it lacks is refused with EOPNOTSUPP.
#include "fixture.hpp"

#include <fcntl.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstring>

namespace mrc::verbs {
namespace {

int error_creating(const Device& device, const QpOptions& options)
{
    const CompletionQueue cq(device, 1);
    return error_of([&] { const QueuePair qp(device, cq.get(), cq.get(), options); });
}

int error_creating_srq(const Device& device, uint32_t depth, uint32_t sges)
{
    ibv_srq_init_attr wanted{nullptr, {depth, sges, 0}};
    return error_of([&] { own(ibv_create_srq(device.pd(), &wanted), "ibv_create_srq"); });
}

TEST_CASE("The limits cover what known clients ask for", "[attributes]")
{
    const Hosts hosts;
    const ibv_device_attr device = hosts.first.attributes();
    CHECK(device.max_qp >= 1024);
    CHECK(device.max_qp_wr >= 512);
    CHECK(device.max_sge >= 32);
    CHECK(device.max_sge_rd >= 32);
    CHECK(device.max_cqe >= 1024 * 128);
    CHECK(device.max_qp_rd_atom >= 128);
    CHECK(device.max_qp_init_rd_atom >= 128);
    CHECK(device.max_srq > 0);
    CHECK(device.max_srq_wr >= 4096);
    CHECK(device.max_mw > 0);
    CHECK(device.max_ah > 0);
    CHECK(device.max_mr_size >= uint64_t{1} << 40);
    CHECK(device.atomic_cap != IBV_ATOMIC_NONE);
    CHECK(hosts.first.context()->num_comp_vectors > 0);
    for (const unsigned flag :
         {IBV_DEVICE_MEM_MGT_EXTENSIONS, IBV_DEVICE_RC_RNR_NAK_GEN, IBV_DEVICE_SRQ_RESIZE,
          IBV_DEVICE_MEM_WINDOW, IBV_DEVICE_MEM_WINDOW_TYPE_2B})
        CHECK((device.device_cap_flags & flag) == flag);
}

TEST_CASE("Each device is an active RoCE v2 port with an identity of its own", "[attributes]")
{
    const Hosts hosts;
    const ibv_port_attr port = hosts.first.port();
    CHECK(port.state == IBV_PORT_ACTIVE);
    CHECK(port.link_layer == IBV_LINK_LAYER_ETHERNET);
    CHECK(port.active_mtu <= port.max_mtu);
    CHECK(port.max_msg_sz >= 1U << 30);

    ibv_gid_entry gid{};
    check(ibv_query_gid_ex(hosts.first.context(), port_number, 0, &gid, 0), "ibv_query_gid_ex");
    CHECK(gid.gid_type == IBV_GID_TYPE_ROCE_V2);
    __be16 pkey = 0;
    check(ibv_query_pkey(hosts.first.context(), port_number, 0, &pkey), "ibv_query_pkey");
    CHECK(pkey == 0xffff);

    CHECK(hosts.first.attributes().sys_image_guid != 0);
    CHECK(hosts.first.attributes().sys_image_guid != hosts.second.attributes().sys_image_guid);
    CHECK(hosts.first.attributes().node_guid != hosts.second.attributes().node_guid);
}

TEST_CASE("Queues can be made at each limit, and not beyond", "[attributes]")
{
    const Hosts hosts;
    const Device& device = hosts.first;
    const ibv_device_attr limits = device.attributes();
    for (const uint32_t excess : {0, 1}) {
        const int wanted = excess == 0 ? 0 : EINVAL;
        CHECK(error_creating(device, {.send_depth = limits.max_qp_wr + excess}) == wanted);
        CHECK(error_creating(device, {.receive_depth = limits.max_qp_wr + excess}) == wanted);
        CHECK(error_creating(device, {.sges = limits.max_sge + excess}) == wanted);
        CHECK(error_creating(device, {.inline_bytes = 512 + excess}) == wanted);
        CHECK(error_creating_srq(device, limits.max_srq_wr + excess, 1) == wanted);
        CHECK(error_creating_srq(device, 1, limits.max_srq_sge + excess) == wanted);
        CHECK(error_of([&] {
                  const CompletionQueue cq(device, limits.max_cqe + static_cast<int>(excess));
              }) == wanted);

        const End end(device, {.reads = static_cast<uint8_t>(limits.max_qp_rd_atom + excess)});
        CHECK(error_of([&] { end.qp.connect(end.qp.address()); }) == wanted);
    }
    CHECK(error_creating(device, {.send_depth = 0, .receive_depth = 0}) == 0);
}

TEST_CASE("A queue pair holds as many requests as it was granted", "[attributes]")
{
    const Hosts hosts;
    const CompletionQueue cq(hosts.first, 256);
    const QueuePair qp(hosts.first, cq.get(), cq.get(), {.send_depth = 16, .receive_depth = 20});
    const End silent(hosts.second);
    connect(qp, silent.qp);
    const ibv_qp_cap granted = qp.granted();
    REQUIRE(granted.max_send_wr >= 16);
    REQUIRE(granted.max_recv_wr >= 20);
    for (uint64_t id = 1; id <= granted.max_send_wr; id++)
        qp.post(Work::send(id, {}));
    for (uint64_t id = 1; id <= granted.max_recv_wr; id++)
        qp.post_receive(id, {});

    qp.move_to(IBV_QPS_ERR);
    for (uint32_t i = 0; i < granted.max_send_wr + granted.max_recv_wr; i++)
        REQUIRE(cq.poll_for(patience));
    expect_no_completion(cq);
}

TEST_CASE("A queue pair reports what it was given", "[attributes]")
{
    const Pair pair({.access = IBV_ACCESS_REMOTE_WRITE,
                     .mtu = IBV_MTU_512,
                     .first_psn = 0xabcdef,
                     .reads = 4,
                     .timeout = 18,
                     .retries = 5,
                     .rnr_retries = 6,
                     .rnr_timer = 12});
    const ibv_qp_attr attributes = pair.a.qp.query();
    CHECK(attributes.qp_state == IBV_QPS_RTS);
    CHECK(attributes.qp_access_flags == IBV_ACCESS_REMOTE_WRITE);
    CHECK(attributes.path_mtu == IBV_MTU_512);
    CHECK(attributes.sq_psn == 0xabcdef);
    CHECK(attributes.rq_psn == 0xabcdef);
    CHECK(attributes.max_rd_atomic == 4);
    CHECK(attributes.max_dest_rd_atomic == 4);
    CHECK(attributes.timeout == 18);
    CHECK(attributes.retry_cnt == 5);
    CHECK(attributes.rnr_retry == 6);
    CHECK(attributes.min_rnr_timer == 12);
    CHECK(attributes.port_num == port_number);
    CHECK(attributes.dest_qp_num == pair.b.qp.number());
    CHECK(attributes.cap.max_send_wr == pair.a.qp.granted().max_send_wr);
    expect_same(attributes.ah_attr.grh.dgid.raw, pair.second.gid().raw);
}

TEST_CASE("No key is zero, and none comes back soon", "[attributes]")
{
    const Hosts hosts;
    std::vector<uint32_t> keys = {0};
    for (int i = 0; i < 100; i++) {
        const uint32_t key = Region(hosts.first, 1).remote().key;
        REQUIRE(std::find(keys.begin(), keys.end(), key) == keys.end());
        keys.push_back(key);
    }
}

// An older RDMA core refuses on-demand paging before any driver is asked.
int answer_to_on_demand_paging()
{
    utsname kernel{};
    check(uname(&kernel), "uname");
    if (strverscmp(kernel.release, "7") >= 0)
        return 0;
    return strverscmp(kernel.release, "6.2") < 0 ? EINVAL : EOPNOTSUPP;
}

TEST_CASE("What is not offered is not advertised and says EOPNOTSUPP", "[attributes]")
{
    const Hosts hosts;
    const Device& device = hosts.first;
    ibv_device_attr_ex offered{};
    check(ibv_query_device_ex(device.context(), nullptr, &offered), "ibv_query_device_ex");
    CHECK((offered.orig_attr.device_cap_flags & (IBV_DEVICE_XRC | IBV_DEVICE_AUTO_PATH_MIG)) == 0);

    // NCCL's probe, which takes nearly any other error for support.
    CHECK(error_of([&] { own(ibv_reg_dmabuf_mr(device.pd(), 0, 0, 0, -1, 0), "dma-buf"); }) ==
          EOPNOTSUPP);
    CHECK(error_of([&] { const Region odp(device, KiB, IBV_ACCESS_ON_DEMAND); }) ==
          answer_to_on_demand_paging());
    CHECK(offered.odp_caps.general_caps ==
          (answer_to_on_demand_paging() == 0 ? IBV_ODP_SUPPORT : 0));
    CHECK(error_creating(device, {.type = IBV_QPT_RAW_PACKET}) == EOPNOTSUPP);

    ibv_xrcd_init_attr domain{IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT};
    REQUIRE(ibv_open_xrcd(device.context(), &domain) == nullptr);
    CHECK(errno == EOPNOTSUPP);

    const End end(device, {.type = IBV_QPT_UD});
    ibv_ece options{};
    CHECK(ibv_query_ece(end.qp.get(), &options) == EOPNOTSUPP);
}

} // namespace
} // namespace mrc::verbs
