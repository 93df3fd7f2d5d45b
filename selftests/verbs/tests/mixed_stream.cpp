// SPDX-License-Identifier: GPL-2.0
// Seeded random traffic on several queue pairs at once, in both directions.
#include "flow.hpp"

#include <algorithm>
#include <deque>

namespace mrc::verbs {
namespace {

// Steps the flows until one of them gets further. False once all are done.
bool advance(std::deque<Flow>& flows)
{
    if (std::all_of(flows.begin(), flows.end(), std::mem_fn(&Flow::done)))
        return false;
    expect_eventually([&flows] {
        bool moved = false;
        for (Flow& flow : flows) {
            const size_t before = flow.progress();
            flow.step();
            moved = moved || flow.progress() != before;
        }
        return moved;
    });
    return true;
}

void run_flows(Kind last_kind, unsigned target_access)
{
    INFO("--rng-seed " << test_seed());
    std::mt19937 seeds(test_seed());
    const Hosts hosts;
    std::deque<Link> links;
    std::deque<Flow> flows;
    for (const ibv_mtu mtu : {IBV_MTU_1024, hosts.first.port().active_mtu, IBV_MTU_512}) {
        QpOptions options = flow_options;
        options.mtu = mtu;
        options.first_psn = 0xffffff - seeds() % 256;
        const Link& link = links.emplace_back(hosts.first, hosts.second, options, 1);
        flows.emplace_back(link.a, link.b, seeds(), last_kind, target_access);
        flows.emplace_back(link.b, link.a, seeds(), last_kind, target_access);
    }
    while (advance(flows)) {
    }
    expect_no_completion(links.back().b.receive_cq);
    for (const Flow& flow : flows)
        flow.expect_final_memory();
}

TEST_CASE("A mixed stream of WRITEs and SENDs", "[rc][mixed]")
{
    run_flows(Kind::send_immediate, full_access);
}

TEST_CASE("A mixed stream with READs and atomics", "[read][atomic][mixed]")
{
    run_flows(Kind::fetch_add, full_access);
}

TEST_CASE("A mixed stream into regions with relaxed ordering", "[relaxed][mixed]")
{
    run_flows(Kind::fetch_add, full_access | IBV_ACCESS_RELAXED_ORDERING);
}

TEST_CASE("A mixed stream into on-demand regions", "[paging]")
{
    run_flows(Kind::fetch_add, full_access | IBV_ACCESS_ON_DEMAND);
}

} // namespace
} // namespace mrc::verbs
