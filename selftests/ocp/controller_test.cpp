// SPDX-License-Identifier: GPL-2.0
// The controller API, on a device with four planes. peer/test_profiles.py checks the wire.
#include "fixture.hpp"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <future>
#include <set>

using namespace mrc::ocp;

namespace {

constexpr auto init = MRC_CTL_PROFILE_INIT;
constexpr auto offline = MRC_CTL_PROFILE_OFFLINE;
constexpr auto online = MRC_CTL_PROFILE_ONLINE;
constexpr auto good = MRC_CTL_EV_GOOD;
constexpr auto denied = MRC_CTL_EV_DENIED;
constexpr int state_bit = MRC_CTL_EV_PROFILE_STATE;

using Entries = std::vector<mrc_ctl_ev_op_entry>;

mrc_ctl_ev ev(unsigned source_port, unsigned port)
{
    return {{uint8_t(source_port >> 8), uint8_t(source_port)}, uint8_t(port)};
}

bool same(const mrc_ctl_ev& a, const mrc_ctl_ev& b)
{
    return std::memcmp(&a, &b, sizeof(a)) == 0;
}

uint64_t sent_on(unsigned port)
{
    std::ifstream file("/sys/class/net/eth" + std::to_string(port) + "/statistics/tx_bytes");
    uint64_t bytes = 0;
    REQUIRE(file >> bytes);
    return bytes;
}

/// Each test has an id of its own. The helpers return errno.
struct Controller : Pair {
    int format(mrc_ctl_profile_state state, std::vector<mrc_ctl_ev_fmt_field> fields = {{16}})
    {
        mrc_ctl_ev_fmt_profile_attr attr{
            .profile_state = state,
            .ev_fmt_mode = MRC_CTL_EV_FMT_MODE_UDP,
            .ev_fmt_op = {MRC_CTL_EV_FMT_OP_MODIFY_FIELDS, fields.data(), int(fields.size())}};
        const int rest = MRC_CTL_EV_FMT_PROFILE_MODE | MRC_CTL_EV_FMT_PROFILE_OP;
        return failure(mrc_ctl_modify_ev_fmt_profile(context, id, &attr, state_bit | rest));
    }

    int modify(mrc_ctl_ev_profile_attr attr, int mask)
    {
        return failure(mrc_ctl_modify_ev_profile(context, id, &attr, mask));
    }

    int move(mrc_ctl_profile_state state) { return modify({.profile_state = state}, state_bit); }

    int edit(mrc_ctl_ev_op op, Entries entries)
    {
        return modify({.ev_op = {op, entries.data(), int(entries.size())}},
                      MRC_CTL_EV_PROFILE_EV_OP);
    }

    int set_fields(std::vector<mrc_ctl_ev_field> fields)
    {
        return modify({.ev_fields_op = {MRC_CTL_EV_FIELDS_OP_MODIFY_FIELDS, fields.data(),
                                        int(fields.size())}},
                      MRC_CTL_EV_PROFILE_EV_FIELDS_OP);
    }

    /// Leaves the format ONLINE and the profile OFFLINE.
    int begin(uint32_t count, mrc_ctl_ev_mode mode = MRC_CTL_EV_MODE_EXP)
    {
        format(offline);
        REQUIRE(format(online) == 0);
        return modify({offline, init, mode, id, count, 0, good | MRC_CTL_EV_ASSUMED_BAD},
                      state_bit | MRC_CTL_EV_PROFILE_MODE | MRC_CTL_EV_PROFILE_FMT_ID |
                          MRC_CTL_EV_PROFILE_COUNT | MRC_CTL_EV_PROFILE_EVENT_MASK);
    }

    void install(const std::vector<mrc_ctl_ev>& evs)
    {
        REQUIRE(begin(evs.size()) == 0);
        Entries entries;
        entries.reserve(evs.size());
        for (const mrc_ctl_ev& one : evs)
            entries.push_back({MRC_CTL_EV_UNPOPULATED, one, good});
        REQUIRE(edit(MRC_CTL_EV_OP_REPLACE_EV, entries) == 0);
        REQUIRE(move(online) == 0);
    }

