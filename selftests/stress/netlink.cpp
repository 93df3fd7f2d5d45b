// SPDX-License-Identifier: GPL-2.0
// Seeded random requests to the netlink family, in a namespace "scratch" with dummy ports.
#include "socket.hpp"
#include "system.hpp"
#include "tests/lab.hpp"

#include <catch.hpp>
#include <mrc/config.hpp>
#include <mrc_netlink.h>
#include <mrc_profile.h>

#include <algorithm>
#include <bit>
#include <map>
#include <random>
#include <set>

namespace mrc::verbs {
namespace {

// The attributes that each command looks for. A request has most of them, and sometimes any other.
const std::map<int, std::vector<int>> usual_attributes{
    {MRC_CMD_DEV_SET, {MRC_A_DEV_BURST, MRC_A_DEV_PATHS}},
    {MRC_CMD_PLANE_NEW, {MRC_A_PORT_NAME, MRC_A_PLANE_INDEX, MRC_A_PLANE_VIA}},
    {MRC_CMD_PLANE_DEL, {MRC_A_PORT_NAME}},
    {MRC_CMD_PLANE_SET, {MRC_A_PORT_NAME, MRC_A_PLANE_DRAINED}},
    {MRC_CMD_ROUTE_NEW,
     {MRC_A_ROUTE_PREFIX, MRC_A_ROUTE_PREFIX_LEN, MRC_A_ROUTE_BASE, MRC_A_ROUTE_PLANE_MASK,
      MRC_A_ROUTE_UPLINK_MASK, MRC_A_ROUTE_UPLINKS}},
    {MRC_CMD_ROUTE_DEL, {MRC_A_ROUTE_PREFIX, MRC_A_ROUTE_PREFIX_LEN}},
    {MRC_CMD_DENIAL_NEW, {MRC_A_PLANE_INDEX}},
    {MRC_CMD_DENIAL_DEL, {MRC_A_PLANE_INDEX}},
    {MRC_CMD_PROFILE_SET,
     {MRC_A_PROFILE_KIND, MRC_A_PROFILE_ID, MRC_A_PROFILE_STATE, MRC_A_PROFILE_MODE}},
    {MRC_CMD_PATH_PREVIEW, {MRC_A_LOCAL_ADDRESS, MRC_A_PEER_ADDRESS}},
    {MRC_CMD_PROBE, {MRC_A_LOCAL_ADDRESS, MRC_A_PEER_ADDRESS, MRC_A_PROBE_WAIT_US, MRC_A_PROBE}},
};

const std::set<int> listings{MRC_CMD_DEV_GET,      MRC_CMD_PLANE_GET, MRC_CMD_ROUTE_GET,
                             MRC_CMD_PATH_GET,     MRC_CMD_QP_GET,    MRC_CMD_DENIAL_GET,
                             MRC_CMD_PATH_PREVIEW, MRC_CMD_EVENT_GET, MRC_CMD_PROFILE_GET};

class Requester {
public:
    // Returns the error number of the refusal, or 0.
    int send_random(int command)
    {
        netlink::Request request(command);
        // Devices are slow to make, and the one that has an address must stay.
        const bool makes_or_ends = command == MRC_CMD_DEV_NEW || command == MRC_CMD_DEV_DEL;
        if (!rarely())
            request.put_string(MRC_A_DEV_NAME, makes_or_ends
                                                   ? pick({"brief", "d0", "", "a/b", "%d"})
                                                   : pick({"kept", "kept", "brief"}));
        if (usual_attributes.contains(command))
            for (const int type : usual_attributes.at(command))
                if (!rarely())
                    put(request, type);
        while (random_() % 4 == 0)
            put(request, MRC_A_DEV_NAME + 1 + static_cast<int>(random_() % __MRC_A_COUNT));

        const auto ignore = [](const netlink::Attributes&) {};
        return refusal_of([&] {
            if (listings.contains(command))
                std::ignore = socket_.dump(request, ignore);
            else
                socket_.ask(request, ignore);
        });
    }

    int random_command() { return static_cast<int>(random_() % (__MRC_CMD_COUNT + 1)); }

private:
    bool rarely() { return random_() % 16 == 0; }

    template <typename Value>
    Value pick(std::initializer_list<Value> values)
    {
        return values.begin()[random_() % values.size()];
    }

