// SPDX-License-Identifier: GPL-2.0
// Datagrams to a group. These tests need a fabric that floods them, and loses nothing.
#include "fixture.hpp"

#include <netinet/in.h>

namespace mrc::verbs {
namespace {

constexpr size_t grh_size = sizeof(ibv_grh);
constexpr size_t size = 900;
constexpr uint32_t group_qp = 0xffffff;
constexpr QpOptions ud{.type = IBV_QPT_UD};

ibv_gid group_for(const Device& device, uint8_t number)
{
    if (device.gid().raw[0] == 0)
        return {.raw = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 239, 1, 1, number}};
    return {.raw = {0xff, 0x0e, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, number}};
}

// A queue pair with eight receives, that is in the group while it lasts.
struct Member : End {
    Member(const Device& on, const ibv_gid& wanted) : End(on, ud), group(wanted)
    {
        qp.connect(qp.address());
        for (uint64_t id = 0; id < 8; id++)
            qp.post_receive(id, {memory.sge(id * KiB, KiB)});
        check(ibv_attach_mcast(qp.get(), &group, 0), "ibv_attach_mcast");
    }
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;
    ~Member() { ibv_detach_mcast(qp.get(), &group, 0); }

    ibv_gid group;
};

TEST_CASE("Each member gets a group's datagrams once, on either host", "[multicast]")
{
    const Hosts hosts;
    const ibv_gid group = group_for(hosts.first, 1);
    const Member sender(hosts.first, group);
    const Member far(hosts.second, group);
    const Member leaver(hosts.second, group);
    const Member outsider(hosts.second, group_for(hosts.first, 2));
    ibv_ah_attr address = hosts.first.address_of(group);
    const auto path = own(ibv_create_ah(hosts.first.pd(), &address), "ibv_create_ah");

    const Region source(hosts.first, size);
    for (uint64_t id = 0; id < 4; id++) {
        if (id == 2)
            check(ibv_detach_mcast(leaver.qp.get(), &group, 0), "ibv_detach_mcast");
        fill_anew(source.bytes());
        sender.qp.post(Work::send(id, {source.sge()}).to(path.get(), group_qp, ud.qkey));
        expect_success(sender.send_cq, id, IBV_WC_SEND);
        for (const Member* member : {&sender, &far, &leaver}) {
            if (member == &leaver && id >= 2)
                continue;
            CHECK(expect_receive(member->receive_cq, id, grh_size + size).src_qp ==
                  sender.qp.number());
            expect_same(member->memory.bytes(id * KiB + grh_size, size), source.bytes());
        }
    }
    for (const Member* member : {&sender, &far, &leaver, &outsider})
        expect_no_completion(member->receive_cq);
}

} // namespace
} // namespace mrc::verbs