    Entries listed()
    {
        mrc_ctl_ev_profile_attr attr{.ev_op = {MRC_CTL_EV_OP_QUERY_EV_ARRAY, nullptr, 0}};
        const int mask = MRC_CTL_EV_PROFILE_EV_OP;
        REQUIRE(failure(mrc_ctl_query_ev_profile(context, id, &attr, mask)) == E2BIG);
        Entries entries(attr.ev_op.entry_count);
        attr.ev_op.entries = entries.data();
        REQUIRE(mrc_ctl_query_ev_profile(context, id, &attr, mask) == 0);
        return entries;
    }

    /// A bit for each port that carries some of a write.
    unsigned ports_in_use()
    {
        std::array<uint64_t, 5> before{};
        unsigned ports = 0;
        for (unsigned port = 1; port <= 4; ++port)
            before.at(port) = sent_on(port);
        transfer(1 << 20);
        for (unsigned port = 1; port <= 4; ++port)
            ports |= unsigned(sent_on(port) - before.at(port) > 50000) << port;
        return ports;
    }

    static inline uint64_t next_id = 1ULL << 40;
    uint64_t id = next_id++;
};

std::vector<mrc_ctl_ev_event> await_events(mrc_comp_channel* channel, mrc_cq* cq)
{
    std::vector<mrc_ctl_ev_event> events(16);
    int fd = -1;
    mrc_cq* woken = nullptr;
    REQUIRE(mrc_get_comp_channel_fd(channel, &fd) == 0);
    for (;;) {
        if (const int count = mrc_ctl_poll_ev_event(cq, 16, events.data())) {
            events.resize(count);
            return events;
        }
        REQUIRE(mrc_req_notify_cq(cq, 0) == 0);
        REQUIRE(mrc::verbs::wait_readable(fd, std::chrono::seconds(30)));
        REQUIRE((mrc_get_cq_event(channel, &woken, nullptr) == 0 && woken == cq));
        mrc_ack_cq_events(cq, 1);
    }
}

} // namespace

TEST_CASE_METHOD(Controller, "formats and their states", "[api]")
{
    CHECK(format(online) == EINVAL);
    CHECK(format(offline, {{16}, {1}}) == E2BIG);
    REQUIRE(format(offline, {}) == 0);
    CHECK(format(online, {}) == EINVAL);
    REQUIRE(format(online, {{10}, {6}}) == 0);
    CHECK(format(online, {{16}}) == EINVAL);
    CHECK(format(init, {{10}, {6}}) == EINVAL);

    std::array<mrc_ctl_ev_fmt_field, 2> fields{};
    mrc_ctl_ev_fmt_profile_attr attr{
        .ev_fmt_op = {MRC_CTL_EV_FMT_OP_MODIFY_FIELDS, fields.data(), 1}};
    const int mask = MRC_CTL_EV_FMT_PROFILE_OP;
    CHECK(failure(mrc_ctl_query_ev_fmt_profile(context, id, &attr, mask)) == EINVAL);
    attr.ev_fmt_op.op = MRC_CTL_EV_FMT_OP_QUERY_FIELDS;
    CHECK(failure(mrc_ctl_query_ev_fmt_profile(context, id, &attr, mask)) == E2BIG);
    REQUIRE(mrc_ctl_modify_ev_fmt_profile(context, id, &attr, mask) == 0);
    CHECK((fields[1].width == 6 && attr.ev_fmt_mode == MRC_CTL_EV_FMT_MODE_UDP));

    CHECK((format(offline) == 0 && format(init) == 0));
    CHECK(failure(mrc_ctl_query_ev_fmt_profile(context, id, &attr, mask)) == EINVAL);
    CHECK(mrc_ctl_query_ev_fmt_profile(context, id, &attr, state_bit) == 0);
    CHECK(attr.cur_profile_state == init);
}

