// SPDX-License-Identifier: GPL-2.0
// Tables hold as much as they are said to, and no more.
#include "system.hpp"
#include "tests/fixture.hpp"

#include <mrc_netlink.h>

#include <set>
#include <utility>

namespace mrc::verbs {
namespace {

Prefix nth_prefix(uint32_t number)
{
    const std::array<uint8_t, 4> bytes{11, static_cast<uint8_t>(number >> 16),
                                       static_cast<uint8_t>(number >> 8),
                                       static_cast<uint8_t>(number)};
    return {Address(bytes), 32};
}

TEST_CASE("A device takes 1024 denials", "[limits]")
{
    Control control = control_of("h1");
    control.add_device("full");
    const auto nth = [](uint32_t number) { return Denial{"full", {.peer = nth_prefix(number)}}; };
    for (uint32_t number = 0; number < MRC_MAX_DENIALS; number++)
        control.deny(nth(number));
    CHECK_THROWS_WITH(control.deny(nth(MRC_MAX_DENIALS)), Contains("1024 denials"));
    CHECK(control.denials("full").size() == MRC_MAX_DENIALS);
    control.allow(nth(7));
    control.deny(nth(MRC_MAX_DENIALS));
    control.delete_device("full");
}

TEST_CASE("Keys follow no sequence, and QP numbers do not come back soon", "[limits]")
{
    constexpr size_t count = 200;
    const Hosts hosts;
    const CompletionQueue cq(hosts.first, 1);
    std::set<uint32_t> steps;
    std::set<uint32_t> numbers;
    for (uint32_t made = 0, previous = 0; made < count; made++) {
        const uint32_t key = Region(hosts.first, 1).remote().key;
        steps.insert(key - std::exchange(previous, key));
        numbers.insert(QueuePair(hosts.first, cq.get(), cq.get(), {}).number());
    }
    CHECK(steps.size() >= count - 1);
    CHECK(numbers.size() == count);
}

TEST_CASE("A device takes 65536 routes", "[large-limits]")
{
    constexpr uint32_t limit = 65536;
    Control control = control_of("h1");
    control.add_device("full");
    Route route{"full", {}, PathTemplate::parse("fcbb:p001::")};
    for (uint32_t number = 0; number < limit; number++) {
        route.prefix = nth_prefix(number);
        control.add_route(route);
    }
    route.prefix = nth_prefix(limit);
    CHECK_THROWS_WITH(control.add_route(route), Contains("65536 routes"));
    control.delete_route("full", nth_prefix(7));
    control.add_route(route);
    control.delete_device("full");
}

TEST_CASE("A device has as many protection domains as it says", "[large-limits]")
{
    const Hosts hosts;
    const auto limit = static_cast<size_t>(hosts.first.attributes().max_pd);
    std::vector<Handle<ibv_pd>> domains;
    CHECK(error_of([&] {
              while (domains.size() <= limit)
                  domains.push_back(another_pd(hosts.first));
          }) == ENOMEM);
    // This process has one more, and the kernel's own clients a few.
    CHECK(domains.size() < limit);
    CHECK(domains.size() > limit - 8);
    domains.pop_back();
    domains.push_back(another_pd(hosts.first));
}

} // namespace
} // namespace mrc::verbs