    void put(netlink::Request& request, int type)
    {
        const auto put_address = [&](std::initializer_list<const char*> choices) {
            request.put_bytes(type, Address::parse(pick(choices)).bytes());
        };
        if (rarely()) {
            std::vector<uint8_t> noise(pick({0, 1, 3, 4, 8, 15, 16, 17, 200}));
            std::generate(noise.begin(), noise.end(), std::ref(random_));
            request.put_bytes(type, noise);
        } else if (type == MRC_A_PORT_NAME) {
            request.put_string(type, pick({"d0", "d1", "d2", "lo", "kept", "absent"}));
        } else if (type == MRC_A_PLANE_VIA || type == MRC_A_PEER_ADDRESS) {
            put_address({"fd07::2", "fd07::1", "fe80::2", "10.7.0.2", "ff02::1", "::"});
        } else if (type == MRC_A_LOCAL_ADDRESS) {
            put_address({"fd07::1", "fd07::1", "10.7.0.1"});
        } else if (type == MRC_A_ROUTE_PREFIX) {
            put_address({"fd07::", "fd07::", "::", "10.7.0.0", "::ffff:10.7.0.0"});
        } else if (type == MRC_A_PLANE_DRAINED) {
            request.put_u8(type, pick({0, 1, 2}));
        } else if (type == MRC_A_ROUTE_ROCE) {
            request.put_bytes(type, {});
        } else if (type == MRC_A_ROUTE_PREFIX_LEN) {
            request.put_u8(type, pick({0, 1, 16, 16, 64, 128, 129}));
        } else if (type == MRC_A_ROUTE_BASE || type == MRC_A_ROUTE_SRH_BASE) {
            put_address({"fcbb::", "fcbb::1"});
        } else if ((type > MRC_A_ROUTE_BASE && type <= MRC_A_ROUTE_HOST_MASK) ||
                   (type > MRC_A_ROUTE_SRH_BASE && type <= MRC_A_ROUTE_SRH_HOST_MASK)) {
            put_address({"::", "0:f::", "0:0:fff::", "::ff:0", "::1"});
        } else if (type == MRC_A_PROFILE_ID || type == MRC_A_PROFILE_FORMAT_ID) {
            request.put_bytes(type,
                              std::bit_cast<std::array<uint8_t, 8>>(pick<uint64_t>({1, 1, 2})));
        } else if (type == MRC_A_PROFILE_KIND || type == MRC_A_PROFILE_STATE) {
            request.put_u8(type, rarely() ? 3 : pick({0, 1, 1, 2}));
        } else if (type == MRC_A_PROFILE_MODE) {
            request.put_u8(type, random_() % (MRC_MODE_NSCC + 2));
        } else if (type == MRC_A_PROBE) {
            request.put_nest(type, [&] {
                put(request, MRC_A_PLANE_INDEX);
                put(request, MRC_A_PATH_SLOT);
            });
        } else {
            request.put_u32(type, rarely() ? pick({256U, 257U, 4096U, 4097U, 1U << 31, ~0U})
                                           : pick({0U, 1U, 1U, 2U, 3U, 15U, 16U}));
        }
    }

    std::mt19937 random_{test_seed()};
    netlink::Socket socket_;
};

std::string config_of(const std::string& node)
{
    const OnNode there(node);
    Control control;
    return format_config(current_config(control));
}

TEST_CASE("A request that is refused, or that only asks, changes nothing", "[netlink]")
{
    const std::string elsewhere = config_of("h1");
    const OnNode scratch("scratch");
    Control control;
    Requester requester;
    std::set<int> accepted;
    std::set<int> refused;

    std::string before = format_config(current_config(control));
    // Some commands are accepted only after others, which takes luck.
    const auto all_accepted = [&] {
        return std::ranges::all_of(
            usual_attributes, [&](const auto& entry) { return accepted.contains(entry.first); });
    };
    for (int round = 0; round < (all_accepted() ? 2000 : 8000); round++) {
        const int command = requester.random_command();
        const int error = requester.send_random(command);
        CAPTURE(round, command, error);
        (error == 0 ? accepted : refused).insert(command);
        const std::string after = format_config(current_config(control));
        if (error != 0 || listings.contains(command) || command == MRC_CMD_PROBE)
            REQUIRE(after == before);
        before = after;
    }
    for (const auto& [command, attributes] : usual_attributes) {
        CAPTURE(command);
        CHECK(accepted.contains(command));
        CHECK(refused.contains(command));
    }
    CHECK(config_of("h1") == elsewhere);
}

TEST_CASE("A bad edit brings in no settings that only an offline profile may take", "[netlink]")
{
    Control control = control_of("h1");
    const ProfileKey key{ProfileKind::ev, 1};
    control.change_profile(
        "mrc1", key,
        {{.state = ProfileState::offline, .mode = ProfileMode::automatic, .count = 8}});
    control.change_profile("mrc1", key, {{.state = ProfileState::online}});
    const std::optional<Profile> before = control.profile("mrc1", key);

    const Ev absent{.value = {0xff}, .port = 16, .state = EvState::denied};
    const ProfileChange change{.settings = {.state = ProfileState::offline, .count = 256},
                               .edits = {{absent, absent}}};
    CHECK(refusal_of([&] { control.change_profile("mrc1", key, change); }) != 0);
    CHECK(control.profile("mrc1", key) == before);
    control.delete_profile("mrc1", key);
}

TEST_CASE("Without privilege, only listings are served, and only of one's namespace", "[netlink]")
{
    const OnNode scratch("scratch");
    const Unprivileged nobody;
    Control control;
    Requester requester;
    const std::string before = format_config(current_config(control));
    for (int round = 0; round < 500; round++) {
        const int command = requester.random_command();
        const int error = requester.send_random(command);
        CAPTURE(round, command, error);
        if (!listings.contains(command))
            REQUIRE((error == EPERM || error == EOPNOTSUPP));
    }
    CHECK(format_config(current_config(control)) == before);
    CHECK(refusal_of([&] { control.queue_pairs("mrc1"); }) == ENODEV);
    for (const Device& device : control.devices())
        CHECK_THAT(device.dev, !StartsWith("mrc"));
}

} // namespace
} // namespace mrc::verbs