TEST_CASE_METHOD(Controller, "explicit EVs", "[api]")
{
    CHECK(begin(257) == E2BIG);
    REQUIRE(begin(3) == 0);
    CHECK(modify({.ev_min_active = 4}, MRC_CTL_EV_PROFILE_MIN_ACTIVE) == EINVAL);
    CHECK(modify({.ev_event_mask = denied}, MRC_CTL_EV_PROFILE_EVENT_MASK) == EINVAL);
    CHECK(modify({}, MRC_CTL_EV_PROFILE_EV_OP | MRC_CTL_EV_PROFILE_EV_FIELDS_OP) == EINVAL);
    CHECK(modify({.cur_profile_state = online}, MRC_CTL_EV_PROFILE_CUR_STATE) == EINVAL);

    const mrc_ctl_ev none = MRC_CTL_EV_UNPOPULATED;
    CHECK(edit(MRC_CTL_EV_OP_REPLACE_EV, {{none, ev(1, 17), good}}) == EINVAL);
    CHECK(edit(MRC_CTL_EV_OP_REPLACE_EV,
               {{none, ev(1, 1), denied}, {ev(9, 1), ev(2, 1), good}, {none, ev(3, 1), good}}) ==
          ENOENT);
    Entries evs = listed();
    CHECK((same(evs[0].ev, ev(1, 1)) && evs[0].state == denied));
    CHECK((same(evs[1].ev, none) && evs[1].state == MRC_CTL_EV_UNKNOWN));
    CHECK(move(online) == EINVAL);

    REQUIRE(edit(MRC_CTL_EV_OP_REPLACE_EV, {{none, ev(2, 2), good, MRC_CTL_EV_OP_F_ALL_COPIES}}) ==
            0);
    REQUIRE(move(online) == 0);
    CHECK(format(offline) == EBUSY);
    CHECK(modify({.ev_count = 2}, MRC_CTL_EV_PROFILE_COUNT) == EINVAL);
    CHECK(edit(MRC_CTL_EV_OP_QUERY_EV_STATE, {{ev(2, 1)}}) == ENOENT);
    mrc_ctl_ev_op_entry asked{ev(1, 1)};
    CHECK(modify({.ev_op = {MRC_CTL_EV_OP_QUERY_EV_STATE, &asked, 1}}, MRC_CTL_EV_PROFILE_EV_OP) ==
          0);
    CHECK(asked.state == denied);

    connect({{.profile = {id, 0}}, MRC_QP_EV_PROFILE_ID});
    CHECK(move(offline) == EBUSY);
    REQUIRE(a.move(IBV_QPS_RESET) == 0);
    CHECK((move(offline) == 0 && format(offline) == 0 && move(init) == 0));
}

TEST_CASE_METHOD(Controller, "generated EVs", "[api]")
{
    mrc_ctl_device_attr before{};
    mrc_ctl_device_attr after{};
    REQUIRE(mrc_ctl_query_device(a.device.context(), &before) == 0);
    REQUIRE(begin(256, MRC_CTL_EV_MODE_GEN) == 0);
    REQUIRE(mrc_ctl_query_device(a.device.context(), &after) == 0);
    CHECK((before.ev.ev_free_count - after.ev.ev_free_count == 256 &&
           after.phy_port_mask == 0b11110));
    CHECK(move(online) == EINVAL);
    CHECK(set_fields({{16, 0xc000, 0, 256, 0xff}}) == EINVAL);
    CHECK(set_fields({{17, 0xc000, 0, 255, 0xff}}) == 0);
    CHECK(move(online) == EINVAL);
    REQUIRE((set_fields({{16, 0xc000, 0, 255, 0xff}}) == 0 && move(online) == 0));
    connect({{.profile = {id, 0}}, MRC_QP_EV_PROFILE_ID});
    CHECK(ports_in_use() == 0b11110);
    std::set<unsigned> values;
    for (const auto& entry : listed())
        values.insert(entry.ev.val[0]);
    CHECK(values.size() == 256);

    REQUIRE(set_fields({{16, 0xc000, 100, 255, 0xff}}) == 0);
    transfer();
    const Entries evs = listed();
    REQUIRE(evs.size() == 256);
    for (unsigned n = 0; n < evs.size(); ++n)
        REQUIRE((evs[n].ev.val[0] >= 100 && evs[n].ev.port == n % 4 + 1));
    mrc_ctl_ev_field field{};
    CHECK(modify({.ev_fields_op = {MRC_CTL_EV_FIELDS_OP_QUERY_FIELDS, &field, 1}},
                 MRC_CTL_EV_PROFILE_EV_FIELDS_OP) == 0);
    CHECK((field.min_val == 100 && field.max_val == 255 && field.mask == 0xff));
}

