// SPDX-License-Identifier: GPL-2.0
// The tables of fields and settings, through each of their readers.
#include "json_view.hpp"
#include "netlink/decode.hpp"
#include "netlink/encode.hpp"
#include "text/profiles.hpp"

#include <mrc_profile.h>

#include <catch.hpp>
#include <linux/genetlink.h>

#include <bit>
#include <numeric>
#include <set>
#include <utility>

using namespace mrc;
using namespace mrc::netlink;

namespace {

Attributes attributes_of(const Request& request)
{
    return Attributes(request.bytes().subspan(sizeof(nlmsghdr) + sizeof(genlmsghdr)));
}

template <typename Object>
Object after_netlink(const Object& object)
{
    Request request(MRC_CMD_UNSPEC);
    put_fields(request, object);
    return decode<Object>(attributes_of(request));
}

Request event_of_kind(std::uint8_t kind)
{
    Request message(MRC_CMD_EVENT_GET);
    message.put_string(MRC_A_DEV_NAME, "mrc0").put_u8(MRC_A_EVENT_KIND, kind);
    put(message, MRC_A_EVENT_NUMBER, std::uint64_t{9});
    put(message, MRC_A_EVENT_TIME_NS, std::uint64_t{5000});
    return message;
}

} // namespace

TEST_CASE("each member of Settings has one row, with an attribute of its own")
{
    std::set<mrc_attribute> attributes;
    Settings settings;
    for (const Setting& setting : all_settings()) {
        CAPTURE(setting.name);
        CHECK(attributes.insert(setting.attribute).second);
        CHECK_FALSE(std::exchange(settings.*setting.member, 1));
    }
    CHECK(all_settings().size() == sizeof(Settings) / sizeof(settings.burst));
}

TEST_CASE("a CC profile has each of its parameters, under the names of the released files")
{
    std::array<std::uint32_t, sizeof(mrc_cc_config) / sizeof(std::uint32_t)> numbers{};
    std::iota(numbers.begin(), numbers.end(), 1);
    const Profile profile{.settings = {.cc = std::bit_cast<CcConfig>(numbers)}};
    CHECK(text::detail_words(profile.settings) ==
          "base-rtt-ns 1 target-delay-ns 2 max-window 3 fair-increase 4 eta 5 adjust-bytes 6 "
          "adjust-period-ns 7 fast-scale-ppm 8 gamma-ppm 9 min-decrease-factor-ppm 10 "
          "adapt-gate 11 adapt-delay-ns 12 no-quick-adapt 13");
    CHECK_THAT(mrcctl::to_json(std::vector{profile}),
               Contains(R"("cc":{"base_rtt_ns":1,"target_delay_ns":2,)") &&
                   Contains(R"("no_quick_adapt":13},)") &&
                   Contains(R"("events":[],"fields":[],"evs":[]})"));
}

TEST_CASE("routes and denials are read as they were written")
{
    Route route{"mrc0", Prefix::parse("10.2.0.0/16"), PathTemplate::parse("fc00:p8uu:hh::"), 7};
    CHECK(after_netlink(route) == route);
    route.srh = PathTemplate::parse("fc00:hh:p:u::");
    CHECK(after_netlink(route) == route);

    for (const Denial& denial :
         {Denial{"mrc0", {.slot = 0}}, Denial{"mrc0", {Prefix::parse("fd00::/48"), 1, 2, 3}}})
        CHECK(after_netlink(denial) == denial);
}

TEST_CASE("CPUs travel as a mask, and an empty set is not taken for the default")
{
    const CpuSet cpus{{0, 31, 65}};
    Request request(MRC_CMD_PLANE_SET);
    put(request, MRC_A_PLANE_CPUS, cpus);
    CHECK(attributes_of(request).get_array<std::uint32_t>(MRC_A_PLANE_CPUS) ==
          std::vector<std::uint32_t>{0x80000001, 0, 2});
    CHECK(CpuSet::from_mask({0x80000001, 0, 2, 0}) == cpus);
    CHECK_THROWS_AS(put(request, MRC_A_PLANE_CPUS, CpuSet{}), InvalidInput);
}

TEST_CASE("an event's kind decides its other fields")
{
    const std::string start = R"({"dev":"mrc0","number":9,"time_us":5,"missed":0,"text":)";
    Request message = event_of_kind(MRC_EVENT_EV);
    put(message, MRC_A_PROFILE_ID, std::uint64_t{7});
    put(message, MRC_A_EVENT_EV_NUMBER, std::uint64_t{4});
    put(message, MRC_A_EV, mrc_ev{{0xc0, 0x01}, 2, MRC_EV_BAD, {}});
    const auto event = decode<Event>(attributes_of(message));
    CHECK(std::get<EvEvent>(event.subject).number == 4);
    CHECK(mrcctl::to_json(event) ==
          start + R"("ev bad: profile 7 port 2 c001","kind":"ev","profile":7,"value":"c001",)"
                  R"("port":2,"state":"bad"})"
                  "\n");

    CHECK(mrcctl::to_json(decode<Event>(attributes_of(event_of_kind(200)))) ==
          start + R"("an event that only a newer mrcctl knows","kind":"unknown"})"
                  "\n");
}