TEST_CASE_METHOD(Controller, "EVs are replaced and denied under traffic", "[api]")
{
    install({ev(1, 1), ev(2, 1), ev(3, 1), ev(4, 2)});
    connect({{.profile = {id, 0}}, MRC_QP_EV_PROFILE_ID});
    CHECK(ports_in_use() == 0b00110);

    const auto during_a_write = [&](mrc_ctl_ev_op op, const mrc_ctl_ev_op_entry& entry) {
        auto change = std::async(std::launch::async, [&] { return edit(op, {entry}); });
        do
            transfer();
        while (change.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
        REQUIRE(change.get() == 0);
    };
    during_a_write(MRC_CTL_EV_OP_REPLACE_EV, {ev(2, 1), ev(5, 4), good});
    CHECK(ports_in_use() == 0b10110);
    during_a_write(MRC_CTL_EV_OP_MODIFY_EV_STATE, {ev(4, 2), {}, denied});
    CHECK(ports_in_use() == 0b10010);
    during_a_write(MRC_CTL_EV_OP_MODIFY_EV_STATE, {ev(4, 2), {}, good});
    CHECK(ports_in_use() == 0b10110);
}

TEST_CASE_METHOD(Controller, "EV events count what they drop", "[api]")
{
    install({ev(1, 1), ev(2, 1), ev(3, 1), ev(4, 1), ev(5, 1)});
    const auto create = [&](int entries) {
        return own(mrc_ctl_create_ev_event_cq(context, entries, nullptr, a.channel.get(), 0), "cq");
    };
    const auto small = create(2);
    const auto roomy = create(16);
    Entries all;
    for (unsigned n = 1; n <= 5; ++n)
        all.push_back({ev(n, 1), {}, MRC_CTL_EV_ASSUMED_BAD});
    REQUIRE(edit(MRC_CTL_EV_OP_MODIFY_EV_STATE, all) == 0);
    for (size_t seen = 0; seen < all.size();)
        seen += await_events(a.channel.get(), roomy.get()).size();

    auto events = await_events(a.channel.get(), small.get());
    REQUIRE(events.size() == 2);
    CHECK((events[1].profile_id == id && same(events[1].ev, ev(2, 1)) && !events[1].drop_count));
    CHECK(events[1].state == MRC_CTL_EV_ASSUMED_BAD);

    // A queue pair starts from the profile's verdicts, and its probes overturn them.
    connect({{.profile = {id, 0}}, MRC_QP_EV_PROFILE_ID});
    events = await_events(a.channel.get(), small.get());
    CHECK((events[0].state == good && events[0].drop_count == 3));
    CHECK(mrc_ctl_poll_ev_event(a.cq.get(), 1, events.data()) == -EINVAL);
}

TEST_CASE_METHOD(Controller, "a program built for 1.0.0 gets short events", "[api]")
{
    install({ev(1, 1)});
    mrc_context_attr used{MRC_API_VER(1, 0, 0), 0};
    const auto old = own(mrc_create_context(a.device.context(), &used), "context");
    const auto cq =
        own(mrc_ctl_create_ev_event_cq(old.get(), 1, nullptr, a.channel.get(), 0), "cq");
    REQUIRE(edit(MRC_CTL_EV_OP_MODIFY_EV_STATE, {{ev(1, 1), {}, MRC_CTL_EV_ASSUMED_BAD}}) == 0);
    const mrc_ctl_ev_event event = await_events(a.channel.get(), cq.get())[0];
    CHECK((event.profile_id == id && event.state == 0));
}

TEST_CASE_METHOD(Controller, "dead EVs are called bad, down to the floor", "[dead-plane]")
{
    install({ev(1, 1), ev(2, 2), ev(3, 2), ev(4, 2)});
    REQUIRE(move(offline) == 0);
    REQUIRE(modify({.profile_state = online, .ev_min_active = 2},
                   state_bit | MRC_CTL_EV_PROFILE_MIN_ACTIVE) == 0);
    const auto cq = own(mrc_ctl_create_ev_event_cq(context, 16, nullptr, a.channel.get(), 0), "cq");
    connect({{.profile = {id, 0}}, MRC_QP_EV_PROFILE_ID});
    transfer();
    for (size_t seen = 0; seen < 2;)
        for (const mrc_ctl_ev_event& event : await_events(a.channel.get(), cq.get()))
            CHECK((++seen <= 2 && event.ev.port == 2 && event.state == MRC_CTL_EV_ASSUMED_BAD));
    transfer(1 << 20);
    const Entries evs = listed();
    CHECK(std::count_if(evs.begin(), evs.end(), [](auto& one) { return one.state == good; }) == 2);
}

TEST_CASE_METHOD(Controller, "a batch of probes", "[dead-plane]")
{
    std::array<mrc_ctl_ep_req, 4> requests{};
    std::array<mrc_ctl_ep_rsp, 4> responses{};
    for (unsigned n = 0; n < 4; ++n)
        requests.at(n) = {uint16_t(101 + n), a.device.gid(), b.device.gid(),
                          MRC_CTL_EV_FMT_MODE_UDP, ev(5000, n + 1)};
    int count = 0;
    const auto send = [&](int size) {
        return failure(mrc_ctl_ep_batch_send_wait(context, 0, MRC_CTL_EP_OP_EV_PROBE,
                                                  requests.data(), size, 2'000'000'000,
                                                  responses.data(), &count));
    };
    CHECK((send(1) == 0 && count == 1));
    REQUIRE((send(4) == ETIMEDOUT && count == 3));
    for (const mrc_ctl_ep_rsp& response : std::span(responses).first(3))
        CHECK((response.req_id == 100 + response.port && response.port != 2 && response.rtt > 0));
    requests[1].req_id = 101;
    CHECK(send(2) == EINVAL);
    requests[0].sgid = b.device.gid();
    CHECK(send(1) == EINVAL);
}

TEST_CASE_METHOD(Controller, "CC profiles", "[api]")
{
    mrc_ctl_cc_nscc_cfg config{1,    32768, 12000,  12000, 614,   20480, 0.25F,
                               0.8F, 0.5F,  225000, 3,     48000, 9000};
    mrc_ctl_cc_profile_attr attr{offline, init, "reno", &config};
    const auto change = [&](int mask) {
        return failure(mrc_ctl_modify_cc_profile(context, id, &attr, mask));
    };
    CHECK(change(state_bit | MRC_CTL_CC_PROFILE_ALGORITHM) == EINVAL);
    attr.algorithm = "uet-1.0-nscc";
    REQUIRE(change(state_bit | MRC_CTL_CC_PROFILE_ALGORITHM) == 0);
    attr.profile_state = online;
    REQUIRE(change(state_bit) == 0);
    connect({{.profile = {0, id}}, MRC_QP_CC_PROFILE_ID});
    transfer();
    REQUIRE(change(MRC_CTL_CC_PROFILE_CONFIG) == 0);
    transfer();

    mrc_ctl_cc_profile_attr read{};
    REQUIRE(mrc_ctl_query_cc_profile(context, id, &read, MRC_CTL_CC_PROFILE_CONFIG) == 0);
    const auto values = [](const mrc_ctl_cc_nscc_cfg& c) {
        return std::tie(c.disable_qa, c.adjust_bytes_threshold, c.adjust_period_threshold,
                        c.base_rtt, c.eta, c.fi, c.fi_scale, c.gamma, c.max_md_jump, c.max_cwnd,
                        c.qa_gate, c.qa_threshold, c.target_delay);
    };
    CHECK(std::string(read.algorithm) == attr.algorithm);
    CHECK((values(*static_cast<const mrc_ctl_cc_nscc_cfg*>(read.cc_config)) == values(config)));
    config.gamma = 1.5F;
    CHECK(change(MRC_CTL_CC_PROFILE_CONFIG) == EINVAL);
    attr.profile_state = offline;
    CHECK(change(state_bit) == EBUSY);
}

TEST_CASE_METHOD(Controller, "a disabled port carries nothing", "[api]")
{
    const auto set = [&](uint8_t port, mrc_ctl_port_admin_state state) {
        mrc_ctl_port_attr attr{state};
        return failure(mrc_ctl_modify_port(context, port, &attr, MRC_CTL_PORT_ADMIN_STATE));
    };
    CHECK(set(5, MRC_CTL_PORT_ADMIN_DISABLED) == EINVAL);
    connect();
    REQUIRE(set(3, MRC_CTL_PORT_ADMIN_DISABLED) == 0);
    mrc_ctl_port_attr attr{MRC_CTL_PORT_ADMIN_ENABLED};
    CHECK(mrc_ctl_query_port(context, 3, &attr, MRC_CTL_PORT_ADMIN_STATE) == 0);
    CHECK(attr.port_admin_state == MRC_CTL_PORT_ADMIN_DISABLED);
    CHECK(ports_in_use() == 0b10110);
    REQUIRE(set(3, MRC_CTL_PORT_ADMIN_ENABLED) == 0);
    CHECK(ports_in_use() == 0b11110);
}

TEST_CASE_METHOD(Controller, "controller calls need CAP_NET_ADMIN, and queue pairs do not", "[api]")
{
    install({ev(1, 1)});
    // Capabilities are a thread's own.
    auto errors = std::async(std::launch::async, [&] {
        __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
        std::array<__user_cap_data_struct, 2> none{};
        mrc::verbs::check(int(syscall(SYS_capset, &header, none.data())), "capset");
        connect({{.profile = {id, 0}}, MRC_QP_EV_PROFILE_ID});
        mrc_ctl_device_attr device{};
        mrc_ctl_port_attr port{};
        mrc_ctl_ev_fmt_profile_attr wire{};
        mrc_ctl_ev_profile_attr evs{};
        mrc_ctl_cc_profile_attr cc{};
        int number = 0;
        return std::vector{
            failure(mrc_ctl_query_device(a.device.context(), &device)),
            failure(mrc_ctl_query_device_ex(a.device.context(), context, &device, &number)),
            failure(mrc_ctl_query_port(context, 1, &port, 1)),
            failure(mrc_ctl_modify_port(context, 1, &port, 1)),
            failure(mrc_ctl_query_ev_fmt_profile(context, id, &wire, 1)),
            failure(mrc_ctl_modify_ev_fmt_profile(context, id, &wire, 1)),
            failure(mrc_ctl_query_ev_profile(context, id, &evs, 1)),
            failure(mrc_ctl_modify_ev_profile(context, id, &evs, 1)),
            failure(mrc_ctl_query_cc_profile(context, id, &cc, 1)),
            failure(mrc_ctl_modify_cc_profile(context, id, &cc, 1)),
            failure(mrc_ctl_create_ev_event_cq(context, 1, nullptr, nullptr, 0)),
            failure(mrc_ctl_ep_batch_send_wait(context, 0, {}, nullptr, 0, 1, nullptr, &number)),
        };
    });
    CHECK(errors.get() == std::vector(12, EPERM));
    transfer();
}
